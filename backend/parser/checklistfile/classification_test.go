package checklistfile

import (
	"slices"
	"strings"
	"testing"
	"time"
)

// assertKinds checks the kind of each line and, after a " | ", its schedule.
func assertKinds(t *testing.T, kind Kind, lines ...string) {
	t.Helper()
	for _, line := range lines {
		text, schedule, _ := strings.Cut(line, " | ")
		if !strings.HasPrefix(text, "#") {
			text = "- " + text
		}
		checklist := Parse(text, referenceTime)
		if len(checklist.Items) != 1 || checklist.Items[0].Kind != kind || schedule != "" && checklist.Items[0].Schedule.String() != schedule {
			t.Errorf("%q, expected a %s: %s", line, kind, formatChecklist(checklist))
		} else if unparsed := checklist.Items[0].UnparsedSchedule; unparsed != "" {
			t.Errorf("%q: has UnparsedSchedule %q", line, unparsed)
		}
	}
}

func TestParse_ConditionalReminderIsCheck(t *testing.T) {
	assertKinds(t, KindReminder, "Daily at 8:00 remind me to take pills, even if I am travelling", "Remind me daily at 21:00 to check if the door is locked", "每天21点提醒我给人才中心打电话",
		"Fridays at 16:00 remind me to review the alert rules", "Every day at 7 remind me to stretch when I get up", "每天22点提醒我看看门有没有锁", "每天晚上9点提醒我写今天的日记",
		"Pills: remind me every day at 8am to take them if I have eaten", "Every Monday at 9 remind me to update TODO.md", "每天8点提醒我看天气预报",
		"每天18点下班时提醒我打卡", "每天中午12点提醒我如果困了就午睡", "Daily at 9 remind me to ask Bob if logs/app.log can go")
	assertKinds(t, KindCheck, "Daily at 9:00 remind me if the rent is unpaid", "每天8点如果下雨就提醒我带伞", "Daily at 9:00, if inbox.md is not empty, remind me to read it",
		"Daily at 9 remind me to pay if bills.md has an open line", "每天9点检查 bills.md，有未付的提醒我", "每天9点提醒我有没有新邮件")
	assertKinds(t, KindReport, "Daily at 8:00 remind me of today's meetings", "Daily at 8:00 remind me what is on my calendar", "每天8点提醒我今天有什么会", "Daily at 8:00 remind me about the items in TODO.md")
}

func TestParse_FailureNotificationIsCheck(t *testing.T) {
	assertKinds(t, KindCheck, "Daily at 3:00 check backup.log and notify me on failure | daily 03:00", "Daily at 3:00 check backup.log and report errors", "Daily at 3:00 check backup.log and tell me about any failures",
		"每天9点检查 backup.log，有问题通知我 | daily 09:00", "每天9点检查 backup.log，失败了告诉我", "备份每天凌晨2点运行，失败了告诉我 | each beat", "Daily at 9:00 report errors in app.log",
		"Daily at 9:00: any errors in app.log?", "每天10点看看 orders.csv，有新订单通知我", "Daily at 3:00 run `./backup.sh`; on failure, notify me | daily 03:00",
		"Daily at 8:00 check disk usage and notify me above 90%", "每天8点检查证书，快过期通知我", "Daily at 07:00 look at ups.log, tell me about power cuts", "Daily at 8:00 check orders.csv and tell me about new orders")
	assertKinds(t, KindReport, "Daily at 9:00 send me a summary of errors in app.log", "Daily at 9:00 check app.log and tell me how many errors there were", "Daily at 9:00 tell me the last line of error.log",
		"Daily at 7:00 check the weather and tell me", "每天9点检查 backup.log，没问题也告诉我", "每天9点汇总昨天的报错发给我")
}

