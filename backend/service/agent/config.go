package agent

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"time"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/base/apperror"
	"systole/backend/service/model"
	"systole/backend/service/task"
	"systole/backend/store"
)

// A preview lists previewPeriod of beats, but at least minPreviewBeats and at most maxPreviewBeats.
const (
	previewPeriod   = 24 * time.Hour
	minPreviewBeats = 5
	maxPreviewBeats = 96
)

// GetConfig returns the agent's settings.
func (s *Service) GetConfig(_ context.Context, request heartbeat.AgentRequest) (heartbeat.Config, error) {
	agent, err := s.Store.GetAgent(request.Agent)
	// An agent from an older version has no value for these two settings.
	modelConfig := &agent.Config.Model
	modelConfig.API = cmp.Or(modelConfig.API, heartbeat.ModelAPIAuto)
	modelConfig.Fallback.ContextTokens = modelConfig.BuildFallbackConfig().ContextTokens
	return agent.Config, err
}

// UpdateConfig changes all of the given settings, or none if one is invalid.
func (s *Service) UpdateConfig(ctx context.Context, request agentapi.ConfigRequest) (heartbeat.Config, error) {
	if err := s.authorizeWorkspaceChange(ctx, request); err != nil {
		return heartbeat.Config{}, err
	}
	agent, err := s.Store.UpdateAgent(request.Agent, func(tx *store.Store, agent *store.Agent) error {
		return s.applyConfigRequest(tx, agent, request, false)
	})
	if err != nil {
		return agent.Config, err
	}
	err = s.saveProxyPassword(agent.ID, request.Config)
	s.publishConfigChange(agent)
	return agent.Config, err
}

// saveProxyPassword stores the password that the settings omit, if patch sets proxy.url.
func (s *Service) saveProxyPassword(agentID string, patch heartbeat.Patch) error {
	value, isSet := heartbeat.FlattenPatch(patch)["proxy.url"]
	if !isSet {
		return nil
	}
	address, _ := value.(string)
	return s.SaveProxyPassword(agentID, address)
}

// authorizeWorkspaceChange refuses a new workspace from a paired device, which would mean a path on its own machine.
func (s *Service) authorizeWorkspaceChange(ctx context.Context, request agentapi.ConfigRequest) error {
	requested, isRequested := heartbeat.FlattenPatch(request.Config)["workspace"]
	if !isRequested || !rpc.IsFromPairedDevice(ctx) {
		return nil
	}
	agent, _ := s.Store.GetAgent(request.Agent)
	if requested != any(cmp.Or(agent.Config.Workspace, s.Dir.DefaultWorkspacePath(request.Agent))) {
		return rpc.ErrLocalPath
	}
	return nil
}

// publishConfigChange cancels the work that agent's new settings do not allow, and notifies clients.
func (s *Service) publishConfigChange(agent store.Agent) {
	s.Grants.CancelDisallowedWork(agent)
	s.Reflections.CancelIfDisabled(agent)
	s.Models.ApplyTestResults(agent.ID)
	s.PublishChange(agent.ID, heartbeat.TopicConfig, heartbeat.TopicStatus)
}

// buildConfig returns agent's settings with request applied, or an error that lists every invalid
// field. An unchanged workspace is validated only if alwaysValidateWorkspace is set.
func (s *Service) buildConfig(agent store.Agent, request agentapi.ConfigRequest, alwaysValidateWorkspace bool) (heartbeat.Config, error) {
	patch := heartbeat.Patch{}
	if request.Preset != "" {
		preset, err := heartbeat.FindPreset(request.Preset)
		if err != nil {
			return agent.Config, err
		}
		patch = preset
	}
	maps.Copy(patch, heartbeat.FlattenPatch(request.Config))
	config, patchErr := agent.Config.ApplyPatch(patch)

	// The workspace is applied separately, so that it is validated even if another field is invalid.
	withWorkspace, _ := agent.Config.ApplyPatch(heartbeat.Patch{"workspace": patch["workspace"]})
	isDefaultWorkspace := withWorkspace.Workspace == s.Dir.DefaultWorkspacePath(agent.ID)
	needsValidation := alwaysValidateWorkspace || withWorkspace.Workspace != agent.Config.Workspace
	if isDefaultWorkspace || !needsValidation {
		return config, patchErr
	}
	workspaceErr := s.OpenWorkspace(withWorkspace).Validate()
	if workspaceErr == nil {
		return config, patchErr
	}
	validationErr, cause := apperror.NewValidationError(), apperror.From(workspaceErr)
	if patchErr != nil {
		validationErr = apperror.From(patchErr)
	}
	validationErr.Fields = append(validationErr.Fields, apperror.FieldError{Field: "workspace", Message: cause.Message, MessageZh: cause.MessageZh})
	return agent.Config, validationErr
}

// applyConfigRequest changes agent.Config, and updates the stored state that depended on the old settings.
func (s *Service) applyConfigRequest(tx *store.Store, agent *store.Agent, request agentapi.ConfigRequest, alwaysValidateWorkspace bool) (err error) {
	previous, now := agent.Config, s.Now()
	if agent.Config, err = s.buildConfig(*agent, request, alwaysValidateWorkspace); err != nil {
		return err
	}
	current := agent.Config
	if agent.Running {
		if err := s.Scheduler.RescheduleNextBeat(tx, agent, previous); err != nil {
			return err
		}
	}
	if current.Enabled && !previous.Enabled {
		agent.StartedAt = now
	}
	_, setsProxy := heartbeat.FlattenPatch(request.Config)["proxy.url"] // A new password leaves the stored value unchanged.
	if setsProxy || current.Model != previous.Model || current.DailyTokenBudget != previous.DailyTokenBudget {
		err = model.ResetHealth(tx, agent.ID)
	}
	if current.Timezone != previous.Timezone {
		err = errors.Join(err, task.RescheduleForZone(tx, *agent, now))
	}
	return errors.Join(err, tx.MarkHeldWorkDue(agent.ID, now))
}

// PreviewConfig returns the invalid fields of request and the beats that it would schedule.
func (s *Service) PreviewConfig(_ context.Context, request agentapi.ConfigRequest) (preview agentapi.Preview, err error) {
	agent, isNew, err := s.GetAgentOrDefault(s.Store, request.Agent, request.Locale)
	if err != nil {
		return preview, err
	}
	config, err := s.buildConfig(agent, request, isNew)
	if err != nil {
		if preview.Problems = apperror.From(err).Fields; preview.Problems == nil {
			return preview, err
		}
	}
	first, findNext := s.Scheduler.PreviewBeats(agent, config)
	for at := first; len(preview.Beats) < maxPreviewBeats; at = findNext(at) {
		if len(preview.Beats) >= minPreviewBeats && at.Sub(first) >= previewPeriod {
			break
		}
		preview.Beats = append(preview.Beats, agentapi.PlannedBeat{At: at, Quiet: config.GetQuietHours().Contains(at)})
	}
	return preview, nil
}
