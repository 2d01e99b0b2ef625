package memory

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"systole/backend/integration/llm"
	"systole/backend/integration/llm/llmtest"
	"systole/backend/service/memory/completion"
	"systole/backend/service/memory/config"
	"systole/backend/service/memory/notes"
)

func TestSync_PreservesUserTextAndWritesConversationOnce(t *testing.T) {
	env := newTestEnv(t)
	env.writeFile(todayNotePath, "\ufeff# Mine\r\n\r\nBuy milk")
	env.startConversation("s1", mondayNoon, "Plan a trip", "Take the train")
	env.assertEqual(env.runSync().Summary, "Wrote 1 conversation into 1 daily note.")
	env.assertEqual(env.readFile(todayNotePath), "\ufeff"+strings.ReplaceAll(`# Mine

Buy milk

<!-- systole:notes -->
## Summary of the day

- Conversations: 1 (1 active, 0 deleted, 0 reset)
- Activity: 12:00, 2 messages
- Topics: Trip
- Key decisions:
  - Go by train

## Trip

- State: active
- Tags: travel
- Time: 12:00, 2 messages
- Source: openclaw · `+"`s1` · `/home/user/project`"+`

**Summary:** Planned a trip.

**Decisions**

- Go by train

**Findings**

- It takes an hour
<!-- /systole:notes -->
`, "\n", "\r\n"))
	before := env.dumpWorkspace()
	env.now = env.now.Add(time.Hour)
	env.assertEqual(env.runSync().Summary, "Nothing new.")
	env.assertEqual(env.dumpWorkspace(), before)
	env.assertRequestCount(1)
}

func TestSync_AppendsUpdateAndPreservesEditsInSection(t *testing.T) {
	env := newTestEnv(t)
	session := env.startConversation("s1", mondayNoon, "Plan a trip", "Take the train")
	env.runSync()
	env.replaceInFile(todayNotePath, "Planned a trip.", "Planned our honeymoon.\nAsk Lin too.")
	env.replaceInFile(todayNotePath, "- It takes an hour\n", "")
	env.server.SetReplyText("Booked a hotel.")
	env.appendMessages(session, mondayNoon.Add(time.Hour), "Book a hotel")
	env.runSync()
	env.assertContains(env.joinRequestsFrom(1), "Book a hotel")
	env.assertNotContains(env.joinRequestsFrom(1), "Plan a trip", "Take the train")
	env.assertContains(env.readFile(todayNotePath), "Planned our honeymoon.\nAsk Lin too.", "### Update, 13:00\n\n**Summary:** Booked a hotel.", "12:00–13:00, 3 messages")
	env.assertNotContains(env.readFile(todayNotePath), "Planned a trip.", "It takes an hour", "2 messages")
}

func TestSync_SplitsByLocalDayAndDetectsLanguage(t *testing.T) {
	env := newTestEnv(t)
	env.Config.Timezone, env.Model = "Asia/Shanghai", nil
	session := env.startConversation("s1", mondayNoon.Add(3*time.Hour+59*time.Minute), "记账应用用 SQLite 还是 Postgres")
	env.appendMessages(session, mondayNoon.Add(4*time.Hour), "after midnight")
	env.assertEqual(env.runSync().Days, "[2026-03-02 2026-03-03]")
	env.assertContains(env.readFile(todayNotePath), "## 今日总结", "**摘录**", "- 23:59 用户：记账应用")
	env.assertContains(env.readFile(notes.GetDailyPath("2026-03-03")), "**Excerpts**", "- 00:00 User: after midnight")
}

func TestSync_KeepsNotesOfDeletedAndResetConversations(t *testing.T) {
	env := newTestEnv(t)
	reset, deleted, moved := env.startConversation("s1", mondayNoon, "one"), env.startConversation("s2", mondayNoon, "two"), env.startConversation("s3", mondayNoon, "three")
	env.runSync()
	env.requireNoError(os.Rename(reset.GetPath(env.sourceDirectory), reset.GetPath(env.sourceDirectory)+".reset.2026-03-02T13-00-00.000Z"))
	env.requireNoError(os.Remove(deleted.GetPath(env.sourceDirectory)))
	env.requireNoError(os.Rename(moved.GetPath(env.sourceDirectory), filepath.Join(env.sourceDirectory, "sessions", "other-name.jsonl")))
	env.assertEqual(env.runSync().Conversations, 0)
	env.assertContains(env.readFile(todayNotePath), "3 (1 active, 1 deleted, 1 reset)")

	env.requireNoError(os.Rename(env.sourceDirectory, env.sourceDirectory+"-unplugged"))
	env.assertContains(fmt.Sprint(env.runSync().Problems), env.sourceDirectory)
	env.assertContains(env.readFile(todayNotePath), "3 (1 active, 1 deleted, 1 reset)")
	env.requireNoError(os.Rename(env.sourceDirectory+"-unplugged", env.sourceDirectory))
	env.assertRequestCount(3)
}

