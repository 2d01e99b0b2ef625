package checklist

import (
	"strings"
	"time"

	"systole/backend/api/checklistapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/base/recurrence"
	"systole/backend/parser/checklistfile"
	"systole/backend/service/checklist/evaluator"
	"systole/backend/service/checklist/schedule"
	"systole/backend/store"
)

// describeChecklist converts snapshot and the stored verdicts to the API's type.
func (s *Service) describeChecklist(agent store.Agent, snapshot Snapshot, verdicts map[string]evaluator.Verdict) checklistapi.Checklist {
	view := checklistapi.Checklist{Empty: len(snapshot.Items) == 0, Guidance: snapshot.Parsed.Guidance}
	if snapshot.Parsed.QuietHours != nil {
		view.QuietHours = new(snapshot.Parsed.QuietHours.String())
	}
	if snapshot.File.InvalidUTF8Line > 0 {
		view.Warning = snapshot.File.NewEncodingError().Localize(agent.Config.Language)
	}
	for _, skipped := range snapshot.Parsed.Skipped {
		view.Skipped = append(view.Skipped, checklistapi.SkippedText{Text: skipped.Text, Line: skipped.Line, Reason: skipped.Reason})
	}
	for _, item := range snapshot.Items {
		view.Items = append(view.Items, s.describeItem(agent, item, verdicts[item.ID]))
	}
	return view
}

func (s *Service) describeItem(agent store.Agent, item schedule.Item, verdict evaluator.Verdict) checklistapi.Item {
	config := agent.Config
	view := checklistapi.Item{
		ID: item.ID, Title: item.Title, Text: item.Text, Line: item.Line, Kind: string(item.Kind),
		Schedule: item.Schedule.String(), ScheduleDescription: item.Schedule.Describe(config.Language == locale.Chinese),
		IsScheduleOverridden: item.Override != nil, ClockDependent: item.ClockDependent, NextRun: predictNextRun(agent, item, s.Now()),
		WatchedRefs: evaluator.ListWatchedRefs(item, verdict, s.OpenWorkspace(config)),
		State:       verdict.State, Verdict: verdict.Summary, EvaluatedAt: verdict.EvaluatedAt, LastTokens: verdict.LastTokens, TotalTokens: verdict.TotalTokens,
	}
	if item.Override == nil {
		view.UnparsedSchedule = item.UnparsedSchedule
		if item.ActiveWindow != nil && !item.Schedule.HasExplicitTime() {
			view.ScheduleDescription += config.Language.Sprintf(", within %s", "，限 %s", item.ActiveWindow.String())
		}
	}
	view.ReadBy, view.ReviewNote = item.Rule, describeReviewReason(item, config.Language)
	view.NeedsReview = view.ReviewNote != "" || view.UnparsedSchedule != ""
	for _, action := range item.Actions {
		view.Actions = append(view.Actions, checklistapi.Action{Command: action.Command, Condition: action.Condition})
	}
	needsModel := !item.IsReminder() && item.Action == ""
	if item.Probe != nil {
		view.Kind = "probe"
	} else if needsModel && !config.Model.IsConfigured() {
		view.State, view.Verdict = heartbeat.CheckWaiting, evaluator.FormatNoModelSummary(config.Language)
	}
	return view
}

// describeReviewReason returns "" if the parser was sure, or if the user has overridden the schedule that it was unsure of.
func describeReviewReason(item schedule.Item, lang locale.Language) string {
	switch reason, usesParsedSchedule := item.ReviewReason, item.Override == nil; {
	case reason == checklistfile.ReviewAmbiguousTime && usesParsedSchedule:
		return lang.Sprintf("The time can be read in more than one way. Check the schedule.", "时间有多种理解方式，请核对时间安排。")
	case reason == checklistfile.ReviewAssumedWindow && usesParsedSchedule:
		return lang.Sprintf("The file gives no hours, so the window is assumed. Check the schedule.", "文件没有写明具体时段，此时段是推测的，请核对时间安排。")
	case reason == checklistfile.ReviewUnclearAction:
		return lang.Sprintf("It is not clear when the command should run. State its condition.", "不清楚该命令应在何时运行，请写明条件。")
	case reason == checklistfile.ReviewUnclearJob:
		return lang.Sprintf("No instruction was recognized, so this may not be a job.", "没有识别出指令，这可能不是一项任务。")
	default:
		return ""
	}
}

// predictNextRun returns the item's own due time if it has a timer, and otherwise the beat that will run it.
func predictNextRun(agent store.Agent, item schedule.Item, now instant.Time) instant.Time {
	interval := agent.Config.GetInterval()
	if item.Schedule.Kind == recurrence.KindBeats {
		if agent.NextBeat == 0 || item.LastRunAt == 0 {
			return agent.NextBeat
		}
		skippedBeatCount := max(item.LastRunBeat+item.Schedule.BeatCount-agent.BeatCount-1, 0)
		return agent.NextBeat + instant.Time(int64(skippedBeatCount)*interval.Milliseconds())
	}
	if item.RunsEveryBeat() {
		return agent.NextBeat
	}
	dueAt := item.FindNextDueTime(NewScheduleContext(agent, now))
	if dueAt == 0 || agent.NextBeat == 0 || HasOwnTimer(item) {
		return dueAt
	}
	wait := max(dueAt.Sub(agent.NextBeat)-evaluator.ExpiryTolerance, 0)
	return agent.NextBeat.Add(roundUpToMultiple(wait, interval))
}

func roundUpToMultiple(duration, unit time.Duration) time.Duration {
	return (duration + unit - 1) / unit * unit
}

// summarizeVerdicts counts the items by the state of their last verdict. The check has the worst state that occurs.
func summarizeVerdicts(snapshot Snapshot, verdicts map[string]evaluator.Verdict, lang locale.Language) heartbeat.Check {
	countByState := map[heartbeat.CheckState]int{}
	for _, item := range snapshot.Items {
		countByState[verdicts[item.ID].State]++
	}
	check := heartbeat.Check{State: heartbeat.CheckOff, Detail: lang.Sprintf("nothing to do in HEARTBEAT.md", "HEARTBEAT.md 中没有事项")}
	var parts []string
	for _, row := range []struct {
		verdictState, checkState heartbeat.CheckState
		english, chinese         string
	}{
		{"", heartbeat.CheckOK, "%d scheduled", "%d 项待执行"},
		{heartbeat.CheckOK, heartbeat.CheckOK, "%d OK", "%d 项正常"},
		{heartbeat.CheckWaiting, heartbeat.CheckWaiting, "%d waiting for a model or approval", "%d 项等待模型或批准"},
		{heartbeat.CheckProblem, heartbeat.CheckProblem, "%d with a problem", "%d 项有问题"},
		{heartbeat.CheckFailed, heartbeat.CheckFailed, "%d not checked", "%d 项未能检查"},
	} {
		if count := countByState[row.verdictState]; count > 0 {
			parts = append(parts, lang.Sprintf(row.english, row.chinese, count))
			check.State, check.Detail = row.checkState, strings.Join(parts, lang.Sprintf(", ", "，"))
		}
	}
	if snapshot.File.InvalidUTF8Line > 0 {
		check.Detail += lang.Sprintf("; ", "；") + snapshot.File.NewEncodingError().Localize(lang)
	}
	return check
}
