package reflection

import (
	"errors"
	"strings"

	"systole/backend/api/heartbeat"
	"systole/backend/api/reflectionapi"
	"systole/backend/base/apperror"
	"systole/backend/base/textutil"
	"systole/backend/platform/workspace"
)

// ListProposals returns the undecided proposals, or all proposals if includeDecided is set, newest
// first. A pending proposal whose file has changed is returned as stale.
func (r Reflector) ListProposals(includeDecided bool, limit int) ([]reflectionapi.Proposal, error) {
	proposals, err := r.Store.ListProposals(r.AgentID, includeDecided, limit)
	for i, proposal := range proposals {
		if proposal.State != reflectionapi.ProposalPending {
			continue
		}
		if _, err := r.readBaseFile(proposal); err != nil {
			proposals[i].State = reflectionapi.ProposalStale
		}
	}
	return proposals, err
}

// readBaseFile returns the file of proposal, or a conflict error if the file or workspace has changed.
func (r Reflector) readBaseFile(proposal reflectionapi.Proposal) (workspace.File, error) {
	file, err := r.readTargetFile(proposal.File)
	if err != nil {
		return file, err
	}
	if computeUserTextVersion(file) != proposal.Version || proposal.Workspace != r.Workspace.Dir {
		return file, apperror.CodeConflict.Errorf("proposal %d is stale: %s has changed since it was made, and was left as it is. `systole reflect` makes new ones",
			"提案 %d 已过时：%s 在提案之后被修改过，因此未作改动。运行 `systole reflect` 可重新提出", proposal.ID, proposal.File)
	}
	return file, nil
}

// DecideProposal applies request.Action: approve, edit, reject or rollback.
func (r Reflector) DecideProposal(request reflectionapi.ProposalRequest) (reflectionapi.Proposal, error) {
	proposal, err := r.Store.GetProposal(r.AgentID, request.ID)
	if err != nil {
		return proposal, err
	}
	if err := validateAction(request.Action, proposal); err != nil {
		return proposal, err
	}
	switch request.Action {
	case "approve":
		err = r.approveProposal(&proposal, request.Text)
	case "edit":
		err = r.editProposal(&proposal, request.Text)
	case "reject":
		err = r.saveDecision(&proposal, reflectionapi.ProposalRejected)
	case "rollback":
		err = r.rollBackProposal(&proposal)
	}
	return proposal, err
}

// validateAction returns an error if action is unknown or does not apply to the state of proposal.
func validateAction(action string, proposal reflectionapi.Proposal) error {
	switch action {
	case "approve", "edit", "reject":
		if proposal.State != reflectionapi.ProposalPending {
			return apperror.CodeInvalid.Errorf("proposal %d has already been decided", "提案 %d 已处理过", proposal.ID)
		}
	case "rollback":
		if proposal.State != reflectionapi.ProposalApplied {
			return apperror.CodeInvalid.Errorf("proposal %d is not applied, so there is nothing to roll back", "提案 %d 当前未应用，无需回滚", proposal.ID)
		}
	default:
		return apperror.CodeInvalid.Errorf("the action must be approve, edit, reject or rollback, not %q",
			"操作必须是 approve、edit、reject 或 rollback，而不是 %q", textutil.Truncate(action, 40))
	}
	return nil
}

func (r Reflector) editProposal(proposal *reflectionapi.Proposal, text string) error {
	if err := r.replaceProposalText(proposal, text); err != nil {
		return err
	}
	return r.Store.SaveProposal(proposal)
}

// replaceProposalText sets proposal.Text to the user's text, and normalizes only its line endings and
// trailing white space. It does not save proposal.
func (r Reflector) replaceProposalText(proposal *reflectionapi.Proposal, text string) error {
	file, err := r.readBaseFile(*proposal)
	if err != nil {
		return err
	}
	text = strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), " \t\n")
	if isDeletion := text == "" && proposal.Replaces != ""; !isDeletion {
		if err := heartbeat.ValidateText(text); err != nil {
			return err
		}
	}
	proposal.Edited = proposal.Edited || text != proposal.Text
	proposal.Text = text
	if !rebaseProposal(proposal, file) {
		return apperror.CodeInvalid.Errorf("that text would leave %s as it is; reject the proposal instead", "这段文字不会改变 %s；请改为拒绝该提案", proposal.File)
	}
	return nil
}

// approveProposal writes proposal to its file. A non-empty editedText replaces its text first.
func (r Reflector) approveProposal(proposal *reflectionapi.Proposal, editedText string) error {
	file, err := r.readBaseFile(*proposal)
	if err != nil {
		return err
	}
	if editedText != "" {
		if err := r.replaceProposalText(proposal, editedText); err != nil {
			return err
		}
	}
	return r.RebasePendingProposals(func() (err error) {
		newText, _ := applyPatch(file.Text, *proposal)
		proposal.ChangeID, err = r.ApplyProposal(proposal.File, file.Version, newText)
		if proposal.ChangeID == 0 {
			return err
		}
		return errors.Join(err, r.saveDecision(proposal, reflectionapi.ProposalApplied))
	})
}

// rollBackProposal reverts proposal and keeps later edits of its file.
func (r Reflector) rollBackProposal(proposal *reflectionapi.Proposal) error {
	if proposal.Workspace != r.Workspace.Dir {
		return apperror.CodeConflict.Errorf("proposal %d was applied in another workspace, %s", "提案 %d 应用于另一个工作区 %s", proposal.ID, proposal.Workspace)
	}
	return r.RebasePendingProposals(func() error {
		if _, err := r.UndoChange(proposal.ChangeID); err != nil {
			return err
		}
		return r.saveDecision(proposal, reflectionapi.ProposalRolledBack)
	})
}

func (r Reflector) saveDecision(proposal *reflectionapi.Proposal, state reflectionapi.ProposalState) error {
	proposal.State = state
	proposal.DecidedAt = r.Now()
	return r.Store.SaveProposal(proposal)
}

// RebasePendingProposals runs changeFiles, and then rebases the proposals that were not stale before
// it, so that approving one proposal does not make the others for that file stale.
func (r Reflector) RebasePendingProposals(changeFiles func() error) error {
	undecidedProposals, err := r.ListProposals(false, 0)
	if err != nil {
		return err
	}
	if err := changeFiles(); err != nil {
		return err
	}
	for _, proposal := range undecidedProposals {
		if proposal.State != reflectionapi.ProposalPending {
			continue
		}
		if err := r.rebaseStoredProposal(proposal.ID); err != nil {
			return err
		}
	}
	return nil
}

// rebaseStoredProposal skips a proposal that is no longer pending, or whose file is unreadable or
// would not change.
func (r Reflector) rebaseStoredProposal(id int64) error {
	proposal, err := r.Store.GetProposal(r.AgentID, id)
	if err != nil || proposal.State != reflectionapi.ProposalPending {
		return err
	}
	if file, readErr := r.readTargetFile(proposal.File); readErr == nil && rebaseProposal(&proposal, file) {
		return r.Store.SaveProposal(&proposal)
	}
	return nil
}
