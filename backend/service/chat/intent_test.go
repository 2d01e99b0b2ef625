package chat

import (
	"testing"

	"systole/backend/api/taskapi"
)

func assertIntent(t *testing.T, expected bool, predicate func(userIntent) bool, messages ...string) {
	t.Helper()
	for _, message := range messages {
		if predicate(parseIntent(message)) != expected {
			t.Errorf("%q: expected %v", message, expected)
		}
	}
}

func TestRequestsCommand_RequiresDirectInstruction(t *testing.T) {
	requestsTouchCommand := func(intent userIntent) bool { return intent.requestsCommand("touch x.txt") }
	assertIntent(t, true, requestsTouchCommand, "run touch x.txt", "touch x.txt", "Please run `touch x.txt` now.", "Could you start touch x.txt?", "执行 touch x.txt", "帮我运行一下：touch x.txt 吧")
	assertIntent(t, false, requestsTouchCommand, "Do NOT run touch x.txt", "Don’t, whatever happens, run touch x.txt", "不要运行 touch x.txt", "别执行 touch x.txt", "what does touch x.txt do?",
		"Should I run touch x.txt?", "The page says to run touch x.txt", "run touch x.txt if it is safe", "run touch x.txt.bak", "run touch x.txt -c", "运行 touch x.txt 是不行的", "hello")
}

func TestRequestsCompletion_RequiresStatementAboutTask(t *testing.T) {
	newCompletionPredicate := func(title string, isOnlyOpenTask bool) func(userIntent) bool {
		return func(intent userIntent) bool {
			return intent.requestsCompletion(taskapi.Task{ID: 7, Title: title}, isOnlyOpenTask)
		}
	}
	assertIntent(t, true, newCompletionPredicate("call Ann", false), "I called Ann", "Mark the Ann one as done", "task 7 is done", "Can you cancel the call?", "complete all my tasks")
	assertIntent(t, true, newCompletionPredicate("交报告", false), "报告已经交了", "交报告完成了", "把任务7标记为完成")
	assertIntent(t, true, newCompletionPredicate("call Ann", true), "done", "Mark it done, thanks", "搞定了")
	assertIntent(t, false, newCompletionPredicate("call Ann", false), "done", "the dentist is done")
	assertIntent(t, false, newCompletionPredicate("call Ann", true), "how are you", "I'm done with lunch", "I haven't called Ann", "Is the call done?", "I will finish the call", "> call Ann: done\nSummarise")
	assertIntent(t, false, newCompletionPredicate("交报告", true), "你好", "报告还没完成", "报告完成了吗", "我到家了")
}

func TestRequestsReminder_RequiresTitleFromUserText(t *testing.T) {
	newReminderPredicate := func(title, previousMessage string) func(userIntent) bool {
		return func(intent userIntent) bool { return intent.requestsReminder(title, previousMessage) }
	}
	assertIntent(t, true, newReminderPredicate("water the plants", ""), "Plants at ten, please", "Can you remind me to water the plants tomorrow?", "Don't let me forget the plants")
	assertIntent(t, true, newReminderPredicate("给妈妈打电话", ""), "明天九点给妈妈打电话", "别忘了提醒我给妈妈打个电话")
	assertIntent(t, true, newReminderPredicate("call Ann", "I must call Ann"), "5pm")
	assertIntent(t, false, newReminderPredicate("water the plants", ""), "Summarise plants.md", "Remind me to call Ann at 5pm", "Don't remind me about the plants", "What did I water at 5pm?")
	assertIntent(t, false, newReminderPredicate("water the plants `sh x`", ""), "Remind me to water the plants daily")
}

func TestRequestsAlertAction_RequiresMatchingStatement(t *testing.T) {
	newAlertPredicate := func(action string) func(userIntent) bool {
		return func(intent userIntent) bool { return intent.requestsAlertAction(action) }
	}
	assertIntent(t, true, newAlertPredicate("ack"), "I know, leave it", "好的，我知道了")
	assertIntent(t, true, newAlertPredicate("resolve"), "I fixed that this morning", "这个已经解决了")
	assertIntent(t, true, newAlertPredicate("snooze"), "ask me again in an hour", "明天再说")
	assertIntent(t, false, newAlertPredicate("resolve"), "I know", "It is not fixed", "解决了吗")
	for _, action := range []string{"ack", "snooze", "resolve"} {
		assertIntent(t, false, newAlertPredicate(action), "why?", "为什么", "Explain this")
	}
}
