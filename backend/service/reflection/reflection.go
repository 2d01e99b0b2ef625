// Package reflection reads the user's recent messages and proposes changes to the assistant's
// identity files and checklist. It changes no file until the user approves a proposal.
//
// To limit prompt injection, the model receives no assistant reply, web page or tool result. Its
// reply is untrusted: a proposal needs a quotation that occurs in the user's messages, or a checklist
// item whose alerts the user dismissed repeatedly.
package reflection

import (
	"context"
	"errors"

	"github.com/tidwall/gjson"

	"systole/backend/api/heartbeat"
	"systole/backend/api/reflectionapi"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/parser/checklistfile"
	"systole/backend/service/memory"
	"systole/backend/service/memory/completion"
	"systole/backend/service/model"
	"systole/backend/store"
)

// maxAttempts limits the model calls for one set of conversations.
const maxAttempts = 3

// Reflector runs reflections for one agent, on the conversations and workspace of Memory.
type Reflector struct {
	*memory.Memory
	ChecklistItems []checklistfile.Item
}

// reflectionState is stored between reflections.
type reflectionState struct {
	LastRunAt instant.Time `json:"last"`
	// ProcessedUntil is the time of the newest message that a reflection has read.
	ProcessedUntil instant.Time `json:"through"`
	// ConversationCount counts the conversations since LastRunAt. It was computed at CountedAt, when
	// Memory.GetSyncedFingerprint returned SourceFingerprint.
	ConversationCount int          `json:"conversations"`
	CountedAt         instant.Time `json:"counted_at"`
	SourceFingerprint uint64       `json:"settled"`
	// AttemptCount counts the model calls since LastRunAt.
	AttemptCount  int          `json:"tries,omitempty"`
	LastAttemptAt instant.Time `json:"tried_at"`
	LastError     string       `json:"problem,omitempty"`
}

const stateRecords store.RecordKind[reflectionState] = "reflection"

// ErrAttemptsExhausted is joined to the error of the last attempt for a set of conversations.
var ErrAttemptsExhausted error = &apperror.Error{
	Code: apperror.CodeFailed, Message: "reflection is postponed until there are more conversations", MessageZh: "反思已推迟，等有更多对话后再进行",
}

// GetStatus returns the agent's last reflection and its progress toward the next.
func GetStatus(database *store.Store, agent store.Agent) (reflectionapi.Status, error) {
	state, err := stateRecords.Get(database, agent.ID, "")
	return reflectionapi.Status{
		LastRunAt: state.LastRunAt, Conversations: state.ConversationCount,
		Threshold: agent.Config.ReflectAfterConversations, Problem: state.LastError,
	}, err
}

func (r Reflector) loadState() (reflectionState, error) {
	return stateRecords.Get(r.Store, r.AgentID, "")
}

// Reflect calls the model at most once, and stores the proposals that pass validation.
func (r Reflector) Reflect(ctx context.Context) (reflectionapi.Report, error) {
	if r.Model == nil {
		return reflectionapi.Report{}, apperror.CodeInvalid.Errorf("reflection needs a model: set model.base_url and model.name",
			"反思需要模型：请设置 model.base_url 和 model.name")
	}
	input, err := r.collectInput(ctx)
	if err != nil {
		return reflectionapi.Report{}, err
	}
	report := reflectionapi.Report{Conversations: input.conversationCount}
	var candidates []gjson.Result
	if len(input.statements) > 0 || len(input.dismissedItems) > 0 {
		candidates, report.Usage, err = r.requestCandidates(ctx, input)
		if err != nil {
			return report, err
		}
	}
	report.Proposals = input.validateProposals(candidates)
	report.DiscardedCount = len(candidates) - len(report.Proposals)
	report.Summary = formatSummary(report, r.Config.Language)
	return report, r.saveProposals(ctx, input, report.Proposals)
}

// saveProposals stores proposals as pending, sets their IDs, and marks input as processed, in one
// transaction. It stores nothing if ctx is cancelled.
func (r Reflector) saveProposals(ctx context.Context, input *reflectionInput, proposals []reflectionapi.Proposal) error {
	return r.Store.RunInTransaction(func(tx *store.Store) error {
		for i := range proposals {
			proposal := &proposals[i]
			proposal.AgentID = r.AgentID
			proposal.Workspace = r.Workspace.Dir
			proposal.State = reflectionapi.ProposalPending
			proposal.ProposedAt = r.Now()
			if err := tx.SaveProposal(proposal); err != nil {
				return err
			}
		}
		return errors.Join(ctx.Err(), r.markProcessed(tx, input, ""))
	})
}

