package engine_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/api/modelapi"
	"systole/backend/base/locale"
	"systole/backend/integration/llm/llmtest"
)

// useRemoteModel replaces the loopback model with one that env.networkHandler serves.
func (env *testEnv) useRemoteModel() { env.setConfig("model.base_url", "https://primary.example/v1") }

// newCompletionHandler lists one model, and answers each completion with text.
func newCompletionHandler(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.Method == http.MethodGet {
			_, _ = io.WriteString(w, `{"data":[{"id":"scripted"}]}`)
			return
		}
		_, _ = fmt.Fprintf(w, `{"choices":[{"finish_reason":"stop","message":{"role":"assistant","content":%q}}]}`, text)
	}
}

func newStatusHandler(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
}

func (env *testEnv) getDashboardModelCheck() heartbeat.Check {
	return env.findCheck(heartbeat.Result{Checks: must(env.Agents.GetStatus(env.t.Context(), mainAgentRequest)).Checks}, "model")
}

func (env *testEnv) findDoctorLine(name string) heartbeat.Diagnostic {
	lines := must(env.Doctor.RunDiagnostics(env.t.Context(), mainAgentRequest))
	return lines[slices.IndexFunc(lines, func(line heartbeat.Diagnostic) bool { return line.Name == name })]
}

func (env *testEnv) runModelTest(key string) modelapi.ModelTestResult {
	config := must(env.Agents.GetConfig(env.t.Context(), mainAgentRequest))
	result := must(env.Models.TestModel(env.t.Context(), modelapi.TestRequest{Agent: "main", Model: config.Model, Key: key, Language: locale.English}))
	env.advanceTime(time.Second)
	return result
}

func (env *testEnv) storeModelKey(key string, isFallback bool) {
	must(env.Models.SetKey(env.t.Context(), modelapi.KeyRequest{Agent: "main", Key: key, Fallback: isFallback}))
	env.advanceTime(time.Second)
}

func TestModelStatus_UntestedModelIsNotOK(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.runTick()
		env.assertEqual("dashboard", env.getDashboardModelCheck().State, heartbeat.CheckWaiting)
		env.assertEqual("doctor", env.findDoctorLine("model").State, heartbeat.CheckWaiting)
		env.assertEqual("model request count", env.countModelRequests(), 0)
		env.modelServer.SetScript(llmtest.AnswerDiagnosis)
		env.assertEqual("part count", len(env.runModelTest("").Parts), 4)
		env.assertEqual("dashboard after the test", env.getDashboardModelCheck().State, heartbeat.CheckOK)
		env.setConfig("model.name", "other")
		env.assertEqual("dashboard after a change of model", env.getDashboardModelCheck().State, heartbeat.CheckWaiting)
		env.assertNoNotifications()
	})
}

func TestModelStatus_ErrorAfterOutageIsNoRecovery(t *testing.T) {
	handlers := map[string]http.HandlerFunc{
		"401": newStatusHandler(http.StatusUnauthorized),
		"500": newStatusHandler(http.StatusInternalServerError),
		"only the model list works": func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				w.WriteHeader(http.StatusInternalServerError)
			}
			newCompletionHandler("")(w, r)
		},
	}
	for name, handler := range handlers {
		t.Run(name, func(t *testing.T) {
			runWithFakeClock(t, func(env *testEnv) {
				env.useRemoteModel()
				env.startAgent()
				env.advanceTime(31 * time.Minute)
				env.assertEqual("dashboard during the outage", env.getDashboardModelCheck().State, heartbeat.CheckFailed)
				env.setNetworkHandler(handler)
				env.advanceTime(2 * time.Hour)
				env.assertNotContains("notifications", strings.Join(env.desktop.drainNotifications(), "\n"), "Recovered: The model")
				env.assertEqual("dashboard", env.getDashboardModelCheck().State, heartbeat.CheckFailed)
				env.assertEqual("doctor", env.findDoctorLine("model").State, heartbeat.CheckFailed)
				env.setNetworkHandler(newCompletionHandler("OK"))
				env.advanceTime(31 * time.Minute)
				env.assertNotifications("Recovered: The model")
				env.assertEqual("dashboard after recovery", env.getDashboardModelCheck().State, heartbeat.CheckOK)
			})
		})
	}
}

func TestModelStatus_RejectedModelListIsProbedOnce(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.useRemoteModel()
		var completionCount atomic.Int64
		env.setNetworkHandler(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			completionCount.Add(1)
			newCompletionHandler("OK")(w, r)
		})
		env.startAgent()
		env.advanceTime(3 * time.Hour)
		env.assertEqual("completion count", completionCount.Load(), int64(1))
		env.assertEqual("dashboard", env.getDashboardModelCheck().State, heartbeat.CheckOK)
		env.assertNoNotifications()
	})
}

