package model

import (
	"cmp"
	"context"
	"sync"
	"time"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/modelapi"
	"systole/backend/api/rpc"
	"systole/backend/base/apperror"
	"systole/backend/integration/llm"
	"systole/backend/service"
	"systole/backend/store"
)

const (
	defaultUsageDays = 14
	maxUsageDays     = 3660
)

// Service is the model service: API keys, the token budget, backoff and usage.
type Service struct {
	*service.Runtime
	// GetStatus builds the reply of SetKey.
	GetStatus func(context.Context, heartbeat.AgentRequest) (agentapi.Status, error)
	Reporter  service.FindingReporter

	// keyCaches is keyed by secret name.
	keyCaches    service.StateMap[keyCache]
	testOutcomes service.StateMap[testOutcomes]
}

// RegisterCommands registers the handlers of modelapi.
func (s *Service) RegisterCommands(server *rpc.Server) {
	modelapi.SetKey.Handle(server, s.SetKey)
	modelapi.TestModel.Handle(server, s.TestModel)
	modelapi.ListProviders.Handle(server, s.ListProviders)
	modelapi.ListUsage.Handle(server, s.ListUsage)
}

// NewClient returns the agent's model client for one unit of work. The key is read on first use.
func (s *Service) NewClient(agent store.Agent) *BudgetedClient {
	keyLoaders := map[Role]func() (string, error){}
	for _, role := range allRoles {
		keyLoaders[role] = sync.OnceValues(func() (string, error) { return s.loadKey(agent, role) })
	}
	return &BudgetedClient{
		Store: s.Store, AgentID: agent.ID, Config: agent.Config, Transport: s.NewAgentTransport(agent), Now: s.Now,
		LoadKey:        func(role Role) (string, error) { return keyLoaders[role]() },
		OnHealthChange: func() { s.publishHealthChange(agent.ID) },
	}
}

// publishHealthChange clears the model alerts that no longer apply, without waiting for a beat, and
// tells clients to reload the status.
func (s *Service) publishHealthChange(agentID string) {
	s.LogError(agentID, s.ClearEndedAlerts(agentID))
	s.Publish(heartbeat.Event{Agent: agentID, Topic: heartbeat.TopicStatus})
}

// ClearEndedAlerts resolves the agent's model alerts that its stored status no longer supports.
func (s *Service) ClearEndedAlerts(agentID string) error {
	agent, err := s.Store.GetAgent(agentID)
	if err != nil {
		return err
	}
	status, err := s.NewClient(agent).GetStatus()
	if err != nil || len(status.ClearedScopes) == 0 {
		return err
	}
	return s.Reporter.ReportFindings(agentID, heartbeat.Report{Cleared: status.ClearedScopes})
}

// ListProviders returns the presets for well-known model servers.
func (s *Service) ListProviders(context.Context, heartbeat.None) ([]modelapi.Provider, error) {
	var providers []modelapi.Provider
	for _, preset := range llm.ListPresets() {
		providers = append(providers, modelapi.Provider{
			ID: preset.ID, Name: preset.Name, NameZh: preset.NameZh,
			BaseURL: preset.BaseURL, ExampleModel: preset.ExampleModel, KeyVariable: preset.KeyVariable,
		})
	}
	return providers, nil
}

// ListUsage returns tokens and beats for the last request.Limit days, oldest first and without gaps.
func (s *Service) ListUsage(_ context.Context, request heartbeat.ListRequest) ([]heartbeat.DayUsage, error) {
	agent, err := s.Store.GetAgent(request.Agent)
	if err != nil {
		return nil, err
	}
	if request.Limit < 0 || request.Limit > maxUsageDays {
		return nil, apperror.CodeInvalid.Errorf("the number of days must be from 1 to %d, not %d", "天数必须在 1 到 %d 之间，而不是 %d", maxUsageDays, request.Limit)
	}
	days := make([]heartbeat.DayUsage, cmp.Or(request.Limit, defaultUsageDays))
	indexByDay := map[string]int{}
	year, month, today := s.Now().In(agent.Config.GetLocation()).Date()
	for i := range days {
		days[i].Day = time.Date(year, month, today+i+1-len(days), 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		indexByDay[days[i].Day] = i
	}
	recorded, err := s.Store.ListUsage(agent.ID, days[0].Day, days[len(days)-1].Day)
	for _, day := range recorded {
		days[indexByDay[day.Day]] = day
	}
	return days, err
}
