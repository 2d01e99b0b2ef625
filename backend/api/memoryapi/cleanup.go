package memoryapi

import "systole/backend/base/locale"

// CleanupRequest removes duplicate lines from MEMORY.md and archives old notes.
type CleanupRequest struct {
	Agent string `json:"agent"`
	// Whether to report the changes without making them.
	DryRun bool `json:"dry_run,omitempty"`
}

// CleanupReport describes what a cleanup did, or would do.
type CleanupReport struct {
	// The duplicate lines of MEMORY.md.
	MergedLines []string `json:"merged"`
	// The days of the archived notes.
	ArchivedDays []string `json:"archived"`
	// The ID of the audit entry with which to undo the cleanup, or 0 if nothing was changed.
	AuditID int64  `json:"audit_id"`
	Summary string `json:"summary"`
}

// LocalizeChangeReason returns the display text of FileChange.Reason in lang.
func LocalizeChangeReason(reason string, lang locale.Language) string {
	chineseByReason := map[string]string{
		"sync": "同步", "refine": "提炼", "settings": "设置", "undo": "撤销", "tidy": "整理", "proposal": "提案", "chat": "对话",
	}
	chinese := chineseByReason[reason]
	if lang != locale.Chinese || chinese == "" {
		return reason
	}
	return chinese
}
