package engine_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"systole/backend/api/heartbeat"
	"systole/backend/integration/llm/llmtest"
)

// evaluateWithOracle reports each line that contains "FAILED" in the file that a job names.
var evaluateWithOracle = llmtest.NewOracle(map[string]string{"importer": "importer.log"}, false)

var numberedJobPattern = regexp.MustCompile(`(?m)^\d+\. `)

// assertItemStates compares the states of the checklist's items with expected.
func (env *testEnv) assertItemStates(expected ...heartbeat.CheckState) {
	env.t.Helper()
	var actual []heartbeat.CheckState
	for _, item := range env.getParsedChecklist().Items {
		actual = append(actual, item.State)
	}
	env.assertEqual("item states", fmt.Sprint(actual), fmt.Sprint(expected))
}

// runNextBeat runs a scheduled beat one interval later, and returns its model requests.
func (env *testEnv) runNextBeat() []llmtest.Request {
	previousCount := env.countModelRequests()
	env.advanceTime(30 * time.Minute)
	env.runScheduledTick()
	return env.modelServer.ListRequests()[previousCount:]
}

func hasTools(request llmtest.Request) bool { return gjson.Get(request.Body, "tools").Exists() }

func hasSchema(request llmtest.Request) bool {
	return gjson.Get(request.Body, "response_format.type").String() == "json_schema"
}

// formatLog returns a log of lineCount distinct lines, with a failure after the line at failureIndex.
func formatLog(lineCount, failureIndex int) string {
	var log strings.Builder
	for i := range lineCount {
		fmt.Fprintf(&log, "request %d was handled by the worker without any delay at all\n", i)
		if i == failureIndex {
			log.WriteString("nightly backup FAILED\n")
		}
	}
	return log.String()
}

func TestEvaluation_EmptyReplyResolvesNothingAndIsRetried(t *testing.T) {
	for _, reply := range []llmtest.Reply{{}, {Reasoning: "The disk is fine."}, {Text: "<think>HEARTBEAT_OK</think>"}} {
		runWithFakeClock(t, func(env *testEnv) {
			env.writeChecklist("- Check jobs.log for errors")
			env.writeFile("jobs.log", "disk full\n")
			env.runTickWithReply(formatAlertReply("disk", "medium", "The disk is full"))
			env.assertNotifications("The disk is full")
			env.writeFile("jobs.log", "disk full\nstill\n")
			env.modelServer.SetReply(reply)
			for _, expected := range []heartbeat.CheckState{heartbeat.CheckWaiting, heartbeat.CheckWaiting, heartbeat.CheckFailed, heartbeat.CheckFailed} {
				env.assertEqual("request count", len(env.runNextBeat()), 1)
				env.assertItemStates(expected)
				env.assertEqual("inbox size", len(env.listInbox()), 1)
			}
			env.assertContains("verdict", env.getParsedChecklist().Items[0].Verdict, "Not checked: The model's reply was empty")
			env.assertNoNotifications()
			env.modelServer.SetReplyText("HEARTBEAT_OK")
			env.runNextBeat()
			env.assertItemStates(heartbeat.CheckOK)
		})
	}
}

func writeEndlessBody(w http.ResponseWriter, _ *http.Request) {
	for {
		if _, err := w.Write(make([]byte, 1<<16)); err != nil {
			return
		}
	}
}

func TestEvaluation_UnusableReplyIsNeverAnAllClear(t *testing.T) {
	for name, reply := range map[string]llmtest.Reply{
		"output limit":   {Text: "HEARTBEAT_OK", FinishReason: "length"},
		"content filter": {Text: "HEARTBEAT_OK", FinishReason: "content_filter"},
		"endless body":   {Handler: writeEndlessBody},
		"unclosed JSON":  {Text: `[{"id":1,"message":"fine","status":"ok"`},
		"foreign JSON":   {Text: `{"thought":"I should look at the disk"}`},
		"punctuation":    {Text: "..."},
		"tool markup":    {Text: "<tool_call>read the log</tool_call>"},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFakeClock(t, func(env *testEnv) {
				env.writeChecklist("- Check the disk")
				env.modelServer.SetReply(reply)
				env.assertEqual("outcome", env.runTick().Outcome, heartbeat.OutcomeFailed)
				env.runNextBeat()
				env.assertItemStates(heartbeat.CheckFailed)
				env.assertNotifications("Not checked: Check the disk")
				env.assertEqual("request count is bounded", env.countModelRequests() <= 4, true)
				env.modelServer.SetReplyText("HEARTBEAT_OK")
				env.assertEqual("outcome after a usable reply", env.runTick().Outcome, heartbeat.OutcomeCompleted)
				env.assertEqual("inbox size", len(env.listInbox()), 0)
			})
		})
	}
}

