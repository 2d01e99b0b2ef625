package checklistfile

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func parseSingleItem(t *testing.T, text string) Item {
	t.Helper()
	checklist := Parse(text, referenceTime)
	if len(checklist.Items) != 1 {
		t.Fatalf("%q gave %d items: %s", text, len(checklist.Items), formatChecklist(checklist))
	}
	return checklist.Items[0]
}

func TestGetTemplate_HasNoJobs(t *testing.T) {
	for _, zh := range []bool{false, true} {
		if checklist := Parse(GetTemplate(zh), referenceTime); len(checklist.Items)+len(checklist.Guidance) > 0 || checklist.QuietHours != nil {
			t.Errorf("zh=%v: %s", zh, formatChecklist(checklist))
		}
	}
}

func TestGetTemplate_ExamplesParseWhenUncommented(t *testing.T) {
	for _, zh := range []bool{false, true} {
		_, examples, _ := strings.Cut(strings.TrimSuffix(GetTemplate(zh), "-->\n"), "\n\n- ")
		checklist := Parse("- "+examples, referenceTime)
		probes := slices.DeleteFunc(slices.Clone(checklist.Items), func(item Item) bool { return item.Probe == nil || item.Probe.ParseError != "" })
		if len(checklist.Items) != 7 || len(probes) != 3 || formatQuietHours(checklist) != "23:00-07:00" || checklist.Items[2].Kind != KindReminder {
			t.Errorf("zh=%v: %s", zh, formatChecklist(checklist))
		}
	}
}

func TestParse_ExtractsReferences(t *testing.T) {
	for _, testCase := range []struct{ text, files, commands, urls string }{
		{"- Read inbox.md and logs/app.log.", "inbox.md,logs/app.log", "", ""},
		{"- Look through `inbox/` and drafts/ for news", "inbox/,drafts/", "", ""},
		{"- Check **TODO.md**, `my notes.txt` and ~/work/plan.md", "TODO.md,my notes.txt,~/work/plan.md", "", ""},
		{"- Check CI/CD and/or example.com, e.g. Node.js v1.2, w/ bob@x.org 24/7", "", "", ""},
		{"- 检查logs/app.log里有没有报错", "logs/app.log", "", ""},
		{"- 看看 订单/待发货.md 和 书单.md", "订单/待发货.md,书单.md", "", ""},
		{"- 看看inbox/里有没有新文件", "inbox/", "", ""},
		{"- Run `git status --short`; see `lastCheck` in `state.json`", "state.json", "git status --short", ""},
		{"- Run `tools/check.py`, but never run `rm -rf build`", "", "tools/check.py", ""},
		{"- 执行 `mytool`，看看输出", "", "mytool", ""},
		{"- See whether `curl -s https://a.example/x` looks right", "", "curl -s https://a.example/x", ""},
		{"- Read [the page](https://a.example/a_(b)?c=1), then https://b.example/notes.md.", "", "", "https://a.example/a_(b)?c=1,https://b.example/notes.md"},
		{"- 看看https://a.example/news有没有更新，还有 `https://b.example/维基`", "", "", "https://a.example/news,https://b.example/维基"},
		{"## Repo\n```sh\n# why\ncd app\nmake test\n```", "", "cd app\nmake test", ""},
		{"## Repo\n```console\n$ make test\nok\n```", "", "make test", ""},
		{"## Repo\nCommand: make lint", "", "make lint", ""},
		{"- Is it up?\n  ```\n  docker ps\n  ```", "", "docker ps", ""},
	} {
		item := parseSingleItem(t, testCase.text)
		actual := [3]string{strings.Join(item.Files, ","), strings.Join(item.Commands, ","), strings.Join(item.URLs, ",")}
		if expected := [3]string{testCase.files, testCase.commands, testCase.urls}; actual != expected {
			t.Errorf("%q names %q, expected %q", testCase.text, actual, expected)
		}
	}
}

func TestParse_DetectsClockDependence(t *testing.T) {
	for text, expected := range map[string]bool{
		"Any meeting within two hours?":             true,
		"Flag jobs stuck for over a day":            true,
		"Anything overdue in TODO.md?":              true,
		"Is anything in plan.md set for today?":     true,
		"Warn me if the report is not in by 5pm":    true,
		"看看有没有快到期的证书":                               true,
		"有没有超过三天没回的邮件":                              true,
		"Tell me if logs/app.log has new errors":    false,
		"Every 4 hours, look through inbox/":        false,
		"Check `today.md` for unanswered questions": false,
		"Tell me if the build failed due to tests":  false,
		"每 2 小时看看订单有没有新行":                           false,
	} {
		if actual := parseSingleItem(t, "- "+text).ClockDependent; actual != expected {
			t.Errorf("%q: actual %v", text, actual)
		}
	}
}

