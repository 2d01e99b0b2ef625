package engine_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/integration/llm/llmtest"
	"systole/backend/integration/transcript"
)

// fillConversationContext scripts chat, compaction and memory replies, and sends messages until the
// conversation is near the context limit.
func (env *testEnv) fillConversationContext() {
	env.setConfig("model.context_tokens", 6000)
	env.modelServer.SetScript(func(request llmtest.Request) llmtest.Reply {
		switch {
		case strings.Contains(request.JoinMessages(), "Summarise this conversation"):
			return llmtest.Reply{Text: "They planned a trip."}
		case strings.Contains(request.JoinMessages(), "daily notes"):
			return llmtest.Reply{Text: `{"title": "Trip", "summary": "They chose the train."}`}
		}
		return llmtest.Reply{Text: "Noted."}
	})
	for i := 0; !env.getActiveChat().Conversation.NearLimit; i++ {
		env.sendChatText(fmt.Sprint("Point ", i, ": ", strings.Repeat("we go by train ", 80)))
	}
}

func TestContextCheck_AdvisesOnceAndReportsUnsavedMemory(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.assertEqual("initial state", env.findCheck(env.runTick(), "context").Detail, "no live conversation")
		env.setConfig("chat_idle_minutes", 7*24*60)
		env.fillConversationContext()
		env.assertContains("check", env.findCheck(env.runTick(), "context").Detail, "1 with memory not yet saved")
		env.assertNotContains("check after the sync", env.findCheck(env.runTick(), "context").Detail, "not yet saved")
		calls := env.countModelRequests()
		env.startAgent()
		env.advanceTime(50 * time.Hour)
		env.assertEqual("compaction advice count", len(env.listAlertsFromSource(heartbeat.SourceContext)), 1)
		env.assertEqual("notifications of it", strings.Count(strings.Join(env.desktop.listNotifications(), "\n"), "near the context limit"), 1)
		env.assertEqual("model requests by idle beats", env.countModelRequests(), calls)
		must(env.Chat.CompactConversation(env.t.Context(), heartbeat.IDRequest{Agent: "main"}))
		env.assertEqual("advice", env.listAlertsFromSource(heartbeat.SourceContext)[0].State, heartbeat.AlertResolved)
	})
}

func TestCompaction_SyncsMemoryKeepsMessagesAndCanBeUndone(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.fillConversationContext()
		agent, messages := must(env.Store.GetAgent("main")), len(env.getActiveChat().Messages)
		id := must(env.Chat.CompactWithClient(env.t.Context(), agent, must(env.Chat.OpenConversations(agent).ListCompactable())[0], env.Models.NewClient(agent)))
		env.assertContains("note", env.readFile("memory/daily/2027-03-01.md"), "They chose the train.")
		env.assertContains("last call", env.getLastPrompt(), "Summarise this conversation")
		activeChat := env.getActiveChat()
		env.assertEqual("message count", len(activeChat.Messages), messages)
		env.assertEqual("tokens", activeChat.Conversation.Tokens, activeChat.Compaction.TokensAfter)
		env.assertEqual("compactable conversation count", len(must(env.Chat.OpenConversations(agent).ListCompactable())), 0)
		env.assertEqual("counted in the budget", must(env.Store.GetDayUsage("main", "2027-03-01")).CountTokens() > 0, true)
		env.sendChatText("Go on")
		env.assertContains("prompt", env.getLastPrompt(), "They planned a trip.")
		env.assertNotContains("prompt", env.getLastPrompt(), "Point 0")

		must(0, env.Chat.UndoAuditedCompaction(agent, grantapi.AuditEntry{CompactionID: id}))
		env.sendChatText("Again")
		env.assertContains("prompt", env.getLastPrompt(), "Point 0")
		env.assertNotContains("prompt", env.getLastPrompt(), "They planned a trip.")
		env.assertEqual("compactable after the user's undo", len(must(env.Chat.OpenConversations(agent).ListCompactable())), 0)
		env.assertContains("second undo", env.Chat.UndoAuditedCompaction(agent, grantapi.AuditEntry{CompactionID: id}).Error(), "already been undone")
	})
}

func TestCompaction_FailsWhenMemorySyncFails(t *testing.T) {
	for name, injectFailure := range map[string]func(*testEnv){
		"the model fails":         func(env *testEnv) { env.modelServer.SetReply(llmtest.Reply{Status: 500, Text: "down"}) },
		"the note is a directory": func(env *testEnv) { env.writeFile("memory/daily/2027-03-01.md/file", "") },
	} {
		runWithFakeClock(t, func(env *testEnv) {
			env.fillConversationContext()
			injectFailure(env)
			for range 2 {
				_, err := env.Chat.CompactConversation(env.t.Context(), heartbeat.IDRequest{Agent: "main"})
				env.assertEqual(name+": returns an error", err != nil, true)
				env.assertEqual(name+": compaction ID", env.getActiveChat().Compaction.ID, int64(0))
			}
		})
	}
}

func TestCompaction_UsesExcerptsWithoutModel(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.fillConversationContext()
		env.unsetModel()
		compaction := must(env.Chat.CompactConversation(env.t.Context(), heartbeat.IDRequest{Agent: "main"}))
		env.assertContains("summary", compaction.Summary, "Excerpts")
		env.assertContains("summary", compaction.Summary, "Point 5")
		env.assertEqual("token count is halved", compaction.TokensAfter < compaction.TokensBefore/2, true)
	})
}

func TestContextCheck_OnlyAdvisesOnExternalConversation(t *testing.T) {
	for kind, records := range map[string][2]string{
		transcript.ClaudeCode: {`{"type":"assistant","message":{"model":"claude-sonnet-5","content":[],"usage":{"input_tokens":10,"cache_read_input_tokens":860000}}}`, `{"type":"system","subtype":"compact_boundary"}`},
		transcript.OpenClaw:   {`{"type":"message","message":{"role":"assistant","model":"claude-opus-4-5","content":[],"usage":{"input":10,"cacheRead":172000}}}`, `{"type":"compaction"}`},
		transcript.Codex:      {`{"type":"event_msg","payload":{"type":"token_count","info":{"last_token_usage":{"total_tokens":43000},"model_context_window":50000}}}`, `{"type":"compacted"}`},
	} {
		runWithFakeClock(t, func(env *testEnv) {
			external := env.addExternalSession(kind)
			for i, step := range []struct {
				record              string
				expectedAdviceCount int
			}{{`{"type":"other"}`, 0}, {records[0], 1}, {records[0], 1}, {records[1], 1}, {records[0], 2}} {
				env.advanceTime(time.Minute)
				external.appendExchange()
				external.appendRecords(step.record)
				before := string(must(os.ReadFile(external.session.GetPath(external.directory))))
				env.runTick()
				env.assertEqual(fmt.Sprint(kind, ": advice after step ", i), len(env.listAlertsFromSource(heartbeat.SourceContext)), step.expectedAdviceCount)
				env.assertEqual("file", string(must(os.ReadFile(external.session.GetPath(external.directory)))), before)
			}
			env.assertContains("check", env.findCheck(env.runTick(), "context").Detail, "1 live, the fullest at 8")
			env.assertEqual("compactable conversation count", len(must(env.Chat.OpenConversations(must(env.Store.GetAgent("main"))).ListCompactable())), 0)
			env.advanceTime(13 * time.Hour)
			env.assertEqual("once expired", env.findCheck(env.runTick(), "context").Detail, "no live conversation")
		})
	}
}