// requestCandidates returns the unvalidated proposals in the model's reply.
func (r Reflector) requestCandidates(ctx context.Context, input *reflectionInput) (candidates []gjson.Result, usage heartbeat.Usage, err error) {
	// The attempt is stored before the call, so that it still counts after a crash.
	err = stateRecords.Update(r.Store, r.AgentID, "", func(state *reflectionState) {
		state.AttemptCount++
		state.LastAttemptAt = r.Now()
	})
	if err != nil {
		return nil, usage, err
	}
	parseCandidates := func(reply gjson.Result) bool {
		if proposals := reply.Get("proposals"); proposals.Exists() {
			reply = proposals
		}
		candidates = reply.Array()
		return reply.IsArray() || reply.Type == gjson.Null || reply.Get("file").Exists()
	}
	for {
		var attemptUsage heartbeat.Usage
		attemptUsage, err = r.CompleteJSON(ctx, formatInstructions(r.Config.Language), input.formatPrompt(), parseCandidates)
		usage = usage.Add(attemptUsage)
		if !completion.IsContextOverflow(err) || input.tokenLimit < completion.MinSplitTokens {
			break
		}
		input.halveTokenLimit()
	}
	if err != nil {
		err = r.recordFailedAttempt(input, usage, err)
	}
	return candidates, usage, err
}

// recordFailedAttempt stores cause and returns the error for the user. An attempt that was cancelled,
// was manual or sent no request does not count toward maxAttempts.
func (r Reflector) recordFailedAttempt(input *reflectionInput, usage heartbeat.Usage, cause error) error {
	userErr := describeError(cause)
	state, err := r.loadState()
	if err != nil {
		return errors.Join(userErr, err)
	}
	state.LastError = userErr.Localize(r.Config.Language)
	if errors.Is(cause, context.Canceled) || r.IsManual || usage.Requests == 0 {
		state.AttemptCount--
	} else if state.AttemptCount >= maxAttempts {
		return errors.Join(userErr, ErrAttemptsExhausted, r.markProcessed(r.Store, input, state.LastError))
	}
	return errors.Join(userErr, stateRecords.Put(r.Store, r.AgentID, "", state))
}

// markProcessed resets the conversation and attempt counts, so that only messages after input count
// toward the next reflection.
func (r Reflector) markProcessed(database *store.Store, input *reflectionInput, lastError string) error {
	return database.RunInTransaction(func(tx *store.Store) error {
		state := reflectionState{LastRunAt: r.Now(), ProcessedUntil: input.latestMessageAt, LastError: lastError}
		if err := stateRecords.Put(tx, r.AgentID, "", state); err != nil {
			return err
		}
		return transcriptStateRecords.Put(tx, r.AgentID, "", input.transcriptStates)
	})
}

func describeError(cause error) *apperror.Error {
	switch {
	case errors.Is(cause, context.Canceled):
		return apperror.CodeFailed.Errorf("the reflection was stopped", "反思已停止")
	case errors.Is(cause, model.ErrBudgetExhausted):
		return apperror.CodeFailed.Errorf("too little of today's token budget is left beside the checklist's share; raise daily_token_budget, or wait for tomorrow",
			"除去清单的份额后，今天的 token 预算已不够；请调高 daily_token_budget，或等到明天")
	}
	return memory.DescribeModelError(cause)
}

func formatSummary(report reflectionapi.Report, lang locale.Language) string {
	if report.Usage.Requests == 0 && report.Conversations > 0 {
		return lang.Sprintf("Conversations read: %d. What you said in them is too short to reflect on.", "已读取 %d 段对话，但你说的内容太短，无从反思。", report.Conversations)
	}
	if report.Usage.Requests == 0 {
		return lang.Sprintf("There are no conversations to reflect on.", "没有可供反思的对话。")
	}
	summary := lang.Sprintf("Conversations read: %d. Proposals: %d.", "已读取 %d 段对话，提出 %d 项提案。", report.Conversations, len(report.Proposals))
	if report.DiscardedCount > 0 {
		summary += lang.Sprintf(" Dropped as unsupported, inapplicable or duplicate: %d.", "另有 %d 项因缺少依据、无法应用或已提过而舍弃。", report.DiscardedCount)
	}
	return summary
}
