package grant

import (
	"context"
	"errors"

	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/locale"
	"systole/backend/store"
)

// ListAuditEntries returns the agent's unattended work, newest first.
func (s *Service) ListAuditEntries(_ context.Context, request heartbeat.ListRequest) ([]grantapi.AuditEntry, error) {
	if _, err := s.Store.GetAgent(request.Agent); err != nil {
		return nil, err
	}
	return s.Store.ListAuditEntries(request.Agent, request.Limit)
}

// UndoAuditEntry reverts a file change, memory cleanup or compaction.
func (s *Service) UndoAuditEntry(_ context.Context, request heartbeat.IDRequest) (grantapi.AuditEntry, error) {
	agent, err := s.Store.GetAgent(request.Agent)
	if err != nil {
		return grantapi.AuditEntry{}, err
	}
	entry, err := s.Store.GetAuditEntry(agent.ID, request.ID)
	if err != nil {
		return entry, err
	}
	if err := s.revertEntry(agent, entry); err != nil {
		return entry, err
	}
	defer s.PublishChange(agent.ID, heartbeat.TopicGrants, heartbeat.TopicMemory, heartbeat.TopicProposals, heartbeat.TopicChecklist)
	entry.Undone, entry.Undoable = true, false
	return entry, s.Store.SaveAuditEntry(&entry)
}

func (s *Service) revertEntry(agent store.Agent, entry grantapi.AuditEntry) error {
	switch {
	case entry.Undone:
		return apperror.CodeInvalid.Errorf("entry %d has already been undone", "记录 %d 已撤销过", entry.ID)
	case !entry.Undoable:
		return apperror.CodeInvalid.Errorf("entry %d cannot be undone: only a file change whose snapshot is still kept, a memory cleanup or a compaction can",
			"记录 %d 无法撤销：只有仍保留快照的文件改动、记忆整理和对话压缩可以撤销", entry.ID)
	case entry.CompactionID != 0:
		return s.UndoCompaction(agent, entry)
	default:
		return s.UndoFileChanges(agent, entry)
	}
}

// ReportInterruptedActions queues an alert for each action that was running when the previous engine process ended.
func (s *Service) ReportInterruptedActions(agent store.Agent) error {
	unfinished, err := s.Store.ListUnfinishedAuditEntries(agent.ID)
	if err != nil || len(unfinished) == 0 {
		return err
	}
	return s.Store.RunInTransaction(func(tx *store.Store) error {
		findings, err := RecoverInterruptedWork(tx, agent.ID, agent.Config.Language)
		for _, finding := range findings {
			err = errors.Join(err, s.Alerts.QueueFinding(tx, agent.ID, finding))
		}
		return err
	})
}

// NewActionStoppedFinding reports that command was cancelled while it ran. subject identifies the occurrence.
func NewActionStoppedFinding(subject, command string, lang locale.Language) heartbeat.Finding {
	return heartbeat.Finding{
		Source: heartbeat.SourceAutonomy, Subject: "stopped/" + subject, Urgency: heartbeat.UrgencyMedium, IsOneShot: true,
		Title:   lang.Sprintf("An action was stopped, and its outcome is unknown", "一项操作被中止，结果未知"),
		Content: lang.Sprintf("%s\nThis occurrence is not run again.", "%s\n本次不会重新运行。", DescribeTarget(heartbeat.RefCommand, command, lang)),
	}
}