func TestParse_SetsKindAndTitle(t *testing.T) {
	for _, testCase := range []struct {
		text  string
		kind  Kind
		title string
	}{
		{"Weekdays at 17:30, remind me to check the oven", KindReminder, "check the oven"},
		{"Remind me to stretch every 2 hours", KindReminder, "stretch"},
		{"daily 09:00 remind me to stand up", KindReminder, "stand up"},
		{"每天 21:00 提醒我吃药", KindReminder, "吃药"},
		{"Daily at 8:00, remind me to take an umbrella if it will rain", KindCheck, "remind me to take an umbrella if it will rain"},
		{"每天 8:00 提醒我今天的日程", KindReport, "提醒我今天的日程"},
		{"Remind me about unpaid bills", KindCheck, "Remind me about unpaid bills"},
		{"daily 09:00 Summarise TODO.md", KindReport, "Summarise TODO.md"},
		{"Daily at 9:00 tell me if the backup failed", KindCheck, "tell me if the backup failed"},
		{"Daily at 9:00 check the backup log", KindCheck, "check the backup log"},
		{"Daily at 23:00 archive old notes", KindMaintenance, "archive old notes"},
		{"Backup status: did it work?", KindCheck, "Backup status: did it work?"},
		{"Sync errors in sync.log", KindCheck, "Sync errors in sync.log"},
		{"**Mail** (hourly): anything new?", KindCheck, "Mail: anything new?"},
	} {
		if item := parseSingleItem(t, "- "+testCase.text); item.Kind != testCase.kind || item.Title != testCase.title {
			t.Errorf("%q is the %s %q, expected the %s %q", testCase.text, item.Kind, item.Title, testCase.kind, testCase.title)
		}
	}
}

func TestParse_SetsUrgency(t *testing.T) {
	for text, expected := range map[string]string{
		"- [high] Check the queue":               "high",
		"## Low priority\n- Check the blog":      "low",
		"- Check the queue\n  - Priority: high":  "high",
		"- 【紧急】检查支付":                             "high",
		"- Check for urgent mail and high bills": "",
	} {
		if actual := parseSingleItem(t, text).Urgency; actual != expected {
			t.Errorf("%q: actual %q, expected %q", text, actual, expected)
		}
	}
}

