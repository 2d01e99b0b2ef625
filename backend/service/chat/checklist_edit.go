package chat

import (
	"errors"
	"strings"

	"systole/backend/api/chatapi"
	"systole/backend/base/apperror"
	"systole/backend/base/textutil"
	"systole/backend/platform/workspace"
	"systole/backend/service/memory"
)

// These are the states of a checklist edit.
const (
	editPending  = "pending"
	editApplied  = "applied"
	editRejected = "rejected"
)

const (
	maxReplacementBytes = 16 << 10
	// maxQuotedActionLength limits an invalid action in an error message, in characters.
	maxQuotedActionLength = 40
	// managedSectionMarker starts the part of HEARTBEAT.md that Systole maintains.
	managedSectionMarker = "\n<!-- systole:"
)

// These errors are tool results for the model.
var (
	errNoUniqueMatch = errors.New("old_text must occur exactly once in HEARTBEAT.md; read the file and quote it exactly")
	errNoChange      = errors.New("that changes nothing")
	errEditTooLarge  = errors.New("an edit is limited to 16 KiB, and the file to 1 MiB")
)

// handleProposeEdit implements the propose_checklist_edit tool. It writes no file. The calls of one
// turn accumulate in t.proposedEdit, which starts again if the file changes between them.
func (t *Turn) handleProposeEdit(oldText, newText string) (string, error) {
	file, err := t.Reader.Workspace.ReadChecklist()
	if err != nil {
		return "", err
	}
	edit := t.proposedEdit
	if edit.State == "" || edit.Version != file.Version {
		edit = chatapi.ChecklistEdit{
			AgentID: t.AgentID, ConversationID: t.Conversation.ID, Timestamp: t.Now(), State: editPending,
			Path: file.Path, Version: file.Version, Text: file.Text,
		}
	}
	if edit.Text, err = applyReplacement(edit.Text, oldText, newText); err != nil {
		return "", err
	}
	edit.Diff = memory.DiffLines(file.Text, edit.Text)
	t.proposedEdit = edit
	return "Proposed. Nothing changes unless the user approves it, which they do outside this conversation.", nil
}

// applyReplacement replaces the only occurrence of oldText in text, or appends newText if oldText is blank.
func applyReplacement(text, oldText, newText string) (string, error) {
	switch {
	case len(newText) > maxReplacementBytes || len(text)+len(newText) > workspace.MaxChecklistBytes:
		return "", errEditTooLarge
	case strings.TrimSpace(oldText) == strings.TrimSpace(newText):
		return "", errNoChange
	case strings.TrimSpace(oldText) == "":
		return appendToUserSection(text, strings.Trim(newText, "\r\n")+"\n"), nil
	case strings.Count(text, oldText) != 1:
		return "", errNoUniqueMatch
	}
	return strings.Replace(text, oldText, newText, 1), nil
}

// appendToUserSection inserts lines after the user's part of text, before any managed section.
func appendToUserSection(text, lines string) string {
	userSection, _, _ := strings.Cut(text, managedSectionMarker)
	userSection = strings.TrimRight(userSection, "\r\n")
	if userSection == "" {
		return lines + text
	}
	remainder := strings.TrimPrefix(text[len(userSection):], "\r")
	remainder = strings.TrimPrefix(remainder, "\n")
	return userSection + "\n" + lines + remainder
}

// saveProposedEdit stores t.proposedEdit at the end of the turn, so that it cannot change after the
// user has seen it.
func (t *Turn) saveProposedEdit() error {
	if len(t.proposedEdit.Diff) == 0 {
		return nil
	}
	if err := t.Store.SaveChecklistEdit(&t.proposedEdit); err != nil {
		return err
	}
	t.recordAction(chatapi.ActionEdit, t.proposedEdit.ID, "Checklist edit %d waits for your approval", "清单修改 %d 等待你的批准", t.proposedEdit.ID)
	return nil
}

// DecideChecklistEdit applies action, "approve" or "reject", to the pending edit id. An approved
// edit is written through agentMemory, as a change that can be undone.
func (c Conversations) DecideChecklistEdit(id int64, action string, agentMemory *memory.Memory) (chatapi.ChecklistEdit, error) {
	edit, err := c.Store.GetChecklistEdit(c.AgentID, id)
	if err != nil {
		return chatapi.ChecklistEdit{}, err
	}
	if action != "approve" && action != "reject" {
		return chatapi.ChecklistEdit{}, apperror.CodeInvalid.Errorf(
			"the action must be approve or reject, not %q", "操作必须是 approve 或 reject，而不是 %q", textutil.Truncate(action, maxQuotedActionLength))
	}
	if edit.State != editPending {
		return chatapi.ChecklistEdit{}, apperror.CodeInvalid.Errorf("checklist edit %d has already been answered", "清单修改 %d 已处理过", id)
	}
	edit.State = editRejected
	if action == "approve" {
		edit.State = editApplied
		if edit.ChangeID, err = agentMemory.ReplaceChecklist(edit.Path, edit.Version, edit.Text); err != nil {
			return chatapi.ChecklistEdit{}, err
		}
	}
	edit.Text = "" // A decided edit keeps only its diff.
	return edit, c.Store.SaveChecklistEdit(&edit)
}
