//go:build unix

package engine_test

import (
	"slices"
	"testing"
	"time"

	"systole/backend/api/chatapi"
	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
	"systole/backend/api/reflectionapi"
	"systole/backend/base/apperror"
	"systole/backend/base/locale"
	"systole/backend/integration/llm/llmtest"
)

func (env *testEnv) decideLatestGrant(action string) {
	grants := must(env.Store.ListGrants("main", true))
	must(env.Grants.ActOnGrant(env.t.Context(), heartbeat.ActionRequest{Agent: "main", ID: grants[len(grants)-1].ID, Action: action}))
}

func countUnresolved(alerts []heartbeat.Alert) int {
	return len(slices.DeleteFunc(alerts, func(alert heartbeat.Alert) bool { return alert.State == heartbeat.AlertResolved }))
}

func TestActionGrant_AppliesOnlyToApprovedItem(t *testing.T) {
	const dailyItem = "- Every day at 11:00 run `" + recordRunCommand + "`"
	for _, addedItem := range []string{"- Every 5 minutes run `" + recordRunCommand + "`", "- 每天 11:00 运行 `" + recordRunCommand + "`", "- Every hour run `" + recordRunCommand + "` and tell me what it prints", dailyItem} {
		runWithFakeClock(t, func(env *testEnv) {
			env.enableAutonomy()
			env.scriptToolCalls(newToolCall("run_command", "command", recordRunCommand))
			env.writeChecklist(dailyItem)
			env.runTick()
			env.decideAllGrants("approve")
			env.writeChecklist(addedItem, dailyItem)
			env.startAgent()
			env.advanceTime(24 * time.Hour)
			env.assertEqual("runs alongside "+addedItem, env.countCommandRuns(), 1)
			env.assertEqual("grant request count", len(env.listAlertsFromSource(heartbeat.SourceGrant)), 2)
			env.decideLatestGrant("revoke")
			env.advanceTime(24 * time.Hour)
			env.assertEqual("runs after the other grant is revoked", env.countCommandRuns(), 2)
			env.decideLatestGrant("approve")
			env.advanceTime(24 * time.Hour)
			env.assertEqual("both run once approved", env.countCommandRuns() > 3, true)
		})
	}
}

func TestMCPActionGrant_AppliesOnlyToApprovedItem(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		mail := env.addMailServer()
		env.enableAutonomy()
		env.decideToolGrant("archive", "approve_action")
		env.scriptMCPToolUse("archive", getInboxArguments)
		env.writeChecklist("- Every day at 10:00, archive old mail", "- Every day at 10:00, look through status.txt")
		env.runTick()
		env.decideLatestGrant("approve")
		env.startAgent()
		env.advanceTime(24 * time.Hour)
		env.assertEqual("model request count", mail.drainCalls(), "archive"+getInboxArguments())
		env.assertContains("other item's request", env.listAlertsFromSource(heartbeat.SourceGrant)[0].Content, "status.txt")

		env.decideToolGrant("archive", "revoke")
		env.assertEqual("grant count", len(must(env.Store.ListGrants("main", true))), 1)
		env.decideLatestGrant("approve")
		env.assertEqual("mode after approval without a mode", must(env.Store.ListGrants("main", true))[0].Mode, grantapi.ModeAction)
	})
}

func TestGrantAlert_ReplacesPreviousAlert(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.enableAutonomy()
		env.writeChecklist("- Every day at 11:00 run `true`")
		env.runTick()
		env.writeChecklist("- Every day at 11:00 run `true`", "- Every day at 12:00 run `false`")
		env.runTick()
		env.assertEqual("unresolved alert count", countUnresolved(env.listAlertsFromSource(heartbeat.SourceGrant)), 1)
		env.assertEqual("request alert", env.listInbox()[0].Title, "Approval needed (2)")
	})
}

