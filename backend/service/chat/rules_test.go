package chat

import "testing"

func TestIsSyncRequest_MatchesOnlyTheCommand(t *testing.T) {
	for expected, texts := range map[bool][]string{
		true: {"执行 heartbeat-memory", "执行heartbeat-memory。", "请执行一下 Heartbeat-Memory", "执行　ｈｅａｒｔｂｅａｔ－ｍｅｍｏｒｙ！", "run heartbeat-memory",
			"Please run `heartbeat-memory` now.", "Run the heartbeat memory skill", "sync my memory", "同步记忆"},
		false: {"don't run heartbeat-memory", "what does run heartbeat-memory do?", "不要执行 heartbeat-memory", "remind me at 5pm to run heartbeat-memory", ""},
	} {
		for _, text := range texts {
			if IsSyncRequest(text) != expected {
				t.Errorf("%q: expected %v", text, expected)
			}
		}
	}
}

func TestDetectReminderRequest_ClassifiesMessages(t *testing.T) {
	for expected, texts := range map[[2]bool][]string{
		{true, true}: {"remind me at 5pm to call Ann", "Can you remind me tomorrow to pay the rent?", "In 20 minutes, remind me to check the oven", "set a reminder for Friday 9am: report",
			"明天上午11点提醒我交报告", "每周五下午5点提醒我写周报。", "提醒我明天问他几点开会", "Remind me tomorrow to ask what she wants"},
		{true, false}: {"don't forget the exam is on Friday", "Remind me at 5pm to call Ann. What is on my list?", "记得明天9点开会", "remind me at 5pm to call Dr. Lee"},
		{false, false}: {"don't remind me at 5pm", "Why did you remind me at 9?", "remind me what we decided on Friday", "不要在明天9点提醒我", "你为什么9点提醒我", "别提醒我明天开会了",
			"remind me if the build fails tomorrow", `translate "remind me at 5pm"`, "the meeting is at 5pm", "提醒我周五我们决定了什么", "cancel the reminder for tomorrow"},
	} {
		for _, text := range texts {
			if isReminder, isUnambiguous := detectReminderRequest(text); [2]bool{isReminder, isUnambiguous} != expected {
				t.Errorf("%q: actual %v, %v", text, isReminder, isUnambiguous)
			}
		}
	}
}
