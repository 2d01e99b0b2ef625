package systemcheck

import (
	"context"
	"errors"
	"net/http"

	"systole/backend/api/heartbeat"
	"systole/backend/platform/proxy"
	"systole/backend/service"
	"systole/backend/service/model"
	"systole/backend/store"
)

// exampleRemoteURL stands for any remote host when a proxy is selected. No request is sent to it.
const exampleRemoteURL = "https://example.com"

// Service runs the system checks for beats and for the doctor command.
type Service struct {
	*service.Runtime
	Models *model.Service
}

// ListNetworkChecks returns the checks that a full beat runs concurrently with its checklist.
func (s *Service) ListNetworkChecks(beat *service.Beat) []Check {
	config, transport := beat.Agent.Config, s.NewAgentTransport(beat.Agent)
	return []Check{NewGatewayCheck(config, transport), NewUpdateCheck(s.Store, beat.Agent.ID, config, beat.StartedAt, transport)}
}

// Diagnose runs the model, quota, gateway and proxy checks. It omits all but the first when they are not configured.
func (s *Service) Diagnose(ctx context.Context, diagnostics *service.Diagnostics, agent store.Agent) error {
	fixByName := map[string]string{
		"model":   diagnostics.Sprintf("Check model.base_url, model.name and the key, then run `systole test model`.", "请检查 model.base_url、model.name 和密钥，然后运行 `systole test model`。"),
		"quota":   diagnostics.Sprintf("Raise daily_token_budget, or top up the account.", "请调高 daily_token_budget，或为账户充值。"),
		"gateway": diagnostics.Sprintf("Set gateway.url to a running gateway, if you have one.", "如果有网关，请将 gateway.url 设为正在运行的网关地址。"),
	}
	client := s.Models.NewClient(agent)
	client.Manual = true
	waitForReports := StartChecks(ctx, diagnostics.Language, NewModelCheck(client, true), NewQuotaCheck(client), NewGatewayCheck(agent.Config, client.Transport))
	for _, report := range waitForReports() {
		if report.State != heartbeat.CheckOff || report.Name == "model" {
			diagnostics.AddLine(report.Name, report.State, report.Detail, fixByName[report.Name])
		}
	}
	s.diagnoseProxy(diagnostics, agent, client)
	return errors.Join(diagnoseFallback(diagnostics, client), s.Models.ClearEndedAlerts(agent.ID))
}

func diagnoseFallback(diagnostics *service.Diagnostics, client *model.BudgetedClient) error {
	const name = "model_fallback"
	config := client.Config.Model
	if config.Fallback.BaseURL+config.Fallback.Name == "" {
		return nil
	}
	if !config.IsConfigured() || !config.BuildFallbackConfig().IsConfigured() {
		diagnostics.AddLine(name, heartbeat.CheckProblem, diagnostics.Sprintf("incomplete settings, so it is never used", "设置不完整，因此不会使用"),
			diagnostics.Sprintf("Set base_url and name for both model and model.fallback.", "请为 model 和 model.fallback 都设置 base_url 和 name。"))
		return nil
	}
	check, err := client.GetFallbackCheck()
	diagnostics.AddLine(name, check.State, check.Detail, diagnostics.Sprintf("Run `systole test model --fallback`.", "请运行 `systole test model --fallback`。"))
	return err
}

// diagnoseProxy adds a line if a proxy applies to the model's server, or to remote hosts in general.
func (s *Service) diagnoseProxy(diagnostics *service.Diagnostics, agent store.Agent, client *model.BudgetedClient) {
	const name = "proxy"
	fix := diagnostics.Sprintf("Run `systole config set proxy.url=URL`.", "请运行 `systole config set proxy.url=URL`。")
	setting, err := s.LoadProxySetting(agent)
	if err != nil {
		diagnostics.AddFailure(name, err, fix)
		return
	}
	targetURL := agent.Config.Model.BaseURL
	if heartbeat.GetRemoteHost(targetURL) == "" {
		targetURL = exampleRemoteURL
	}
	route, err := proxy.Resolver{GetSetting: func() string { return setting }}.FindRoute(targetURL)
	switch {
	case err != nil:
		diagnostics.AddFailure(name, err, fix)
	case route.HasUnsupportedScript:
		diagnostics.AddLine(name, heartbeat.CheckProblem, route.Localize(diagnostics.Language), fix)
	case route.Source != "":
		state, note := assessProxy(client)
		if state != heartbeat.CheckFailed {
			fix = ""
		}
		diagnostics.AddLine(name, state, route.Localize(diagnostics.Language)+note, fix)
	}
}

// assessProxy derives the proxy's state from the model's, whose requests are the only test of it.
func assessProxy(client *model.BudgetedClient) (state heartbeat.CheckState, note string) {
	lang := client.Config.Language
	status, err := client.GetStatus()
	failure := status.Failure
	isModelProxied := heartbeat.GetRemoteHost(client.Config.Model.BaseURL) != ""
	switch {
	case failure != nil && failure.Status == http.StatusProxyAuthRequired:
		return heartbeat.CheckFailed, lang.Sprintf("; it rejected the user name or password", "；代理拒绝了用户名或密码")
	case failure != nil && failure.Proxy != "":
		return heartbeat.CheckFailed, lang.Sprintf("; the model cannot be reached through it", "；无法通过它连接模型")
	case err == nil && isModelProxied && status.State == heartbeat.CheckOK:
		return heartbeat.CheckOK, ""
	default:
		return heartbeat.CheckWaiting, lang.Sprintf("; not confirmed by a model request", "；尚未经模型请求验证")
	}
}
