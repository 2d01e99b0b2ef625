package engine_test

import (
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	"systole/backend/api/heartbeat"
	"systole/backend/integration/llm/llmtest"
)

// serveStaticResponse responds to every non-loopback request with body. It returns the request counter.
func (env *testEnv) serveStaticResponse(contentType, body string) *atomic.Int64 {
	count := new(atomic.Int64)
	env.setNetworkHandler(func(w http.ResponseWriter, _ *http.Request) {
		count.Add(1)
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, body)
	})
	return count
}

func TestGatewayCheck_ValidatesResponseBody(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.setConfig("gateway.url", "http://gateway.test:18789")
		env.serveStaticResponse("text/html", "<h1>Control</h1>")
		env.assertEqual("state", env.findCheck(env.runTick(), "gateway").State, heartbeat.CheckProblem)
		env.serveStaticResponse("application/json", `{"ok":false}`)
		env.runTick()
		env.serveStaticResponse("application/json", `{"ok":true}`)
		env.assertContains("observed", env.findCheck(env.runTick(), "gateway").Detail, `HTTP 200: {"ok":true}`)
		env.assertNotifications("not a health reply", "Recovered")
	})
}

func TestSystemChecks_CollapseIntoOneAlertWhenOffline(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.setConfig("gateway.url", "http://gateway.test", "model.base_url", "http://model.test/v1")
		env.runTick()
		env.runTick()
		// The body is both a gateway's health reply and a completion.
		env.serveStaticResponse("application/json", `{"ok":true,"choices":[{"finish_reason":"stop","message":{"content":"OK"}}]}`)
		env.runTick()
		env.assertNotifications("offline", "Recovered: This machine is offline")
	})
}

func TestUpdateCheck_RunsDailyAndNotifiesOncePerVersion(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		requestCount := env.serveStaticResponse("application/json", `{"tag_name":"v0.10.0","html_url":"https://example.test/r"}`)
		env.assertEqual("unset", env.findCheck(env.runTick(), "update").Detail, "not configured")
		env.setConfig("update.url", "https://releases.test/latest")
		env.startAgent()
		env.advanceTime(3 * day)
		env.assertEqual("requests", requestCount.Load(), int64(3))
		env.serveStaticResponse("application/json", `{"tag_name":"v0.11.0"}`)
		env.advanceTime(day)
		env.assertNotifications("0.10.0 is available", "0.11.0 is available")
	})
}

func TestQuotaCheck_ReportsRateLimitBudgetAndQuota(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Check the disk")
		env.setConfig("daily_token_budget", 20_000)
		newRateLimitHeaders := func(remaining string) map[string]string {
			return map[string]string{"x-ratelimit-remaining-requests": remaining, "x-ratelimit-limit-requests": "100"}
		}
		env.modelServer.SetReply(llmtest.Reply{Text: "OK", PromptTokens: 2000, Header: newRateLimitHeaders("3")})
		env.runFreshTick()
		env.modelServer.SetReply(llmtest.Reply{Text: "OK", PromptTokens: 2000, Header: newRateLimitHeaders("99")})
		for range 7 {
			env.runFreshTick()
		}
		env.assertNotifications("3 of 100 requests left", "Recovered", "80% of today's token budget")
		env.modelServer.SetReply(llmtest.Reply{Status: 429, Text: "You exceeded your current quota"})
		result := env.runFreshTick()
		env.assertEqual("source", result.Alerts[0].Source, heartbeat.SourceQuota)
		env.assertContains("quota", env.findCheck(result, "quota").Detail, "used up")
	})
}

func TestQuotaCheck_ReportsLowBalance(t *testing.T) {
	for baseURL, reply := range map[string]string{
		"https://api.deepseek.com/v1":  `{"is_available":true,"balance_infos":[{"currency":"USD","total_balance":"%s"}]}`,
		"https://openrouter.ai/api/v1": `{"data":{"limit":20,"limit_remaining":%s}}`,
	} {
		runWithFakeClock(t, func(env *testEnv) {
			env.setConfig("model.base_url", baseURL)
			for _, amount := range []string{"0.40", "0.30", "15.00"} {
				env.serveStaticResponse("application/json", fmt.Sprintf(reply, amount))
				env.assertContains("quota", env.findCheck(env.runTick(), "quota").Detail, amount+" USD")
			}
			env.assertNotifications("balance is low", "Recovered")
		})
	}
}

func TestTokenBudget_BlocksRequestsAndNotifiesOncePerDay(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Check the disk")
		env.setConfig("daily_token_budget", 20_000, "max_verdict_age_minutes", 0)
		env.modelServer.SetReply(llmtest.Reply{Text: "HEARTBEAT_OK", PromptTokens: 8000})
		env.startAgent()
		env.advanceTo("23:45")
		for i := range 12 {
			env.assertEqual("model request count", env.countModelRequests(), 2*(i+1))
			env.assertNotifications("budget is spent")
			env.assertEqual("reason", env.listResults()[len(env.listResults())-1].Reason, heartbeat.ReasonBudget)
			env.advanceTime(day)
		}
		env.assertEqual("tokens", must(env.Models.ListUsage(t.Context(), heartbeat.ListRequest{Agent: "main"}))[13].CountTokens(), 16_000)
	})
}