func TestEvaluation_UnknownStatusIsAnAlert(t *testing.T) {
	for _, reply := range []string{"队列里有未处理的异常", "未处理的异常", `[{"id":1,"message":"队列积压","status":"未处理"}]`, `[{"id":1,"status":"pending"}]`} {
		runWithFakeClock(t, func(env *testEnv) {
			env.writeChecklist("- Check the queue")
			env.assertEqual(reply+" alert count", len(env.runTickWithReply(reply).Alerts), 1)
			env.assertItemStates(heartbeat.CheckProblem)
		})
	}
}

func TestEvaluation_OmittedJobIsNotOK(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Check the disk", "- Check the queue")
		env.runTickWithReply(`[{"id":1,"status":"ok"}]`)
		env.assertItemStates(heartbeat.CheckOK, heartbeat.CheckWaiting)
		env.assertContains("prompt", env.runNextBeat()[0].JoinMessages(), "1. Check the queue")
		env.assertItemStates(heartbeat.CheckOK, heartbeat.CheckOK)
	})
}

func TestEvaluation_RejectedJobDoesNotBlockOthers(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Check a.log", "- Check flagged.log", "- Check c.log", "- Check d.log")
		for name, text := range map[string]string{"a.log": "fine", "flagged.log": "forbidden words", "c.log": "sync FAILED", "d.log": "fine"} {
			env.writeFile(name, text)
		}
		isFlagged := func(request llmtest.Request) bool { return strings.Contains(request.Body, "forbidden words") }
		env.modelServer.SetScript(func(request llmtest.Request) llmtest.Reply {
			if isFlagged(request) {
				return llmtest.Reply{Status: http.StatusBadRequest, Text: "data_inspection_failed"}
			}
			return evaluateWithOracle(request)
		})
		result := env.runScheduledTick()
		env.assertEqual("model check", env.findCheck(result, "model").State, heartbeat.CheckOK)
		env.assertItemStates(heartbeat.CheckOK, heartbeat.CheckFailed, heartbeat.CheckProblem, heartbeat.CheckOK)
		env.assertContains("verdict", env.getParsedChecklist().Items[1].Verdict, "data_inspection_failed")
		notifications := strings.Join(env.desktop.drainNotifications(), "\n")
		env.assertContains("notifications", notifications, "sync FAILED")
		env.assertContains("notifications", notifications, "Not checked: Check flagged.log")

		flaggedCount := 0
		for i := range 8 {
			env.writeFile("a.log", fmt.Sprint("fine ", i))
			for _, request := range env.runNextBeat() {
				if isFlagged(request) {
					flaggedCount++
					env.assertNotContains("request for the rejected job", request.JoinMessages(), "a.log")
				}
			}
		}
		env.assertEqual("requests for the rejected job", flaggedCount, 4)
		env.assertNoNotifications()

		env.writeFile("flagged.log", "mailer FAILED")
		env.runNextBeat()
		env.assertNotifications("mailer FAILED")
		env.assertEqual("inbox size", len(env.listInbox()), 2)
	})
}

