package grant

import (
	"fmt"

	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/locale"
	"systole/backend/base/redact"
	"systole/backend/store"
)

// RecoverInterruptedWork closes the audit entries of agentID that a crash left without an outcome.
// An interrupted action may have partially run, so it produces a finding and requires a new approval.
func RecoverInterruptedWork(tx *store.Store, agentID string, lang locale.Language) ([]heartbeat.Finding, error) {
	entries, err := tx.ListUnfinishedAuditEntries(agentID)
	if err != nil {
		return nil, err
	}
	var findings []heartbeat.Finding
	for _, entry := range entries {
		entry.Outcome = grantapi.OutcomeUnknown + lang.Sprintf(" (cut off)", "（被中断）")
		if err := tx.SaveAuditEntry(&entry); err != nil {
			return nil, err
		}
		if entry.Mode != grantapi.ModeAction {
			continue
		}
		if err := resetGrantsToPending(tx, entry); err != nil {
			return nil, err
		}
		findings = append(findings, newInterruptedActionFinding(entry, lang))
	}
	return findings, nil
}

// resetGrantsToPending withdraws the approval of every unrevoked grant for the target of entry.
func resetGrantsToPending(tx *store.Store, entry grantapi.AuditEntry) error {
	grants, err := tx.ListGrants(entry.AgentID, false)
	if err != nil {
		return err
	}
	for _, grant := range grants {
		// The audit log stores redacted targets.
		if string(grant.Kind) != entry.Kind || redact.MaskSecrets(grant.Target) != entry.Target {
			continue
		}
		grant.State = grantapi.StatePending
		if err := tx.SaveGrant(&grant); err != nil {
			return err
		}
	}
	return nil
}

func newInterruptedActionFinding(entry grantapi.AuditEntry, lang locale.Language) heartbeat.Finding {
	target := DescribeTarget(heartbeat.RefKind(entry.Kind), entry.Target, lang)
	return heartbeat.Finding{
		Source:    heartbeat.SourceSystem,
		Subject:   fmt.Sprint("cut-off-", entry.ID), // Part of the stored alert key.
		Urgency:   heartbeat.UrgencyHigh,
		IsOneShot: true,
		Title:     lang.Sprintf("Systole ended during an action, and its outcome is unknown", "Systole 在一项操作期间退出，其结果未知"),
		Content: lang.Sprintf("%s\nA command may still be running. It will not run again until you approve it again.",
			"%s\n命令可能仍在运行。重新批准之前不会再次运行。", target),
	}
}
