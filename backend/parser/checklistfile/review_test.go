package checklistfile

import "testing"

func TestParse_MarksUncertainJobs(t *testing.T) {
	for _, testCase := range []struct {
		text, schedule, window string
		reason                 ReviewReason
	}{
		{"- Pick up the kids at 3:15 on weekdays", "weekdays 15:15", "", ReviewAmbiguousTime},
		{"## 2027-02-03\n- 3:15 dentist", "once 2027-02-03 15:15", "", ReviewAmbiguousTime},
		{"- Daily at 3:00 check backup.log", "daily 03:00", "", ReviewAmbiguousTime},
		{"## Evening\n- 8:30 check the doors", "daily 08:30", "", ReviewAmbiguousTime},
		{"- Remind me daily to stretch", "every 1d", "", ReviewAmbiguousTime},
		{"- Daily at 03:15 remind me to turn the eggs", "daily 03:15", "", ""},
		{"- Daily at 3:15am remind me to turn the eggs", "daily 03:15", "", ""},
		{"- 每天凌晨3:15检查备份", "daily 03:15", "", ""},
		{"- 每天下班前提醒我写日报", "daily 17:30", "", ReviewUnparsedTime},
		{"- Every day after lunch, check the mail", "daily 13:00", "", ReviewUnparsedTime},
		{"- Remind me after lunch to take my vitamins", "each beat", "", ReviewUnparsedTime},
		{"## Morning briefing\n- Send me the weather", "each beat", "", ReviewUnparsedTime},
		{"- Check the roof once in a while", "each beat", "", ReviewUnparsedTime},
		{"- Send the figures before 17:00", "each beat", "", ReviewUnparsedTime},
		{"## Hourly\n- Check the mail\n  - Schedule: fortnitely", "every 1h", "", ReviewUnparsedTime},
		{"- Check the mail\n  - Include the archive every Friday", "each beat", "", ReviewUnparsedTime},
		{"- Every 2 hours check the mail outside work hours", "every 2h", "", ReviewUnparsedTime},
		{"- Every 2 hours during work hours, check the mail", "every 2h", "09:00-18:00", ReviewAssumedWindow},
		{"- 工作时间每2小时检查邮件", "every 2h", "09:00-18:00", ReviewAssumedWindow},
		{"## Pump\nInterval: 30m\nTime: 06:00-22:00\nCheck the pressure", "every 30m", "06:00-22:00", ""},
		{"## 每小时\n### 水泵\n时段：22:00-06:00\n检查水压", "every 1h", "22:00-06:00", ""},
		{"## Market (09:30-15:00)\n- Check the index", "each beat", "09:30-15:00", ReviewAmbiguousTime},
		{"## Pump\nTime: 06:00-22:00\nSend me the pressure", "daily 06:00", "", ReviewAmbiguousTime},
		{"- Tell me if anyone logged in between 01:00 and 05:00", "each beat", "", ""},
		{"- Tell me if the export did not finish by 5pm", "each beat", "", ""},
		{"- Every morning, brief me", "daily 09:00", "", ""},
		{"- Weekly on Mondays check the budget at 4:30", "weekly mon 04:30", "", ReviewAmbiguousTime},
		{"- Every Monday and also on the last day of the month, total the receipts", "weekly mon", "", ReviewUnparsedTime},
		{"## Weekly review (Sundays 10 AM)\n- What sold?", "weekly sun 10:00", "", ""},
		{"## NAS\n- Cadence: hourly\n- Active window: 07:00-22:00\n- Check the disks", "every 1h", "07:00-22:00", ""},
		{"- Run `./a.sh`. Stop here when healthy. Run `./restart.sh`", "each beat", "", ReviewUnclearAction},
		{"- Blue sofa", "each beat", "", ReviewUnclearJob},
	} {
		item := parseSingleItem(t, testCase.text)
		window := ""
		if item.ActiveWindow != nil {
			window = item.ActiveWindow.String()
		}
		if item.Schedule.String() != testCase.schedule || window != testCase.window || item.ReviewReason != testCase.reason {
			t.Errorf("%q: schedule %q, window %q, reason %q (%q)", testCase.text, item.Schedule, window, item.ReviewReason, item.UnparsedSchedule)
		}
	}
}

func TestParse_ExposesActiveHours(t *testing.T) {
	checklist := Parse("Active hours: 06:00-24:00", referenceTime)
	if checklist.ActiveHours == nil || checklist.ActiveHours.String() != "06:00-00:00" || formatQuietHours(checklist) != "00:00-06:00" {
		t.Errorf("active hours %v, quiet hours %v", checklist.ActiveHours, checklist.QuietHours)
	}
	if checklist := Parse("Quiet hours: 23:00-07:00", referenceTime); checklist.ActiveHours != nil {
		t.Errorf("active hours %v, expected none", checklist.ActiveHours)
	}
}