func TestEvaluation_FitsTheContextWindow(t *testing.T) {
	const contextTokens = 4096
	servers := map[string]func(*testEnv){
		"setting":   func(env *testEnv) { env.setConfig("model.context_tokens", contextTokens) },
		"Ollama":    func(env *testEnv) { env.modelServer.EmulateOllama(contextTokens) },
		"llama.cpp": func(env *testEnv) { env.modelServer.EmulateLlamaCpp(contextTokens) },
	}
	for name, limitContext := range servers {
		t.Run(name, func(t *testing.T) {
			runWithFakeClock(t, func(env *testEnv) {
				limitContext(env)
				env.modelServer.SetScript(evaluateWithOracle)
				env.writeChecklist("- Check a.log", "- Check b.log", "- Check large.log", "- Check the importer")
				env.writeFile("a.log", formatLog(110, 3))
				env.writeFile("b.log", formatLog(110, -1))
				env.writeFile("large.log", formatLog(190, 100))
				env.writeFile("importer.log", formatLog(190, 60))
				env.runScheduledTick()
				env.assertItemStates(heartbeat.CheckProblem, heartbeat.CheckOK, heartbeat.CheckProblem, heartbeat.CheckProblem)
				for _, request := range env.modelServer.ListRequests() {
					env.assertEqual("request fits", len(request.JoinMessages())/4 < contextTokens*3/4, true)
				}
				env.assertEqual("request count without a change", len(env.runNextBeat()), 0)
			})
		})
	}
}

func TestEvaluation_SplitsWhenTheServerReportsOverflowOrTruncates(t *testing.T) {
	for name, overflowReply := range map[string]llmtest.Reply{
		"error":             {Status: http.StatusBadRequest, Text: "the request exceeds the available context size"},
		"silent truncation": {Text: "HEARTBEAT_OK", PromptTokens: 4096},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFakeClock(t, func(env *testEnv) {
				env.modelServer.SetScript(func(request llmtest.Request) llmtest.Reply {
					if len(request.JoinMessages()) > 4*4096 {
						return overflowReply
					}
					return evaluateWithOracle(request)
				})
				env.writeChecklist("- Check 0.log", "- Check 1.log", "- Check 2.log", "- Check 3.log")
				for i := range 4 {
					env.writeFile(fmt.Sprint(i, ".log"), formatLog(150, -i))
				}
				env.runScheduledTick()
				env.assertItemStates(heartbeat.CheckProblem, heartbeat.CheckOK, heartbeat.CheckOK, heartbeat.CheckOK)
				env.assertNotifications("nightly backup FAILED")
			})
		})
	}
}

func TestEvaluation_JobThatCannotFitShowsTheCause(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.modelServer.EmulateLlamaCpp(1024)
		env.modelServer.SetScript(evaluateWithOracle)
		env.writeChecklist("- Check large.log", "- Check small.log")
		env.writeFile("large.log", formatLog(190, -1))
		env.writeFile("small.log", "fine")
		env.runScheduledTick()
		env.runNextBeat()
		env.assertItemStates(heartbeat.CheckFailed, heartbeat.CheckOK)
		env.assertNotifications("Not checked: Check large.log…context size of 1024 tokens")
	})
}

func TestEvaluation_JobThatNeedsDroppedToolsIsNotOK(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.modelServer.SetScript(func(request llmtest.Request) llmtest.Reply {
			if hasTools(request) {
				return llmtest.Reply{Status: http.StatusBadRequest, Text: "this model does not support tools"}
			}
			return llmtest.Reply{Text: "HEARTBEAT_OK"}
		})
		env.writeChecklist("- Check a.log", "- Check the importer")
		env.writeFile("a.log", "fine")
		env.runScheduledTick()
		env.assertItemStates(heartbeat.CheckOK, heartbeat.CheckFailed)
		env.assertContains("verdict", env.getParsedChecklist().Items[1].Verdict, "does not support tools")

		requestCount := env.countModelRequests()
		env.runScheduledTick()
		env.assertEqual("requests while tools are unsupported", env.countModelRequests(), requestCount)
		env.modelServer.SetScript(llmtest.AnswerDiagnosis)
		env.runModelTest("")
		env.modelServer.SetReplyText("HEARTBEAT_OK")
		env.runScheduledTick()
		env.assertItemStates(heartbeat.CheckOK, heartbeat.CheckOK)
	})
}

