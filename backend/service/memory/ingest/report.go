package ingest

import (
	"slices"
	"strings"

	"systole/backend/api/memoryapi"
	"systole/backend/base/locale"
	"systole/backend/service/memory/completion"
	"systole/backend/service/memory/notetext"
)

func (r *syncRun) reportProgress(doneCount, totalCount int) {
	if r.OnProgress != nil {
		r.OnProgress(memoryapi.Progress{Phase: "sync", Done: doneCount, Total: totalCount, Tokens: r.client.Usage.CountTokens()})
	}
}

// addProblem adds the message of err, which may be nil, to the report.
func (r *syncRun) addProblem(err error) {
	r.report.Problems = notetext.AppendProblem(r.report.Problems, err, r.Files.Config.Language)
}

// recordReadFailure reports a file or directory that the next run must read again. err may be nil.
func (r *syncRun) recordReadFailure(err error) {
	if err != nil {
		r.hasReadFailure = true
		r.report.UnreadableCount++
		r.addProblem(err)
	}
}

// finishReport completes the report, and saves the sync state if the run changed it.
func (r *syncRun) finishReport(previousFingerprint uint64) error {
	slices.Sort(r.report.Days)
	r.report.Usage = r.client.Usage
	r.report.Summary = formatReportSummary(r.report, r.Files.Config.Language)
	if r.report.Conversations > 0 || len(r.report.Problems) > 0 {
		r.SyncState.LastReport = r.report
	} else if r.SyncState.SyncedFingerprint == previousFingerprint {
		return nil
	}
	return r.saveSyncState(r.store)
}

func formatReportSummary(report memoryapi.SyncReport, lang locale.Language) string {
	var sentences []string
	addSentence := func(english, chinese string, args ...any) {
		sentences = append(sentences, lang.Sprintf(english, chinese, args...))
	}
	conversationCount := notetext.FormatCount(lang, report.Conversations, "conversation", "个对话")
	noteCount := notetext.FormatCount(lang, len(report.Days), "daily note", "篇每日笔记")
	switch {
	case report.Conversations > 0 && len(report.Days) == 0:
		addSentence("Read %s; no note changed.", "已读取 %s，笔记没有变化。", conversationCount)
	case report.Conversations > 0 && report.UsesExcerpts:
		addSentence("Wrote excerpts of %s into %s; set a model to have them summarised.", "已将 %s的摘录写入 %s；设置模型后会改为摘要。", conversationCount, noteCount)
	case report.Conversations > 0:
		addSentence("Wrote %s into %s.", "已将 %s写入 %s。", conversationCount, noteCount)
	case len(report.Days) > 0:
		addSentence("Updated %s.", "已更新 %s。", noteCount)
	case report.StopReason == "" && report.Remaining == 0:
		addSentence("Nothing new.", "没有新内容。")
	}
	if report.Offers > 0 {
		addSentence("%s on offer.", "有 %s。", notetext.FormatCount(lang, report.Offers, "task", "条任务建议"))
	}
	if report.StopReason != "" {
		sentences = append(sentences, completion.FormatStopReason(report.StopReason, lang))
	}
	if report.Remaining > 0 {
		addSentence("%s still to do.", "还有 %s待处理。", notetext.FormatCount(lang, report.Remaining, "conversation", "个对话"))
	}
	if report.UnreadableCount > 0 {
		addSentence("Records or files that could not be read: %d.", "有 %d 条记录或文件无法读取。", report.UnreadableCount)
	}
	return strings.Join(sentences, lang.Sprintf(" ", ""))
}