func TestModelStatus_TestedKeyClearsAlertAtOnce(t *testing.T) {
	const validKey = "valid-key-1234"
	for name, correctKey := range map[string]func(*testEnv){
		"saved, then tested": func(env *testEnv) { env.storeModelKey(validKey, false); env.runModelTest("") },
		"tested, then saved": func(env *testEnv) {
			env.runModelTest(validKey)
			env.assertEqual("open alerts before the key is saved", len(env.listInbox()), 1)
			env.storeModelKey(validKey, false)
		},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFakeClock(t, func(env *testEnv) {
				env.modelServer.SetScript(func(request llmtest.Request) llmtest.Reply {
					if request.Header.Get("Authorization") != "Bearer "+validKey {
						return llmtest.Reply{Status: http.StatusUnauthorized, Text: "bad key"}
					}
					return llmtest.AnswerDiagnosis(request)
				})
				env.writeChecklist("- Check the disk")
				env.runTick()
				env.assertEqual("urgency", env.listAlertsFromSource(heartbeat.SourceModel)[0].Urgency, heartbeat.UrgencyHigh)
				correctKey(env)
				env.assertEqual("open alerts", len(env.listInbox()), 0)
				env.assertEqual("dashboard", env.getDashboardModelCheck().State, heartbeat.CheckOK)
			})
		})
	}
}

func TestModelStatus_ShowsSmallContextAndDroppedTools(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.modelServer.EmulateOllama(4096)
		env.modelServer.SetScript(func(request llmtest.Request) llmtest.Reply {
			if strings.Contains(request.Body, `"tools"`) {
				return llmtest.Reply{Status: http.StatusBadRequest, Text: "scripted does not support tools"}
			}
			return llmtest.AnswerDiagnosis(request)
		})
		env.runTick()
		result := env.runModelTest("")
		env.assertEqual("test passes", result.OK, true)
		env.assertContains("test summary", result.Detail, "Limited: Tools, Context size")
		for _, check := range []heartbeat.Check{env.getDashboardModelCheck(), env.findDoctorLine("model").Check} {
			env.assertEqual("state", check.State, heartbeat.CheckProblem)
			env.assertContains("detail", check.Detail, "accepts no tools")
			env.assertContains("detail", check.Detail, "OLLAMA_CONTEXT_LENGTH")
		}
	})
}

func TestFallback_ReplacesFailingModelAndReturns(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.useRemoteModel()
		env.setConfig("model.fallback.base_url", env.modelServer.BaseURL(), "model.fallback.name", "backup", "max_verdict_age_minutes", 0)
		env.storeModelKey("primary-key-1234", false)
		env.storeModelKey("fallback-key-1234", true)
		env.setNetworkHandler(newStatusHandler(http.StatusServiceUnavailable))
		env.writeChecklist("- Check the disk")
		env.startAgent()
		env.advanceTime(31 * time.Minute)
		env.assertEqual("outcome", env.listResults()[0].Outcome, heartbeat.OutcomeCompleted)
		env.assertEqual("fallback's key", env.modelServer.ListRequests()[0].Header.Get("Authorization"), "Bearer fallback-key-1234")
		env.assertEqual("status flag", must(env.Agents.GetStatus(env.t.Context(), mainAgentRequest)).UsesFallbackModel, true)
		env.assertContains("doctor", env.findDoctorLine("model").Detail, "the fallback model is in use")
		env.assertEqual("doctor's fallback line", env.findDoctorLine("model_fallback").State, heartbeat.CheckOK)
		env.assertEqual("alert", env.listInbox()[0].Title, "The fallback model is in use")

		fallbackRequestCount := env.countModelRequests()
		env.setNetworkHandler(func(w http.ResponseWriter, r *http.Request) {
			if actual := r.Header.Get("Authorization"); actual != "Bearer primary-key-1234" {
				t.Errorf("the primary server received %q", actual)
			}
			newCompletionHandler("HEARTBEAT_OK")(w, r)
		})
		env.advanceTime(30 * time.Minute)
		env.assertEqual("fallback request count", env.countModelRequests(), fallbackRequestCount)
		env.assertEqual("dashboard", env.getDashboardModelCheck().State, heartbeat.CheckOK)
		env.assertEqual("open alerts", len(env.listInbox()), 0)
	})
}

func TestFallback_AnswersWhenPrimaryModelHangs(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.setConfig("model.fallback.base_url", "https://fallback.example/v1", "model.fallback.name", "backup")
		env.storeModelKey("primary-key-1234", false)
		env.modelDelay.Store(int64(day))
		env.setNetworkHandler(func(w http.ResponseWriter, r *http.Request) {
			if strings.Contains(r.Header.Get("Authorization"), "primary-key") {
				t.Error("the fallback server received the primary model's key")
			}
			newCompletionHandler("HEARTBEAT_OK")(w, r)
		})
		env.writeChecklist("- Check the disk")
		env.assertEqual("outcome", env.runTick().Outcome, heartbeat.OutcomeCompleted)
	})
}

func TestProxyDiagnostics_AreOKOnlyAfterAModelReply(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.useRemoteModel()
		env.setConfig("proxy.url", "http://proxy.test:3128")
		env.setNetworkHandler(newStatusHandler(http.StatusProxyAuthRequired))
		env.writeChecklist("- Check the disk")
		env.runTick()
		env.assertContains("diagnostics", env.formatDiagnostics(), "proxy failed")
		env.setNetworkHandler(newCompletionHandler("OK"))
		env.runTick()
		env.assertContains("diagnostics", env.formatDiagnostics(), "proxy ok")
	})
}
