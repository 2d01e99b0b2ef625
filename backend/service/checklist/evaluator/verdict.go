package evaluator

import (
	"slices"

	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/evidence"
	"systole/backend/platform/workspace"
	"systole/backend/service/checklist/schedule"
	"systole/backend/store"
)

// VerdictRecords stores each item's last verdict, keyed by item ID.
const VerdictRecords store.RecordKind[Verdict] = "verdict"

// ChunkHashRecords stores, by item ID and then by evidence, the chunks that long evidence
// contained at the last verdict.
const ChunkHashRecords store.RecordKind[map[string]evidence.ChunkHashes] = "marks"

// Verdict is the evaluation of one item, with digests of its inputs.
type Verdict struct {
	EvaluatedAt instant.Time         `json:"at"`
	State       heartbeat.CheckState `json:"state"`
	Summary     string               `json:"summary,omitempty"`
	Problems    []Problem            `json:"problems,omitempty"`
	// ContextDigest covers the item's text and the rest of the prompt, except evidence and the time.
	ContextDigest string           `json:"context,omitempty"`
	Evidence      []EvidenceDigest `json:"evidence,omitempty"`
	RecheckAt     instant.Time     `json:"recheck_at"`
	// Stale means that the item needed the model and received no verdict from it.
	Stale       bool    `json:"stale,omitempty"`
	Failure     Failure `json:"failure,omitzero"`
	LastTokens  int     `json:"last_tokens,omitempty"`
	TotalTokens int     `json:"total_tokens,omitempty"`
	// WithoutTools means that the model accepted no tools. The verdict expires when it does again.
	WithoutTools bool `json:"without_tools,omitempty"`
	// ItemTokens estimates the tokens that the item adds to a request.
	ItemTokens int `json:"own_tokens,omitempty"`
}

// Problem is one problem that the model reported.
type Problem struct {
	Subject string            `json:"subject"`
	Message string            `json:"message"`
	Urgency heartbeat.Urgency `json:"urgency"`
	// Shared marks a problem from a plain-text reply, which applies to every item in the batch.
	Shared bool `json:"shared,omitempty"`
	// LineDigest identifies the line of evidence that Message cites, if any.
	LineDigest string `json:"line,omitempty"`
	// ObservedText is the evidence itself. It is set if Message cites no line of it.
	ObservedText string `json:"observed,omitempty"`
}

// EvidenceDigest records one dependency of a verdict, and its content at evaluation time.
type EvidenceDigest struct {
	heartbeat.Ref
	Digest string `json:"digest"`
	// Indirect marks another item's evidence, which a plain-text reply may or may not have used.
	Indirect bool `json:"beside,omitempty"`
}

func containsRef(dependencies []EvidenceDigest, ref heartbeat.Ref) bool {
	return slices.ContainsFunc(dependencies, func(dependency EvidenceDigest) bool { return dependency.Ref == ref })
}

// ListNamedRefs returns the files, commands and URLs that item names.
func ListNamedRefs(item schedule.Item, root workspace.Root) (refs []heartbeat.Ref) {
	for _, path := range item.Files {
		refs = append(refs, evidence.NewPathRef(root, path, item.ClockDependent || item.DateDependent))
	}
	for _, command := range item.Commands {
		refs = append(refs, heartbeat.Ref{Kind: heartbeat.RefCommand, Target: command})
	}
	// The grant's mode decides whether an item's sole command is evidence or an action.
	if item.Action != "" && !slices.Contains(item.Commands, item.Action) {
		refs = append(refs, heartbeat.Ref{Kind: heartbeat.RefCommand, Target: item.Action})
	}
	for _, address := range item.URLs {
		refs = append(refs, heartbeat.Ref{Kind: heartbeat.RefURL, Target: address})
	}
	return refs
}

// ListWatchedRefs returns the evidence that item names or that verdict directly depends on.
func ListWatchedRefs(item schedule.Item, verdict Verdict, root workspace.Root) []heartbeat.Ref {
	refs := ListNamedRefs(item, root)
	for _, dependency := range verdict.Evidence {
		isOwnEvidence := !dependency.Indirect && !namesAction(item, dependency.Ref)
		if isOwnEvidence && !slices.Contains(refs, dependency.Ref) {
			refs = append(refs, dependency.Ref)
		}
	}
	return refs
}
