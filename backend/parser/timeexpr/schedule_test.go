package timeexpr

import (
	"strings"
	"testing"
)

func TestParseSchedule_ParsesOrRejectsEachForm(t *testing.T) {
	for _, row := range parseTable(`
each beat => each beat
every 6 beats => every 6 beats
30m => every 30m
"3d" => every 3d
1h30m => every 90m
2 hours => every 2h
30分钟 => every 30m
every 2h-4h => every 2h
daily => every 1d
daily 11:30, 17:30 => daily 11:30, 17:30
weekly mon,wed,fri => weekly mon,wed,fri
monthly 1 09:00 => monthly 1 09:00
once 2027-03-12 14:20 => once 2027-03-12 14:20
5:50 AM => daily 05:50
03:00 => daily 03:00
每天 => every 1d
每周一次 => every 7d
每周一运行 => weekly mon
0 16 * * 5 => weekly fri 16:00
5 22 * * * => daily 22:05
0 10 * * 7 => weekly sun 10:00
*/15 * * * * => every 15m
0 9-17/2 * * MON-FRI => weekdays every 2h 09:00-17:00
0 9 1 * 1 => unsupported
0 9 30 2 * => impossible
61 9 * * * => impossible
every 0m => impossible
daily 25:00 => impossible
daily at 9 if it rains => leftover
whenever => no_time
`) {
		if actual := formatResult(ParseSchedule(row[0], getReferenceTime())); actual != row[1] {
			t.Errorf("%s: actual %s, expected %s", row[0], actual, row[1])
		}
	}
}

// The optional third column is the text that the match must cover.
func TestFindSchedule_FindsOnlyRunTimes(t *testing.T) {
	for _, row := range parseTable(`
On each heartbeat => each beat
Every tick => each beat
每次心跳触发时 => each beat
Empty the bin every 4th heartbeat => every 4 beats => every 4th heartbeat
Inbox (every 2-4 hours) => every 2h => (every 2-4 hours)
**Mail**: anything new? (no more than once per 3h) => every 3h
once per 4h max => every 4h
Look at the gauge hourly => every 1h => hourly
Once a day: compare the lists => every 1d => Once a day
once/day => every 1d
Daily (once per session) => every 1d
Daily checks => every 1d
Monthly review => monthly 1
Nightly => daily 21:00
Nightly (23:00 JST cron) => daily 23:00 Asia/Tokyo
Every 2 days at 10:00 PM PT => every 2 days 22:00 America/Los_Angeles
every 30 minutes (±5 min) => every 30m
Every 30 minutes from 18:00 ICT onwards => daily every 30m 18:00-23:30 Asia/Bangkok
Every 4 hours & before critical operations => every 4h
Daily at 13:00 PM => daily 13:00
13:00 GMT+1 => daily 13:00 Etc/GMT-1
Every Morning at 8:00 AM => daily 08:00
Time: 08:00 => daily 08:00
at 14:00 and 20:00 host-local => daily 14:00, 20:00
09:00, 21:00: read the news => daily 09:00, 21:00
Weekdays (Monday - Friday) => weekdays
Weekends (Saturday - Sunday) => weekends
Weekdays at 8:30, open the shop => weekdays 08:30
Every workday morning => weekdays
Weekly (every Monday) => weekly mon
weekly on Sundays => weekly sun
Sundays 10 AM => weekly sun 10:00
Every Tuesday starting March 24, 2026 => weekly tue
A few times a week (Mon/Wed/Fri) => weekly mon,wed,fri
On the 1st of each month at 09:00, add up receipts => monthly 1 09:00
⏰ **Schedule**: Every Thursday 6:15 PM PT => weekly thu 18:15 America/Los_Angeles
interval: "0 9 * * *" => daily 09:00 => 0 9 * * *
2026-03-30 周一 => once 2026-03-30 09:00
常规（每２小时一轮） => every 2h => （每２小时一轮）
每 5 分钟执行一次 => every 5m
每小时整点 => every 1h
每2小时轮询 => every 2h
**频率：** 每 2 天一次 => every 2d
每天运行 2-4 次 => every 12h
每天 2 次：09:00 / 21:00 => daily 09:00, 21:00
每日两次 (9:00, 21:00) => daily 09:00, 21:00
每天 1 次：22:00 => daily 22:00
每天凌晨 => daily 03:00
每天睡前 => every 1d
23:00 时 => daily 23:00
每周检查 (每周一运行) => weekly mon
每週日20:00 => weekly sun 20:00
周五 18:00 => weekly fri 18:00
8:20 提醒我出门 => daily 08:20
每天 18:00 之后 => daily 18:00
Check if the site is up every 5 minutes => every 5m
Every 4 hours (08:00, 12:00, 16:00) => daily 08:00, 12:00, 16:00
every 6 hours at 03:00 => daily every 6h 03:00-21:00
March 16-17, 2026 at 9:00 AM PT => weekly mon,tue 09:00 America/Los_Angeles
Exit code 0 is fine; on 1 or 2, tell me => none
Alert if there were no commits on Friday => none
Check that the backup ran at 02:00 => none
Make sure the job that runs every 5 minutes is alive => none
Alert if errors exceed 5 times per hour => none
每小时超过 100 次请求就报警 => none
Sun Tzu quotes => none
Delete files older than 2 days => none
Anything in the next 24h? => none
Flag jobs stuck for >2 hours => none
Did last night's export fail? => none
Carry facts from recent daily notes into memory => none
Read memory/2026-03-12.md and daily-report.md => none
If it is after 18:00, mention dinner => none
Warn if the disk fills more than twice a day => none
Check each file in the folder => none
The certificate expires 2027-06-01 => none
23:00-08:00 stay quiet => none
最近 3 天有没有新邮件 => none
超过 90 分钟没有回复就提醒 => none
查一下明天的天气 => none
把本周笔记写进长期记忆 => none
`) {
		actual := "none"
		match, ok := FindSchedule(row[0], getReferenceTime())
		if ok {
			actual = formatResult(match.Schedule, nil)
		}
		if matchedText := row[0][match.Start:match.End]; actual != row[1] || len(row) > 2 && matchedText != row[2] {
			t.Errorf("%s: actual %s from %q, expected %v", row[0], actual, matchedText, row[1:])
		}
	}
}

func TestFindDailyWindow_FindsClockRanges(t *testing.T) {
	for _, row := range parseTable(`
Quiet hours: 23:00 - 08:00 => 23:00-08:00
From 23:00–06:30 hold everything => 23:00-06:30
Between 23:00-08:00 JST => 23:00-08:00 Asia/Tokyo
between 10pm and 7am => 22:00-07:00
Late night (11pm-7am) => 23:00-07:00
11:00 pm to 5:00 AM => 23:00-05:00
from 10pm until 6am => 22:00-06:00
active 06:00 - 24:00 => 06:00-00:00
1:00-6:00 => 01:00-06:00
23:00-8:00 => 23:00-08:00
在 09:00-22:00 之间 => 09:00-22:00
夜里（２３：３０～０７：００）不出声 => 23:30-07:00
深夜 23:00-08:00 => 23:00-08:00
晚上11点到次日早上7点 => 23:00-07:00
23点至8点 => 23:00-08:00
09:00, 21:00 => none
check 2-4 items => none
`) {
		actual := "none"
		if window, ok := FindDailyWindow(row[0]); ok {
			actual = strings.TrimSpace(window.String() + " " + window.Zone)
		}
		if actual != row[1] {
			t.Errorf("%s: actual %s, expected %s", row[0], actual, row[1])
		}
	}
}
