package memory

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"systole/backend/api/grantapi"
	"systole/backend/api/memoryapi"
	"systole/backend/base/apperror"
	"systole/backend/base/locale"
	"systole/backend/base/textmatch"
	"systole/backend/platform/workspace"
	"systole/backend/service/memory/config"
	"systole/backend/service/memory/notes"
	"systole/backend/service/memory/notetext"
	"systole/backend/service/memory/refine"
)

// archiveAfterDays is the age that the last day of a month must reach before its notes are archived.
const archiveAfterDays = 90

var noteFileNamePattern = textmatch.CompileLazily(`\d{4}-\d\d-\d\d\.md`)

// ComputeFingerprint returns a hash of the inputs of a cleanup, or "" if the workspace has no memory
// files. It runs on every beat, so it uses only file metadata.
func (m *Memory) ComputeFingerprint() string {
	var metadata []any
	for _, name := range []string{m.ResolveMemoryFile(), notes.DailyDirectory, config.SettingsFileName} {
		if info, err := os.Stat(m.Workspace.ResolvePath(name)); err == nil {
			metadata = append(metadata, name, info.Size(), info.ModTime().UnixNano())
		}
	}
	if metadata == nil {
		return ""
	}
	return notetext.HashValues(m.GetOwnerKey(), metadata, m.getFirstRetainedMonth())
}

// getFirstRetainedMonth returns the earliest month (YYYY-MM) whose notes are not archived.
func (m *Memory) getFirstRetainedMonth() string {
	return m.Now().In(m.GetLocation()).AddDate(0, 0, -archiveAfterDays).Format("2006-01")
}

// PlanCleanup returns what RunCleanup would do. The plan is empty if memory is disabled, unless
// m.IsManual is set.
func (m *Memory) PlanCleanup() (memoryapi.CleanupReport, error) {
	var plan memoryapi.CleanupReport
	settings, settingsErr := m.LoadSettings()
	exclusions, exclusionsErr := m.GetCleanupExclusions()
	memoryFile, readErr := m.ReadFile(m.ResolveMemoryFile())
	if err := errors.Join(readErr, exclusionsErr, settingsErr); err != nil {
		return plan, err
	}
	if !settings.Enabled && !m.IsManual {
		return plan, nil
	}
	_, plan.MergedLines = refine.RemoveDuplicates(memoryFile.Text, exclusions)
	plan.ArchivedDays = m.listArchivableDays(memoryFile.Text, exclusions)
	plan.Summary = formatCleanupSummary(plan, plannedCleanupFormats, m.Config.Language)
	return plan, nil
}

// listArchivableDays omits a note that memoryText links to, because moving it would break the link.
func (m *Memory) listArchivableDays(memoryText string, exclusions map[string]bool) []string {
	linkedDays := map[string]bool{}
	for _, fileName := range noteFileNamePattern().FindAllString(memoryText, -1) {
		linkedDays[strings.TrimSuffix(fileName, ".md")] = true
	}
	firstRetainedMonth := m.getFirstRetainedMonth()
	return slices.DeleteFunc(m.ListRegularNotes(notes.DailyDirectory), func(day string) bool {
		isProtected := exclusions[day] || linkedDays[day]
		return day >= firstRetainedMonth || isProtected || m.IsArchived(day)
	})
}

// RunCleanup removes duplicate lines from MEMORY.md and archives old notes, under one audit entry.
// It stores the entry before it changes a file, so that an interrupted cleanup can also be undone.
func (m *Memory) RunCleanup(ctx context.Context) (memoryapi.CleanupReport, error) {
	plan, err := m.PlanCleanup()
	if err != nil || isEmptyCleanup(plan) {
		return plan, err
	}
	entry := grantapi.AuditEntry{
		AgentID: m.AgentID, Timestamp: m.Now(), Kind: string(grantapi.KindAutonomy), Target: grantapi.TargetCleanUpMemory,
		Mode: grantapi.ModeAction, Outcome: grantapi.OutcomeUnknown, ArchivedDays: plan.ArchivedDays,
	}
	if err := m.Store.SaveAuditEntry(&entry); err != nil {
		return memoryapi.CleanupReport{}, err
	}
	report := memoryapi.CleanupReport{AuditID: entry.ID}
	report.MergedLines, err = m.removeDuplicateLines(ctx, &entry)
	if err == nil {
		report.ArchivedDays, err = m.ArchiveNotes(ctx, plan.ArchivedDays)
	}
	report.Summary = formatCleanupSummary(report, completedCleanupFormats, m.Config.Language)
	entry.ArchivedDays = report.ArchivedDays
	entry.Outcome = report.Summary
	if err != nil && isEmptyCleanup(report) {
		entry.Outcome = apperror.From(err).Localize(m.Config.Language)
	}
	return report, errors.Join(err, m.Store.SaveAuditEntry(&entry))
}

func isEmptyCleanup(report memoryapi.CleanupReport) bool {
	return len(report.MergedLines) == 0 && len(report.ArchivedDays) == 0
}

// removeDuplicateLines edits MEMORY.md, saves the change ID in entry, and returns the removed lines.
func (m *Memory) removeDuplicateLines(ctx context.Context, entry *grantapi.AuditEntry) ([]string, error) {
	exclusions, err := m.GetCleanupExclusions()
	if err := errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	var removedLines []string
	change, err := m.EditFile(m.ResolveMemoryFile(), notes.ReasonCleanup, func(file workspace.File) (newText string, _ error) {
		newText, removedLines = refine.RemoveDuplicates(file.Text, exclusions)
		return newText, nil
	})
	if change.ID == 0 {
		return nil, err
	}
	entry.ChangeID = change.ID
	return removedLines, errors.Join(err, m.Store.SaveAuditEntry(entry))
}

// cleanupFormats are the format strings of a cleanup summary. Each takes a formatted count.
type cleanupFormats struct{ mergeEnglish, mergeChinese, archiveEnglish, archiveChinese string }

var (
	plannedCleanupFormats = cleanupFormats{
		mergeEnglish: "To merge: %s in MEMORY.md.", mergeChinese: "可合并 MEMORY.md 中的 %s。",
		archiveEnglish: "To move to memory/archive: %s.", archiveChinese: "可将 %s移到 memory/archive。",
	}
	completedCleanupFormats = cleanupFormats{
		mergeEnglish: "Merged %s in MEMORY.md.", mergeChinese: "已合并 MEMORY.md 中的 %s。",
		archiveEnglish: "Moved %s to memory/archive.", archiveChinese: "已将 %s移到 memory/archive。",
	}
)

func formatCleanupSummary(report memoryapi.CleanupReport, formats cleanupFormats, lang locale.Language) string {
	if isEmptyCleanup(report) {
		return lang.Sprintf("There is nothing to clean up.", "没有需要整理的内容。")
	}
	var sentences []string
	if len(report.MergedLines) > 0 {
		lineCount := notetext.FormatCount(lang, len(report.MergedLines), "repeated line", "行重复内容")
		sentences = append(sentences, lang.Sprintf(formats.mergeEnglish, formats.mergeChinese, lineCount))
	}
	if len(report.ArchivedDays) > 0 {
		noteCount := notetext.FormatCount(lang, len(report.ArchivedDays), "old note", "篇旧笔记")
		sentences = append(sentences, lang.Sprintf(formats.archiveEnglish, formats.archiveChinese, noteCount))
	}
	return strings.Join(sentences, lang.Sprintf(" ", ""))
}