func TestParse_OneTimeSchedules(t *testing.T) {
	assertKinds(t, KindReminder, "Remind me tomorrow at 3pm to call the dentist | once 2027-01-05 15:00", "明天下午4点提醒我交周报 | once 2027-01-05 16:00",
		"Remind me on Jan 8 to renew the domain | once 2027-01-08 09:00", "Remind me to call Li tomorrow at 10am | once 2027-01-05 10:00", "Remind me in 20 minutes to check if the oven is off | once 2027-01-04 12:20",
		"Remind me today at 9am to vote | once 2027-01-04 09:00", "Tomorrow at 3pm call the dentist | once 2027-01-05 15:00", "提醒我后天上午10点去银行 | once 2027-01-06 10:00",
		"## Daily at 21:00\n- Remind me to pack for tomorrow | daily 21:00", "At 21:00 remind me to pack for tomorrow | daily 21:00",
		"Remind me about the dentist tomorrow at 3pm | once 2027-01-05 15:00", "## Reminders\n- Dentist tomorrow at 3pm | once 2027-01-05 15:00")
	assertKinds(t, KindCheck, "Remind me if anything is due tomorrow | each beat", "如果明天下雨就提醒我带伞 | each beat", "Remind me 10 minutes before each meeting | each beat", "明天有没有会 | each beat",
		"Remind me of tomorrow's meetings | each beat", "Tomorrow at 9am check whether backup.log has errors | once 2027-01-05 09:00")
	if title := parseSingleItem(t, "- Remind me tomorrow at 3pm to call the dentist").Title; title != "call the dentist" {
		t.Errorf("the title is %q", title)
	}
}

// The engine stores a one-time job's date by ID, so a later Parse must return the same ID.
func TestParse_OneTimeJobKeepsID(t *testing.T) {
	for _, line := range []string{"Remind me in 20 minutes to stir", "Remind me today at 3pm to call", "Remind me on Jan 8 to renew", "Remind me on Jan 8, 2027 to renew", "今晚8点提醒我倒垃圾", "Remind me this Wednesday to call"} {
		first := parseSingleItem(t, "- "+line)
		for hours := 1; hours < 24*9; hours += 5 {
			later := Parse("- "+line, referenceTime.Add(time.Duration(hours)*time.Hour)).Items
			if len(later) != 1 || later[0].ID != first.ID || later[0].Kind != KindReminder || later[0].UnparsedSchedule != "" {
				t.Errorf("%q after %d hours: %+v", line, hours, later)
				break
			}
		}
	}
}

//nolint:misspell // The typos are the input.
func TestParse_ReportsUnparsedSchedule(t *testing.T) {
	for text, expected := range map[string]string{
		"- Every day at 25:00 check the mail": "25:00", "- Every wensday at 9 water the plants": "wensday", "- 每月初提醒我交房租": "每月初", "- Remind me on Feb 30 to pay": "Feb 30",
		"## Every thrusday\n- Check the mail": "thrusday", "- Check the mail\n  - Schedule: fortnitely": "fortnitely", "- 每天25点检查邮件": "25点", "- Check the mail every wensday at 9": "wensday",
		"- Every 10th commit check the changelog": "10th commit", "- Every 2nd Tusday at 9, water the plants": "tusday", "- 每天 25 点检查日志": "每天 25 点",
	} {
		if item := parseSingleItem(t, text); !strings.Contains(item.UnparsedSchedule, expected) || item.Schedule.String() != "each beat" {
			t.Errorf("%q runs %q and has UnparsedSchedule %q", text, item.Schedule, item.UnparsedSchedule)
		}
	}
	assertKinds(t, KindCheck, "Every invoice in inbox/ must have a number", "每个文件都要有标题", "Tell me if the job fails every day", "Remind me about unpaid bills", "Check that every server at 10.0.0.1 answers")
}

func TestParse_PersonalTaskNotifies(t *testing.T) {
	assertKinds(t, KindReminder, "Every Thursday at 19:00 clean the fish tank", "Every Thursday at 19:00 update my timesheet", "每周四 19:00 清理猫砂", "Call mom every Sunday at 6pm",
		"Thursdays at 19:00 run 5k", "Every Saturday water the ferns if they look dry", "每天21点给人才中心打电话", "Daily at 7:00 log my weight")
	assertKinds(t, KindReport, "Daily at 8:00 get the weather", "Daily at 21:00 read a chapter", "每天 18:00 更新看板", "Daily at 9:00 run a security audit", "每天9点去GitHub找热门项目")
	assertKinds(t, KindMaintenance, "Every Thursday at 19:00 clean up old sessions", "每周四 19:00 清理缓存", "Daily at 23:00 commit and push", "Sundays at 3:00 prune drafts/", "Daily at 23:00 tidy my notes", "Daily at 21:00 note what got finished")
	assertKinds(t, KindCheck, "Daily at 9:00 check the mail", "Daily at 9:00 run the tests", "Daily at 9:00 read inbox.md")
}