func TestEvaluation_SelfHostedModelAnswersUnderTheSchema(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.modelServer.EmulateLlamaCpp(16384)
		env.modelServer.SetScript(func(request llmtest.Request) llmtest.Reply {
			if reply := evaluateWithOracle(request); reply.Tool != "" || hasSchema(request) {
				return reply
			}
			return llmtest.Reply{Text: "I looked at the log and it seems healthy to me."}
		})
		env.writeChecklist("- Check a.log", "- Check the importer")
		env.writeFile("a.log", "fine")
		env.writeFile("importer.log", "fine")
		var forms []string
		for _, request := range env.runNextBeat() {
			forms = append(forms, fmt.Sprintf("tools=%t schema=%t", hasTools(request), hasSchema(request)))
		}
		const constrained, withTools = "tools=false schema=true", "tools=true schema=false"
		env.assertEqual("requests", strings.Join(forms, "; "), strings.Join([]string{constrained, withTools, withTools, constrained}, "; "))
		env.assertItemStates(heartbeat.CheckOK, heartbeat.CheckOK)
		env.assertNoNotifications()
	})
}

func TestEvaluation_SelfHostedModelThatSkipsTheRequestedToolCallIsNotOK(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.modelServer.EmulateLlamaCpp(16384)
		env.modelServer.SetReplyText(`{"items":[{"id":1,"message":"The importer is healthy","status":"ok"}]}`)
		env.writeChecklist("- Check a.log", "- Check the importer")
		env.writeFile("a.log", "fine")
		env.writeFile("importer.log", "import FAILED")
		env.runScheduledTick()
		env.assertItemStates(heartbeat.CheckOK, heartbeat.CheckFailed)
		env.assertContains("verdict", env.getParsedChecklist().Items[1].Verdict, "failed to call one")
	})
}

func TestEvaluation_SelfHostedModelGetsToolsAfterUnknown(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.modelServer.EmulateLlamaCpp(16384)
		env.modelServer.SetScript(func(request llmtest.Request) llmtest.Reply {
			if !hasTools(request) {
				return llmtest.Reply{Text: `{"items":[{"id":1,"message":"No log","status":"unknown"}]}`}
			}
			return evaluateWithOracle(request)
		})
		env.writeChecklist("- Check the importer, whose log is named in index.txt")
		env.writeFile("index.txt", "importer.log")
		env.writeFile("importer.log", "import FAILED")
		env.runScheduledTick()
		env.assertNotifications("import FAILED")
	})
}

func TestEvaluation_RequestsShareTheirPrefix(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Check a.log", "- Check b.log", "", "## Rules", "- Keep alerts short.")
		env.writeFile("a.log", "fine")
		env.writeFile("b.log", "fine")
		first := env.runNextBeat()[0]
		env.writeFile("b.log", "still fine")
		second := env.runNextBeat()[0]
		env.assertEqual("job count", len(numberedJobPattern.FindAllString(second.JoinMessages(), -1)), 1)
		env.assertContains("system message", gjson.Get(first.Body, "messages.0.content").String(), "Keep alerts short.")
		for _, path := range []string{"messages.0", "tools"} {
			env.assertEqual(path, gjson.Get(second.Body, path).Raw, gjson.Get(first.Body, path).Raw)
		}
	})
}

func TestReport_ArrivesLateAndOnceAfterATransientError(t *testing.T) {
	for name, failure := range map[string]llmtest.Reply{"503": {Status: http.StatusServiceUnavailable}, "empty reply": {}} {
		t.Run(name, func(t *testing.T) {
			runWithFakeClock(t, func(env *testEnv) {
				env.writeChecklist("- Every Monday at 10:10, send me a summary of notes.md")
				env.writeFile("notes.md", "Shipped version 2")
				env.modelServer.SetReply(failure)
				env.startAgent()
				env.advanceTo("10:11")
				env.assertEqual("request count", env.countModelRequests(), 1)
				env.modelServer.SetReplyText("Version 2 was shipped")
				env.advanceTime(day)
				reports := slices.DeleteFunc(env.desktop.drainNotifications(), func(text string) bool { return !strings.Contains(text, "notes.md") })
				env.assertEqual("report count", len(reports), 1)
				env.assertContains("report", reports[0], "Version 2 was shipped")
			})
		})
	}
}

func TestReport_FallsBackToItsTextAfterALongOutage(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Every Monday at 10:10, send me a summary of notes.md")
		env.modelServer.SetReply(llmtest.Reply{Status: http.StatusServiceUnavailable})
		env.startAgent()
		env.advanceTime(day)
		reports := env.listAlertsFromSource(heartbeat.SourceChecklist)
		env.assertEqual("report count", len(reports), 1)
		env.assertContains("report", reports[0].Content, "Not evaluated")
	})
}
