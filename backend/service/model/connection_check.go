package model

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"strings"
	"sync"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/api/modelapi"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/integration/llm"
	"systole/backend/platform/proxy"
	"systole/backend/store"
)

const (
	// minTestTimeout allows a slow local model to load and to answer four small requests.
	minTestTimeout = 5 * time.Minute
	// testOutcomeTTL is how long after a test its settings may be saved and still count as tested.
	testOutcomeTTL = 15 * time.Minute
)

// testOutcome is a test whose settings may not be saved yet.
type testOutcome struct {
	identity  string
	proxyURL  string
	keyDigest [sha256.Size]byte
	// failure is nil if the test passed.
	failure  *llm.Error
	testedAt instant.Time
}

// testOutcomes holds one agent's latest test of each role, until it is applied.
type testOutcomes struct {
	mu     sync.Mutex
	byRole map[Role]testOutcome
}

// TestModel tests what a beat needs from a model, without saving its settings. The result enters
// the agent's status if the tested settings are, or soon become, the saved ones.
func (s *Service) TestModel(ctx context.Context, request modelapi.TestRequest) (result modelapi.ModelTestResult, err error) {
	lang, role := request.Language, selectRole(request.Fallback)
	agent, err := s.buildTestAgent(request)
	config := role.selectConfig(agent.Config)
	if err != nil || config.BaseURL == "" {
		result.Detail = lang.Sprintf("No model server is set.", "尚未设置模型服务器。")
		return result, err
	}
	client := s.NewClient(agent).newKeylessClient(role)
	if client.Key = strings.TrimSpace(request.Key); client.Key == "" {
		if client.Key, err = s.loadKey(agent, role); err != nil {
			result.Detail = apperror.From(err).Localize(lang)
			return result, nil
		}
	}
	if request.ProxyURL != "" && !proxy.HasMaskedPassword(request.ProxyURL) {
		client.Transport = proxy.ApplySetting(s.Transport, func() (string, error) { return request.ProxyURL, nil })
	}
	ctx, cancel := context.WithTimeout(ctx, max(minTestTimeout, time.Duration(config.TimeoutSeconds)*time.Second))
	defer cancel()
	result.TestResult = testModelList(ctx, client, lang)
	if config.Name == "" {
		return result, nil
	}
	diagnosis := client.Diagnose(ctx)
	if errors.Is(ctx.Err(), context.Canceled) {
		return result, ctx.Err()
	}
	s.saveTestOutcome(agent, role, client.Key, findFailure(diagnosis, lang))
	s.ApplyTestResults(agent.ID)
	result.OK, result.Detail = diagnosis.IsUsable(), summarizeDiagnosis(diagnosis, config.Name, lang)
	for _, check := range diagnosis.Checks {
		result.Parts = append(result.Parts, modelapi.TestPart{Name: string(check.Name), Status: string(check.Status), Detail: check.Localize(lang)})
	}
	return result, nil
}

// buildTestAgent returns the stored or default agent with the validated settings of request.
func (s *Service) buildTestAgent(request modelapi.TestRequest) (store.Agent, error) {
	if err := errors.Join(heartbeat.ValidateName(request.Agent), ValidateKey(strings.TrimSpace(request.Key))); err != nil {
		return store.Agent{}, err
	}
	agent, _, err := s.GetAgentOrDefault(s.Store, request.Agent, locale.Locale{Language: request.Language})
	if err != nil {
		return agent, err
	}
	role, tested := selectRole(request.Fallback), request.Model
	saved, group := role.selectConfig(agent.Config), role.getSettingGroup()
	// The form can still hold the variable that was configured for the previous server, whose key must not go to this one.
	isOtherServer := heartbeat.ExtractOrigin(saved.BaseURL) != heartbeat.ExtractOrigin(strings.TrimSpace(tested.BaseURL))
	hasNewKey := strings.TrimSpace(request.Key) != ""
	if hasNewKey || isOtherServer && saved.APIKeyEnv == tested.APIKeyEnv {
		tested.APIKeyEnv = ""
	}
	patch := heartbeat.Patch{
		group + ".base_url": tested.BaseURL, group + ".name": tested.Name, group + ".api_key_env": tested.APIKeyEnv,
		"proxy.url": cmp.Or(request.ProxyURL, agent.Config.Proxy.URL),
	}
	if tested.ContextTokens != 0 {
		patch[group+".context_tokens"] = tested.ContextTokens
	}
	if tested.API != "" && role == Primary {
		patch["model.api"] = tested.API
	}
	agent.Config, err = agent.Config.ApplyPatch(patch)
	return agent, err
}