func TestParse_ExtractsProbes(t *testing.T) {
	const site = "https://x.example/health"
	for text, expected := range map[string]Probe{
		"probe: url " + site:                               {Kind: ProbeURL, Target: site},
		"The API is up: probe: url " + site + " 204":       {Kind: ProbeURL, Target: site, ExpectedStatus: 204},
		"Site (`probe: url " + site + " [204]`)":           {Kind: ProbeURL, Target: site, ExpectedStatus: 204},
		"Tests pass\n  - probe: run `make -C a**b`":        {Kind: ProbeCommand, Target: "make -C a**b"},
		"Tests pass\n  probe: run echo daily 09:00":        {Kind: ProbeCommand, Target: "echo daily 09:00"},
		"备份 探测：age 备份/my db 2.sql 26h":                     {Kind: ProbeAge, Target: "备份/my db 2.sql", MaxAge: 26 * time.Hour},
		"probe: age a.tar 2 days":                          {Kind: ProbeAge, Target: "a.tar", MaxAge: 48 * time.Hour},
		"probe: age a.tar 1h30m":                           {Kind: ProbeAge, Target: "a.tar", MaxAge: 90 * time.Minute},
		"Probe: disk / 10％":                                {Kind: ProbeDisk, Target: "/", MinFreePercent: 10},
		`probe: disk D:\ 5GB`:                              {Kind: ProbeDisk, Target: `D:\`, MinFreeBytes: 5e9},
		"Check " + site + " returns 200":                   {Kind: ProbeURL, Target: site, ExpectedStatus: 200},
		"Every hour, tell me if " + site + " is down.":     {Kind: ProbeURL, Target: site},
		"确认 " + site + " 返回 200":                           {Kind: ProbeURL, Target: site, ExpectedStatus: 200},
		"Make sure `mytool` exits 0":                       {Kind: ProbeCommand, Target: "mytool"},
		"`make test` 失败时告诉我":                               {Kind: ProbeCommand, Target: "make test"},
		"Alert if backup.tar is older than 26 hours":       {Kind: ProbeAge, Target: "backup.tar", MaxAge: 26 * time.Hour},
		"如果 `db.sql` 超过两天没更新就提醒我":                          {Kind: ProbeAge, Target: "db.sql", MaxAge: 48 * time.Hour},
		"磁盘剩余空间低于 10% 时提醒":                                 {Kind: ProbeDisk, Target: "/", MinFreePercent: 10},
		"Alert if disk usage on /data is above 90%":        {Kind: ProbeDisk, Target: "/data", MinFreePercent: 10},
		"If the disk is more than 85% full, tell me":       {Kind: ProbeDisk, Target: "/", MinFreePercent: 15},
		"磁盘使用率超过 80% 时提醒我":                                 {Kind: ProbeDisk, Target: "/", MinFreePercent: 20},
		"Warn me if free space on /data drops below 2 GiB": {Kind: ProbeDisk, Target: "/data", MinFreeBytes: 2 << 30},
	} {
		if actual := parseSingleItem(t, "- "+text).Probe; actual == nil || *actual != expected {
			t.Errorf("%q: actual %+v, expected %+v", text, actual, expected)
		}
	}
}

func TestParse_MalformedProbeHasParseError(t *testing.T) {
	for text, expected := range map[string]string{
		"probe: url x.example":              "not an http",
		"probe: url https://x.example fine": "not an HTTP status",
		"probe: run":                        "no command",
		"probe: age a.tar":                  "an age",
		"probe: age a.tar 26":               "an age",
		"probe: disk / 150%":                "free space",
		"probe: disk 10%":                   "a path",
		"Router: probe: ping 10.0.0.1":      "not a kind",
		"probe:":                            "not a kind",
	} {
		if actual := parseSingleItem(t, "- "+text).Probe; actual == nil || !strings.Contains(actual.ParseError, expected) {
			t.Errorf("%q: actual %+v, expected a problem with %q", text, actual, expected)
		}
	}
}

func TestParse_LongerSentenceIsNotProbe(t *testing.T) {
	for _, text := range []string{
		"Check https://x.example returns 200 and shows the new logo",
		"Alert if https://x.example returns 200",
		"Check whether https://x.example returns 500",
		"Check https://x.example returns 200\n  - and read the banner",
		"Check https://x.example and https://y.example return 200",
		"Make sure `make test` exits 0, otherwise fix the tests",
		"Alert if anything in inbox.md is older than 2 days",
		"Tell me if inbox/ is older than 2 days",
		"磁盘剩余空间低于 10% 时清理缓存",
		"Alert if disk usage is above 110%",
		"Liveness probe: is it failing?",
	} {
		if actual := parseSingleItem(t, "- "+text).Probe; actual != nil {
			t.Errorf("%q: actual %+v", text, actual)
		}
	}
}

func TestParse_EachProbeIsOneItem(t *testing.T) {
	checklist := Parse("- Servers (hourly)\n  - probe: url https://a.example\n  - probe: disk / 5%\n", referenceTime)
	if len(checklist.Items) != 2 || checklist.Items[1].Probe == nil || checklist.Items[1].Schedule.Interval != time.Hour {
		t.Error(formatChecklist(checklist))
	}
}

func TestParse_WorkBesideProbeIsSeparateItem(t *testing.T) {
	checklist := Parse("- Website\n  - probe: url https://a.example\n  - Read logs/web.log for new errors\n", referenceTime)
	if item, found := findItem(checklist, "web.log"); !found || item.Probe != nil || len(checklist.Items) != 2 {
		t.Error(formatChecklist(checklist))
	}
}

func TestParse_SetsLineAndZone(t *testing.T) {
	item := parseSingleItem(t, "---\na: b\n---\n<!-- one\ntwo -->\nTime zone: Asia/Tokyo\n\n- Daily at 9:00 check the mail\n")
	if item.Line != 8 || item.Schedule.Zone != "Asia/Tokyo" {
		t.Errorf("line %d, zone %q", item.Line, item.Schedule.Zone)
	}
}

func TestParse_UnclosedMarkupKeepsJobs(t *testing.T) {
	for _, before := range []string{"```\n", "<!--\n", "<!-- systole:memory -->\n", "---\n", "<details>\n", "- [x] Done\n", "        "} {
		if _, found := findItem(Parse(before+"Check the boiler\n---\n", referenceTime), "boiler"); !found {
			t.Errorf("lost after %q", before)
		}
	}
}

func TestParse_StepsBelongToOneJob(t *testing.T) {
	for _, text := range []string{
		"## Disk space\n- Run `df -h /`\n- Alert if above 85%",
		"## 磁盘\n- 运行 `df -h`\n- 超过 85% 就告诉我",
		"- Run `./sync.sh`\n- If it prints anything, tell me",
		"## Queue\nLook at the queue:\n\n```sh\nq --list\n```\n\nTell me about anything odd.",
	} {
		if item := parseSingleItem(t, text); len(item.Commands) != 1 {
			t.Errorf("%q names %q", text, item.Commands)
		}
	}
}

func TestParse_KeepsJobsThatResembleComments(t *testing.T) {
	for _, line := range []string{
		"Check the following: mail, calendar", "Check all tasks in Jira for blockers", "温度在 5 度以下要报警", "On every heartbeat, water level of the tank",
		"Batch import finished?", "Keep the logs folder small", "只在服务器挂了才告诉我", "Important: the certificate expires soon", "Example.com is still ours",
		"No reply from Sam yet, chase him", "Status: is the site up?", "Has this page changed: https://a.example", "Paused subscriptions that still bill me",
		"Note any new errors", "Don't let the domain lapse", "没有回复的邮件", "Cron jobs that failed overnight", "Weather - off to the coast soon", "Done items older than a week: archive them",
		"Heartbeat monitor of the pump is green", "Silence from the sensor for 2 hours means trouble", "The shop is active 09:00-17:00, look for orders",
	} {
		for _, marker := range []string{"", "- "} {
			if checklist := Parse("# Heartbeat\n\n"+marker+line, referenceTime); len(checklist.Items) != 1 || checklist.QuietHours != nil {
				t.Errorf("%q: %s", marker+line, formatChecklist(checklist))
			}
		}
	}
}