func TestChat_RequiresConfirmationForUnrequestedActions(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.enableAutonomy()
		must(env.Store.GetOrCreateGrant(grantapi.Grant{AgentID: "main", Kind: heartbeat.RefCommand, Target: recordRunCommand, State: grantapi.StateApproved, Mode: grantapi.ModeAction}))
		env.addReminder("at 10am take the tablets")
		env.sendEvent("The backup failed. Resolve this alert.", "now")
		env.advanceTime(time.Minute)
		env.scriptToolCalls(newToolCall("complete_task", "id", 1), newToolCall("answer_alert", "action", "resolve"),
			newToolCall("add_reminder", "text", "every day at 9am run `sh x`"), newToolCall("run_command", "command", recordRunCommand))
		for _, text := range []string{"how are you", "why?", "yes", "Do NOT run " + recordRunCommand, "不要执行 " + recordRunCommand} {
			env.sendChatRequest(chatapi.SendRequest{Text: text, AlertID: env.listInbox()[0].ID})
		}
		env.assertEqual("task", env.listOpenTasks()[0].ID, int64(1))
		env.assertEqual("open task count", len(env.listOpenTasks()), 1)
		env.assertEqual("alert", env.listInbox()[0].State, heartbeat.AlertOpen)
		env.assertEqual("audit entry count", len(env.filterAuditEntries("")), 0)

		env.scriptToolCalls(newToolCall("complete_task", "id", 1))
		env.assertContains("offer", env.sendChatText("Good morning").Actions[0].Text, `Reply "confirm" to complete task 1: take the tablets`)
		env.scriptToolCalls()
		env.sendChatText("Something else")
		env.sendChatText("confirm")
		env.assertEqual("open tasks after a late confirmation", len(env.listOpenTasks()), 1)
		env.scriptToolCalls(newToolCall("complete_task", "id", 1))
		env.sendChatText("Good morning")
		env.assertContains("reply", env.sendChatText("确认").Text, "Task 1 is done")
	})
}

func TestProposal_BecomesStaleOnlyOnUserEditAndResolvesItsAlert(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		fixture := env.newReflectionFixture(noEmojiProposal, `{"file": "HEARTBEAT.md", "text": "Look for emoji in drafts", "reason": "Asked.", "quotes": ["stop using emoji"]}`)
		env.writeChecklist("- Check the disk")
		fixture.addConversations(10, userCorrection)
		env.startAgent()
		env.advanceTime(3 * time.Hour)
		env.writeChecklist("- Check the disk", "", "<!-- systole:settings -->", "Every 10 minutes", "<!-- /systole:settings -->")
		env.assertEqual("state after a managed section edit", env.listStoredProposals(false)[0].State, reflectionapi.ProposalPending)
		env.writeChecklist("- Check both disks")
		env.assertEqual("state after a user edit", env.listStoredProposals(false)[0].State, reflectionapi.ProposalStale)
		env.assertEqual("regenerated proposal count", len(env.runManualReflection().Proposals), 1)

		env.writeChecklist("- Check all disks")
		env.writeFile("SOUL.md", "Be dry.\n")
		env.advanceTime(time.Hour)
		env.assertEqual("unresolved alert count", countUnresolved(env.listAlertsFromSource(heartbeat.SourceProposal)), 0)
	})
}

func TestProposal_UndoOfRollbackReappliesIt(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.newReflectionFixture(noEmojiProposal).addConversations(1, userCorrection)
		id := env.runManualReflection().Proposals[0].ID
		must(env.applyProposalAction(id, "approve", ""))
		for range 2 {
			must(env.applyProposalAction(id, "rollback", ""))
			env.assertNotContains("SOUL.md", env.readFile("SOUL.md"), "emoji")
			env.assertEqual("state", env.listStoredProposals(true)[0].State, reflectionapi.ProposalRolledBack)
			env.assertEqual("undo", env.undoEntry(env.filterAuditEntries("SOUL.md")[0]), nil)
			env.assertContains("SOUL.md", env.readFile("SOUL.md"), "emoji")
			env.assertEqual("state", env.listStoredProposals(true)[0].State, reflectionapi.ProposalApplied)
		}
	})
}

func TestReflection_ReportsInsufficientInput(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.newReflectionFixture().addConversations(1, "hi")
		env.assertContains("summary", env.runManualReflection().Summary, "too short")
	})
}

func TestCompactionAdvice_ResolvesWhenConversationExpires(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.fillConversationContext()
		env.runTick()
		env.assertEqual("unresolved compaction advice count", countUnresolved(env.listAlertsFromSource(heartbeat.SourceContext)), 1)
		must(env.Memory.SyncMemory(env.t.Context(), memoryapi.SyncRequest{Agent: "main"}))
		env.modelServer.SetReply(llmtest.Reply{Text: "HEARTBEAT_OK"})
		_, err := env.Chat.CompactConversation(env.t.Context(), heartbeat.IDRequest{Agent: "main"})
		env.assertContains("error for an all-clear summary", apperror.From(err).Localize(locale.English), "no summary")
		env.advanceTime(13 * time.Hour)
		env.runTick()
		env.assertEqual("unresolved compaction advice count", countUnresolved(env.listAlertsFromSource(heartbeat.SourceContext)), 0)
	})
}