func testModelList(ctx context.Context, client llm.Client, lang locale.Language) heartbeat.TestResult {
	ctx, cancel := context.WithTimeout(ctx, 2*modelListTimeout)
	defer cancel()
	models, err := client.ListModels(ctx)
	if failure, ok := errors.AsType[*llm.Error](err); ok {
		return heartbeat.TestResult{Detail: failure.Localize(lang)}
	}
	detail := lang.Sprintf("The server answers. Models on offer: %d.", "服务器可用，提供 %d 个模型。", len(models))
	return heartbeat.TestResult{OK: true, Models: models, Detail: detail}
}

// findFailure returns the error of the first failed check, or nil if the model is usable.
func findFailure(diagnosis llm.Diagnosis, lang locale.Language) *llm.Error {
	for _, check := range diagnosis.Checks {
		if check.Status != llm.StatusFailed {
			continue
		}
		if check.Name == llm.CheckContextSize {
			return &llm.Error{Kind: llm.ContextOverflow, ContextTokens: diagnosis.ContextWindow.Tokens}
		}
		return cmp.Or(check.Error, &llm.Error{Kind: llm.InvalidReply, Detail: check.Localize(lang)})
	}
	return nil
}

// summarizeDiagnosis returns the first failed check, or else names the limited ones.
func summarizeDiagnosis(diagnosis llm.Diagnosis, modelName string, lang locale.Language) string {
	var limitedNames []string
	for _, check := range diagnosis.Checks {
		if check.Status == llm.StatusFailed {
			return check.Localize(lang)
		}
		if check.Status == llm.StatusLimited {
			limitedNames = append(limitedNames, check.Name.Localize(lang))
		}
	}
	summary := lang.Sprintf("%s answers.", "%s 回答正常。", modelName)
	if len(limitedNames) > 0 {
		summary += lang.Sprintf(" Limited: %s.", "受限：%s。", strings.Join(limitedNames, lang.Sprintf(", ", "、")))
	}
	return summary
}

func (s *Service) saveTestOutcome(agent store.Agent, role Role, key string, failure *llm.Error) {
	outcomes := s.testOutcomes.GetOrCreate(agent.ID)
	outcomes.mu.Lock()
	defer outcomes.mu.Unlock()
	if outcomes.byRole == nil {
		outcomes.byRole = map[Role]testOutcome{}
	}
	outcomes.byRole[role] = testOutcome{
		identity: buildIdentity(role.selectConfig(agent.Config)), proxyURL: agent.Config.Proxy.URL,
		keyDigest: sha256.Sum256([]byte(key)), failure: failure, testedAt: s.Now(),
	}
}

// ApplyTestResults records each recent test whose settings and key are now the saved ones, and
// clears the alerts that it ends. Call it after a change of the settings or of a key.
func (s *Service) ApplyTestResults(agentID string) {
	agent, err := s.Store.GetAgent(agentID)
	if err != nil {
		return // A model can be tested before its agent is created.
	}
	for _, role := range allRoles {
		outcome, isFound := s.takeMatchingOutcome(agent, role)
		if !isFound {
			continue
		}
		s.LogError(agentID, healthRecords.Update(s.Store, agentID, string(role), func(health *Health) {
			if outcome.failure == nil {
				health.recordSuccess(outcome.identity)
			} else {
				health.recordProbeFailure(outcome.failure, outcome.testedAt)
			}
		}))
		s.publishHealthChange(agentID)
	}
}

// takeMatchingOutcome removes and returns the latest test of role, if it used the agent's current settings and key.
func (s *Service) takeMatchingOutcome(agent store.Agent, role Role) (testOutcome, bool) {
	outcomes := s.testOutcomes.GetOrCreate(agent.ID)
	outcomes.mu.Lock()
	defer outcomes.mu.Unlock()
	outcome := outcomes.byRole[role]
	hasSameSettings := outcome.identity == buildIdentity(role.selectConfig(agent.Config)) && outcome.proxyURL == agent.Config.Proxy.URL
	if !hasSameSettings || s.Now().Sub(outcome.testedAt) > testOutcomeTTL {
		return testOutcome{}, false
	}
	key, err := s.loadKey(agent, role)
	if err != nil || sha256.Sum256([]byte(key)) != outcome.keyDigest {
		return testOutcome{}, false
	}
	delete(outcomes.byRole, role)
	return outcome, true
}