func TestParse_KeepsJobsThatResembleSkippedLines(t *testing.T) {
	assertKinds(t, KindCheck, "Tell me if any user is marked (disabled) in users.csv", "Check [paused] jobs in queue.json", "Tell me if a user is marked (disabled)", "看看 users.csv 里（已停用）的账号有没有登录",
		"## Cron jobs\n- Check cron.log for failed jobs", "## Cron jobs\n- 03:00 backup\n- Did any of them fail?", "## 日志\n- app.log 有没有报错", "## Log\n- New errors in app.log",
		"2026-12-30 invoice to ACME is unpaid, check payments.csv until it arrives | each beat", "2026-12-30 已寄出合同，对方回信了告诉我 | each beat", "Never more than 100 rows in queue.csv", "## Rules\n- Never more than 100 rows in queue.csv")
	for _, text := range []string{
		"- [paused] Check the mail", "- Check the mail (disabled)", "- Mail (disabled): check the inbox", "- Check the mail [paused] (hourly)", "- Daily at 9:00 [paused] check the mail",
		"## Handled by cron\n- Check the mail", "## Cron jobs\n- Daily at 9:00 check the mail", "## 日志\n- 08:00 app.log 正常", "- 2026-12-30 deploy finished, check passed", "- Never more than 3 messages a day",
	} {
		if checklist := Parse(text, referenceTime); len(checklist.Items) > 0 {
			t.Errorf("%q: %s", text, formatChecklist(checklist))
		}
	}
}

func TestParse_DescriptionIsNotSchedule(t *testing.T) {
	assertKinds(t, KindCheck, "Check inbox.md for mail from Bob, who writes every Friday | each beat", "Every 2 hours check inbox.md for mail from Bob, who writes every Friday | every 2h",
		"Watch for the newsletter that arrives every Monday | each beat", "看看 inbox.md 有没有老王的信，他每周五写信 | each beat", "The export is generated daily at 2am; tell me if it is missing | each beat",
		"Check the mail; once a day is enough | every 1d", "Check who logged in every day at 9:00 | daily 09:00", "Flag tickets that are overdue every day | every 1d",
		"Check payroll.csv for errors (HR updates it every Friday) | each beat", "检查 report.csv 有没有异常（财务每周五更新） | each beat", "看看老王每周五发的邮件到了没有 | each beat")
	for _, text := range []string{"Alert immediately if prod is down; weekly summary on Fridays at 17:00", "Weekly summary on Fridays at 17:00; alert immediately if prod is down", "prod 挂了立即告诉我，每周五 17:00 发周报"} {
		var actual []string
		for _, item := range Parse("- "+text, referenceTime).Items {
			actual = append(actual, string(item.Kind)+" "+item.Schedule.String())
		}
		if slices.Sort(actual); !slices.Equal(actual, []string{"check each beat", "report weekly fri 17:00"}) {
			t.Errorf("%q: %q", text, actual)
		}
	}
}

