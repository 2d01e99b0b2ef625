package systemcheck

import (
	"context"

	"systole/backend/api/heartbeat"
	"systole/backend/base/locale"
	"systole/backend/integration/llm"
	"systole/backend/service/model"
)

// NewModelCheck reports whether the model can be used. It uses tokens only to confirm or end a
// failure; see BudgetedClient.VerifyModels for allowsProbe.
func NewModelCheck(client *model.BudgetedClient, allowsProbe bool) Check {
	return Check{Name: "model", Timeout: model.MaxVerificationDuration, Run: func(ctx context.Context) (heartbeat.Report, error) {
		lang := client.Config.Language
		if !client.Config.Model.IsConfigured() {
			return heartbeat.NewNotConfiguredReport(lang, model.FailureScope, model.FallbackScope), nil
		}
		if err := client.VerifyModels(ctx, allowsProbe); err != nil {
			return heartbeat.Report{}, err
		}
		status, err := client.GetStatus()
		report := heartbeat.Report{Check: status.Check}
		if status.Failure != nil && status.IsFailureConfirmed {
			report = buildModelFailureReport(status, lang)
		}
		report.Cleared = status.ClearedScopes
		return recordModelReachability(report, status, client.Config.Model), err
	}}
}

func buildModelFailureReport(status model.Status, lang locale.Language) heartbeat.Report {
	source, urgency := heartbeat.SourceModel, heartbeat.UrgencyMedium
	scope, title := model.FailureScope, lang.Sprintf("The model is not working", "模型无法使用")
	if status.UsesFallback {
		scope, title, urgency = model.FallbackScope, lang.Sprintf("The fallback model is in use", "正在使用备用模型"), heartbeat.UrgencyLow
	}
	if status.Failure.Kind == llm.QuotaExhausted {
		source = heartbeat.SourceQuota
	}
	if status.Failure.NeedsUserAction() {
		urgency = heartbeat.UrgencyHigh
	}
	return heartbeat.NewProblemReport(status.State, source, scope, urgency, title, status.Detail)
}

// recordModelReachability gives CollapseNetworkFailures what the model check showed about the network.
func recordModelReachability(report heartbeat.Report, status model.Status, config heartbeat.ModelConfig) heartbeat.Report {
	host := heartbeat.GetRemoteHost(config.BaseURL)
	if status.Failure == nil {
		return heartbeat.RecordReachability(report, host, true)
	}
	// An alert that names a proxy or the fallback is more useful than "This machine is offline".
	isDirectFailure := status.Failure.Kind == llm.Unreachable && status.Failure.Proxy == ""
	if isDirectFailure && !status.UsesFallback {
		return heartbeat.RecordReachability(report, host, false)
	}
	return report
}
