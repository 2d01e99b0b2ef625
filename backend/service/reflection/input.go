package reflection

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"systole/backend/api/reflectionapi"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/integration/llm"
	"systole/backend/integration/transcript"
	"systole/backend/platform/workspace"
	"systole/backend/service/memory"
)

const (
	// A reflection reads the latest minConversations conversations, or reflect_after_conversations if
	// that is larger.
	minConversations = 40
	// maxStatementTokens limits the user's statements in a request. The files share an equal limit.
	maxStatementTokens = 5000
	// statementOverheadTokens covers the bullet and count before each statement in the prompt.
	statementOverheadTokens = 4
)

// targetFileNames are the only files that a proposal may change.
var targetFileNames = []string{"SOUL.md", "AGENTS.md", "USER.md", workspace.ChecklistFileName}

// reflectionInput is the data that one reflection sends to the model and validates proposals against.
type reflectionInput struct {
	statements        []*userStatement
	conversationCount int
	dismissedItems    []dismissedItem
	// files contains the readable files, keyed by their element of targetFileNames.
	files             map[string]targetFile
	previousProposals []reflectionapi.Proposal
	tokenLimit        int
	now               instant.Time
	location          *time.Location
	lang              locale.Language

	// Reflector.markProcessed stores these two fields.
	latestMessageAt  instant.Time
	transcriptStates map[string]transcriptState
}

// targetFile is a file with the name that it has on disk, which may differ in case.
type targetFile struct {
	workspace.File
	name string
}

func (r Reflector) collectInput(ctx context.Context) (*reflectionInput, error) {
	state, stateErr := r.loadState()
	input := &reflectionInput{
		files:      r.readTargetFiles(),
		tokenLimit: min(maxStatementTokens, r.Config.Model.ContextTokens/4),
		now:        r.Now(), location: r.GetLocation(), lang: r.Config.Language,
		latestMessageAt: state.ProcessedUntil, transcriptStates: map[string]transcriptState{},
	}
	transcripts, transcriptsErr := r.listRecentTranscripts()
	input.readTranscripts(ctx, transcripts, max(minConversations, r.Config.ReflectAfterConversations))
	var dismissalsErr, proposalsErr error
	input.dismissedItems, dismissalsErr = r.listDismissedItems()
	input.previousProposals, proposalsErr = r.ListProposals(true, 0)
	return input, errors.Join(transcriptsErr, stateErr, dismissalsErr, proposalsErr, ctx.Err())
}

// halveTokenLimit drops the statements of lowest priority and shortens the files, after an overflow.
func (in *reflectionInput) halveTokenLimit() {
	in.tokenLimit /= 2
	in.selectStatements()
}

func (r Reflector) readTargetFiles() map[string]targetFile {
	files := map[string]targetFile{}
	for _, canonicalName := range targetFileNames {
		name := r.Workspace.ResolveCase(canonicalName)
		if file, err := r.readTargetFile(name); err == nil {
			files[canonicalName] = targetFile{File: file, name: name}
		}
	}
	return files
}

func (r Reflector) readTargetFile(name string) (workspace.File, error) {
	return r.Workspace.Read(name, workspace.MaxChecklistBytes)
}

// readTranscripts collects statements from transcripts until it has conversationLimit conversations.
// It records the state of every transcript.
func (in *reflectionInput) readTranscripts(ctx context.Context, transcripts []memory.ReadableTranscript, conversationLimit int) {
	conversations := map[string]bool{}
	seenMessageIDs := map[int64]bool{}
	statementsByText := map[string]*userStatement{}
	for _, readable := range transcripts {
		in.transcriptStates[readable.Key] = transcriptState{Size: readable.Size, Modified: readable.Modified}
		if len(conversations) >= conversationLimit {
			continue
		}
		// The messages before a read error still count. A memory sync reports the error.
		_ = readable.ReadUserMessages(ctx, func(message transcript.Message) {
			if !seenMessageIDs[message.ID] {
				seenMessageIDs[message.ID] = true
				conversations[message.Conversation] = true
				in.addMessage(message, statementsByText)
			}
		})
	}
	in.conversationCount = len(conversations)
	in.selectStatements()
}

// addMessage adds the paragraphs of message. statementsByText indexes in.statements by normalized text.
func (in *reflectionInput) addMessage(message transcript.Message, statementsByText map[string]*userStatement) {
	in.latestMessageAt = max(in.latestMessageAt, min(message.At, in.now))
	for _, text := range extractParagraphs(message.Text) {
		normalizedText := memory.NormalizeText(text)
		statement, exists := statementsByText[normalizedText]
		if !exists {
			statement = &userStatement{text: text, normalizedText: normalizedText, isCorrection: correctionPattern().MatchString(text)}
			statementsByText[normalizedText] = statement
			in.statements = append(in.statements, statement)
		}
		statement.occurrenceCount++
		statement.lastSeenAt = max(statement.lastSeenAt, message.At)
	}
}

// selectStatements keeps the statements that fit in tokenLimit, by priority and then newest first.
func (in *reflectionInput) selectStatements() {
	slices.SortStableFunc(in.statements, func(left, right *userStatement) int {
		return cmp.Or(cmp.Compare(right.computePriority(), left.computePriority()), cmp.Compare(right.lastSeenAt, left.lastSeenAt))
	})
	remainingTokens := in.tokenLimit
	in.statements = slices.DeleteFunc(in.statements, func(statement *userStatement) bool {
		tokenCount := llm.EstimateTokens(statement.text) + statementOverheadTokens
		if tokenCount > remainingTokens || len(statement.normalizedText) < minQuoteBytes {
			return true
		}
		remainingTokens -= tokenCount
		return false
	})
}