func TestParse_ExtractsEvidenceSources(t *testing.T) {
	for text, expected := range map[string]string{
		"## logs/app.log\n- Any new errors?": "logs/app.log;", "## todo.md\n- Anything urgent?": "todo.md;", "# HEARTBEAT.md\n- Anything new?": ";",
		"- Check `zpool status`": ";zpool status", "- Check `mailtool list` for new mail": ";mailtool list", "- Check `pg_isready`": ";pg_isready", "- Tell me if `mytool status` shows trouble": ";mytool status",
		"- Check `error_count` in stats.json": "stats.json;", "- Check `nginx` is running": ";", "- Check app.log for `connection refused`": "app.log;",
		"- Read app.log.1": "app.log.1;", `- Read "My Notes.md"`: "My Notes.md;", "- 看看“读书 笔记.md”": "读书 笔记.md;", `- Look in a.log for "cannot open b.json"`: "a.log,b.json;",
		"- Read $HOME/a.log and `${HOME}/b.log`": "~/a.log,~/b.log;", "- Read ~/.config/app/x.log": "~/.config/app/x.log;",
	} {
		if item := parseSingleItem(t, text); strings.Join(item.Files, ",")+";"+strings.Join(item.Commands, ",") != expected {
			t.Errorf("%q names %q and %q", text, item.Files, item.Commands)
		}
	}
	for _, file := range []string{"memory/YYYY-MM-DD.md", "logs/app-{date}.log"} {
		if item := parseSingleItem(t, "- Check today's "+file+" for open questions"); !slices.Equal(item.Files, []string{file}) || !item.DateDependent || item.ClockDependent {
			t.Errorf("%+v", item)
		}
	}
}

func TestParse_TimeIdiomsAreNotClockDependent(t *testing.T) {
	for _, text := range []string{
		"Tell me as soon as app.log has an error", "Is the 3D printer idle?", "Check today.md for questions", "Tell me if the delay is due to the network", "Any errors in app.log today?",
		"Flag queries in slow.log that took over 2 minutes", `Look for "token expired" in app.log`, "app.log 有没有连接超时", "Any birthdays this week?", "看看排班.md里周一周二有没有人", "Check the EC2 h/w notices",
	} {
		if parseSingleItem(t, "- "+text).ClockDependent {
			t.Errorf("%q", text)
		}
	}
}

func TestParse_DatedPersonalTaskIsReminder(t *testing.T) {
	assertKinds(t, KindReminder, "Don't forget to renew the domain on March 3 | once 2027-03-03 09:00", "Remember to renew the domain on March 3 | once 2027-03-03 09:00",
		"Don't forget: dentist tomorrow at 3pm | once 2027-01-05 15:00", "Call the dentist tomorrow at 3pm | once 2027-01-05 15:00",
		"别忘了明天下午3点开会 | once 2027-01-05 15:00", "记得3月3日续费域名 | once 2027-03-03 09:00", "Don't forget to take the pills at 9pm | daily 21:00")
	assertKinds(t, KindCheck, "Remember to check the mail that came today | each beat", "记得明天检查邮件 | each beat", "Call Bob tomorrow if the build fails | each beat",
		"Pay attention to invoices due tomorrow | each beat", "Remember to keep replies short today | each beat", "Buy 2 tickets | each beat", "Don't forget to read todo.md today | each beat")
}

func TestParse_DayRestrictionIsNotCadence(t *testing.T) {
	assertKinds(t, KindCheck, "Tell me if the site is down, but not on weekends | each beat", "Tell me if logs/app.log has errors (weekdays only) | each beat",
		"Check the servers except on weekends | each beat", "检查服务器状态（周末除外） | each beat", "## Every 4 hours\n- Check the queue, except on Sundays | every 4h",
		"Check the servers every day except on weekends | weekdays", "Check the backlog (Fridays only) | weekly fri", "On weekdays, check the servers | weekdays", "Check the servers at 9:00, but not on weekends | weekdays 09:00")
	assertKinds(t, KindReminder, "Remind me to stretch, except on weekends | weekdays")
}

func TestParse_TimedProhibitionIsGuidance(t *testing.T) {
	for _, line := range []string{"After 10pm, don't message me", "晚上11点以后不要发消息", "周末别发消息"} {
		if checklist := Parse("- "+line, referenceTime); len(checklist.Items) > 0 || len(checklist.Guidance) != 1 {
			t.Errorf("%q: %s", line, formatChecklist(checklist))
		}
	}
	for _, line := range []string{"Tomorrow, don't forget to send the message", "周末别忘了发消息", "周末别发消息，但要检查 a.log"} {
		parseSingleItem(t, "- "+line)
	}
}
