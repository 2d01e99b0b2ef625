package task

import (
	"strings"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/api/taskapi"
	"systole/backend/base/instant"
	"systole/backend/base/textutil"
	"systole/backend/store"
)

// ReportLateCheckIns returns a finding for each check-in of agentID whose deadline has passed, and marks
// it as late. The scopes of all other check-ins are reported as cleared.
func ReportLateCheckIns(tx *store.Store, agentID string, config heartbeat.Config, now instant.Time) (heartbeat.Report, error) {
	lang := config.Language
	checkIns, err := tx.ListCheckIns(agentID)
	report := heartbeat.NewNotConfiguredReport(lang)
	var lateNames []string
	for _, checkIn := range checkIns {
		if !checkIn.Deadline.IsReached(now) {
			report.Cleared = append(report.Cleared, BuildCheckInScope(checkIn.Name))
			continue
		}
		lateNames = append(lateNames, checkIn.Name)
		report.Merge(newLateCheckInReport(checkIn, config, now))
		if !checkIn.IsLate {
			checkIn.IsLate = true
			if err := tx.SaveCheckIn(checkIn); err != nil {
				return report, err
			}
		}
	}
	if len(lateNames) > 0 {
		nameList := textutil.Truncate(strings.Join(lateNames, ", "), 200)
		report.Check = heartbeat.Check{State: heartbeat.CheckProblem, Detail: lang.Sprintf("late: %s", "未按时签到：%s", nameList)}
	} else if len(checkIns) > 0 {
		report.Check = heartbeat.Check{State: heartbeat.CheckOK, Detail: lang.Sprintf("%d on time", "%d 项按时", len(checkIns))}
	}
	report.Name = "checkins"
	return report, err
}

func newLateCheckInReport(checkIn taskapi.CheckIn, config heartbeat.Config, now instant.Time) heartbeat.Report {
	lang, zone := config.Language, config.GetLocation()
	lastSeenText := lang.Sprintf("It has never reported.", "从未报告过。")
	if checkIn.LastSeen != 0 {
		lastSeenText = lang.Sprintf("It last reported at %s.", "上次报告于 %s。", lang.FormatTime(checkIn.LastSeen.In(zone), now.In(zone)))
	}
	period := lang.FormatDuration(time.Duration(checkIn.EveryMinutes) * time.Minute)
	title := lang.Sprintf("%s has not checked in", "%s 未按时签到", checkIn.Name)
	content := lang.Sprintf("Expected every %s. %s", "应每 %s报告一次。%s", period, lastSeenText)
	return heartbeat.NewProblemReport(heartbeat.CheckProblem, heartbeat.SourceCheckIn, BuildCheckInScope(checkIn.Name), heartbeat.UrgencyHigh, title, content)
}

// BuildCheckInScope returns the alert scope of the check-in with the given name.
func BuildCheckInScope(name string) string { return "checkin:" + name }