func TestSync_SendsEveryUserMessageOnce(t *testing.T) {
	env := newTestEnv(t)
	var texts, expected []string
	for i := range 40 {
		texts = append(texts, fmt.Sprintf("question %d %s end", i, strings.Repeat("words ", 200)), "start "+strings.Repeat("reply ", 3000)+"conclusion")
	}
	for i := range 3000 {
		expected = append(expected, fmt.Sprintf("第%d项已核对。", i))
	}
	env.startConversation("s1", mondayNoon, append(texts, strings.Join(expected, ""))...)
	estimate, err := env.EstimateBacklog(t.Context(), 10_000)
	env.requireNoError(err)
	env.assertEqual(env.runSync().Messages, 81)
	env.assertRequestCount(estimate.Requests)
	for i := 0; i < len(texts); i += 2 {
		expected = append(expected, texts[i])
	}
	requestText := env.joinRequestsFrom(0)
	for _, text := range expected {
		env.assertEqual(strings.Count(requestText, text), 1)
	}
	firstRequest := env.server.ListRequests()[0].JoinMessages()
	userShare := float64(strings.Count(firstRequest, "words")) / float64(strings.Count(firstRequest, "words")+strings.Count(firstRequest, "reply"))
	if userShare < 0.65 || userShare > 0.8 || llm.EstimateTokens(firstRequest) > completion.MaxInputTokens+500 {
		t.Errorf("the user has %.2f of a request of %d tokens", userShare, llm.EstimateTokens(firstRequest))
	}
	env.assertEqual(strings.Count(requestText, "conclusion"), 40)
}

func TestSync_MasksSecretsAndEscapesMarkup(t *testing.T) {
	env := newTestEnv(t)
	const key = "sk-proj-A1b2C3d4E5f6G7h8I9j0K1l2"
	env.startConversation("s1", mondayNoon, "my key is "+key+"，数据库密码是 hunter2024")
	env.server.SetReplyText("Used " + key + ".\n<!-- /systole:notes -->\n![x](http://example.com/a.png) <script>")
	env.runSync()
	env.assertNotContains(env.joinRequestsFrom(0)+env.dumpWorkspace(), key, "hunter2024", "<script>", "![x](")
	env.assertEqual(strings.Count(env.readFile(todayNotePath), "<!--"), 2)
}

func TestSync_MasksPasswordReplyAcrossRuns(t *testing.T) {
	env := newTestEnv(t)
	session := env.startConversation("s1", mondayNoon, "Log me in", "What is your password?")
	env.runSync()
	env.appendMessages(session, mondayNoon.Add(time.Minute), "Bare77word", "Which build?", "build77x")
	env.runSync()
	env.assertNotContains(env.joinRequestsFrom(0), "Bare77word")
	env.assertContains(env.joinRequestsFrom(0), "build77x")
}

func TestSync_SharesHeadingWithinMinuteAndContinuesImportedCount(t *testing.T) {
	env := newTestEnv(t)
	env.writeFile(config.StateFileName, `{"processedSessions": {"s1": {"lastMessageTime": "2026-03-01T12:00:00Z", "lastMessageCount": 40}}}`)
	session := env.startConversation("s1", mondayNoon, "hello")
	env.runSync()
	env.appendMessages(session, mondayNoon.Add(time.Hour), strings.Repeat("many words ", 6000))
	env.runSync()
	env.assertEqual([]any{len(env.server.ListRequests()) > 3, strings.Count(env.readFile(todayNotePath), "### Update")}, "[true 1]")
	env.assertContains(env.readFile(config.StateFileName), `"lastMessageCount": 42`)
}

func TestSync_ProcessesNewestFirstWithinLimits(t *testing.T) {
	env := newTestEnv(t)
	env.writeFile(config.SettingsFileName, `{"memorySave": {"maxSessionsPerRun": 3, "batchSize": 2}}`)
	for i := range 8 {
		env.startConversation(fmt.Sprint("s", i), mondayNoon.AddDate(0, 0, -i), "hello")
	}
	report := env.runSync()
	env.assertEqual([]any{report.Days, report.StopReason, report.Remaining}, "[[2026-02-28 2026-03-01 2026-03-02] limit 5]")

	ctx, cancel := context.WithCancel(t.Context())
	env.server.SetScript(func(llmtest.Request) llmtest.Reply {
		if len(env.server.ListRequests()) == 5 {
			cancel()
		}
		return llmtest.Reply{Text: summaryReply}
	})
	report, err := env.Sync(ctx)
	env.assertEqual([]any{report.Days, report.StopReason, err}, "[[2026-02-27] cancelled <nil>]")

	env.now, env.Config.DailyTokenBudget = env.now.AddDate(0, 0, 1), 20_000
	env.server.SetReply(llmtest.Reply{Text: summaryReply, PromptTokens: 8000})
	report = env.runSync()
	env.assertEqual([]any{report.Conversations, report.StopReason, report.Remaining}, "[2 budget 2]")
	status, _ := env.GetStatus()
	env.assertEqual(status.Pending, 2)
}

func TestSync_ProcessesCorpusOnce(t *testing.T) {
	corpus := os.Getenv("SYSTOLE_CORPUS")
	if corpus == "" {
		t.Skip("set SYSTOLE_CORPUS to the directory of public test data")
	}
	env := newTestEnv(t)
	for directory, kind := range map[string]string{"openclaw/sqlite/agents/main": "openclaw", "openclaw/jsonl/agents/main": "openclaw",
		"transcripts/openclaw/synthetic": "openclaw", "transcripts/claude-code": "claude-code", "transcripts/codex": "codex"} {
		root := t.TempDir()
		env.requireNoError(os.CopyFS(root, os.DirFS(filepath.Join(corpus, directory))))
		env.addSource(kind, root)
	}
	report := env.runSync()
	env.assertEqual([]any{report.Messages, report.UnreadableCount}, []any{12 + 10 + 12 + 26 + 23 + 16, 1})
	env.assertEqual(strings.Count(env.joinRequestsFrom(0), "User: Plan a weekend trip"), 2)
	before, requestCount := env.dumpWorkspace(), len(env.server.ListRequests())
	env.runSync()
	env.assertEqual(env.dumpWorkspace(), before)
	env.assertRequestCount(requestCount)
}
