package engine_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"systole/backend/api/chatapi"
	"systole/backend/api/heartbeat"
	"systole/backend/integration/llm/llmtest"
)

func (env *testEnv) askQuestion(text string) chatapi.Message {
	return must(env.Chat.SendChatMessage(env.t.Context(), chatapi.SendRequest{Agent: "main", Text: text}))
}

func TestModelStatus_FailedChatThenRecoverySendsNoAlert(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.runTick()
		env.startAgent()
		env.modelServer.SetReply(llmtest.Reply{Status: http.StatusInternalServerError})
		env.assertEqual("reply state", env.askQuestion("How are you?").State, chatapi.ReplyFailed)
		env.assertEqual("dashboard after the failure", env.getDashboardModelCheck().State, heartbeat.CheckFailed)
		env.modelServer.SetReplyText("{}")
		env.advanceTime(2 * time.Hour)
		env.assertEqual("model alert count", len(env.listAlertsFromSource(heartbeat.SourceModel)), 0)
		env.assertEqual("dashboard", env.getDashboardModelCheck().State, heartbeat.CheckOK)
	})
}

func TestModelStatus_SuccessfulChatClearsAlertAtOnce(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Check the disk")
		env.modelServer.SetReply(llmtest.Reply{Status: http.StatusInternalServerError})
		env.runTick()
		env.assertEqual("open alerts", len(env.listInbox()), 1)
		env.modelServer.SetReplyText("Fine.")
		env.askQuestion("How are you?")
		env.assertEqual("open alerts after the reply", len(env.listInbox()), 0)
	})
}

func TestChat_AllClearTokenIsNotAnAnswer(t *testing.T) {
	for modelText, expectedText := range map[string]string{
		"HEARTBEAT_OK":                         "",
		"**HEARTBEAT_OK**.":                    "",
		"It is Monday.\n\nHEARTBEAT_OK":        "It is Monday.",
		"HEARTBEAT_OK means that all is well.": "HEARTBEAT_OK means that all is well.",
	} {
		runWithFakeClock(t, func(env *testEnv) {
			env.modelServer.SetReplyText(modelText)
			reply := env.askQuestion("What day is it?")
			env.assertEqual("text", reply.Text, expectedText)
			env.assertEqual("has failed", reply.State == chatapi.ReplyFailed, expectedText == "")
		})
	}
}

func TestChat_ReturnsProviderDataInLaterTurns(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.modelServer.SetReply(llmtest.Reply{Text: "Monday.", Reasoning: "The date is in the context."})
		env.askQuestion("What day is it?")
		env.restartEngine(time.Second)
		env.askQuestion("And tomorrow?")
		requests := env.modelServer.ListRequests()
		env.assertContains("second request", requests[len(requests)-1].Body, "The date is in the context.")
	})
}

func TestChat_FitsHistoryToContext(t *testing.T) {
	const maxBodyBytes = 16_000
	for name, limitContext := range map[string]func(*llmtest.Server){
		"reported size": func(server *llmtest.Server) { server.EmulateLlamaCpp(4096) },
		"overflow error without a size": func(server *llmtest.Server) {
			server.SetScript(func(request llmtest.Request) llmtest.Reply {
				if len(request.Body) > maxBodyBytes {
					return llmtest.Reply{Status: http.StatusBadRequest, Text: "context_length_exceeded"}
				}
				return llmtest.Reply{Text: "Noted."}
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFakeClock(t, func(env *testEnv) {
				env.modelServer.SetReplyText("Noted.")
				limitContext(env.modelServer)
				for i := range 10 {
					reply := env.askQuestion(fmt.Sprintf("Part %d: %s", i, strings.Repeat("the report continues ", 120)))
					env.assertEqual("reply", reply.Text+reply.Problem, "Noted.")
				}
				// Compaction first writes the conversation to memory, so both must fit.
				compaction := must(env.Chat.CompactConversation(env.t.Context(), heartbeat.IDRequest{Agent: "main"}))
				env.assertEqual("summary", compaction.Summary, "Noted.")
			})
		})
	}
}
