package ingest

import (
	"context"
	"slices"
	"time"
	"unicode"

	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/base/redact"
	"systole/backend/integration/llm"
	"systole/backend/integration/transcript"
	"systole/backend/service/memory/completion"
	"systole/backend/service/memory/notetext"
	"systole/backend/store"
)

const (
	// maxUserTokens limits the user's text in a chunk. That text is never truncated; the assistant's
	// text is truncated to the rest of completion.MaxInputTokens.
	maxUserTokens = completion.MaxInputTokens * 7 / 10
	maxChunkTurns = 60
)

// transcriptChunk is the messages of one conversation and one day that fit in one request.
type transcriptChunk struct {
	conversation, project, day   string
	turns                        []store.TranscriptTurn
	messageIDs                   []int64
	messageCount, userTokenCount int
	startedAt, endedAt           instant.Time
	// nextCursor is the position after the last complete message, or nil if there is none.
	nextCursor *transcript.Cursor
}

// readChunks yields the new messages of changed as chunks, with secrets masked.
func (r *syncRun) readChunks(ctx context.Context, changed *changedTranscript, yield func(*transcriptChunk) error) (transcript.ReadResult, error) {
	chunk := &transcriptChunk{}
	result, err := r.readNewMessages(ctx, changed, func(message transcript.Message) error {
		fragments, err := r.splitMessage(message)
		if err != nil {
			return err
		}
		day := message.At.In(r.Files.GetLocation()).Format(time.DateOnly)
		for _, fragment := range fragments {
			if len(chunk.turns) > 0 && !chunk.canAdd(fragment, day) {
				if err := yield(chunk); err != nil {
					return err
				}
				chunk = &transcriptChunk{}
			}
			chunk.addMessage(fragment, day, fragment.ID == message.ID)
		}
		return nil
	})
	if err == nil && len(chunk.turns) > 0 {
		err = yield(chunk)
	}
	return result, err
}

// splitMessage masks the secrets in message, splits a user message that exceeds maxUserTokens, and
// returns the unseen fragments. The last fragment has message.ID, so that the message counts as seen
// only after all of it is processed.
func (r *syncRun) splitMessage(message transcript.Message) ([]transcript.Message, error) {
	message.Text = redact.MaskSecrets(message.Text)
	var fragments []transcript.Message
	for message.Role == transcript.RoleUser {
		prefix := notetext.TakePrefix(message.Text, maxUserTokens)
		if prefix == message.Text {
			break
		}
		fragment := message
		fragment.ID = message.ID + int64(len(fragments)) + 1
		fragment.Text = prefix
		fragments = append(fragments, fragment)
		message.Text = message.Text[len(prefix):]
	}
	fragments, err := r.removeSeenMessages(fragments)
	return append(fragments, message), err
}

func (c *transcriptChunk) canAdd(message transcript.Message, day string) bool {
	if c.conversation != message.Conversation || c.day != day {
		return false
	}
	if message.Role != transcript.RoleUser {
		return true
	}
	return len(c.turns) < maxChunkTurns && c.userTokenCount+llm.EstimateTokens(message.Text) <= maxUserTokens
}

// addMessage appends message, and joins consecutive assistant messages into one turn.
func (c *transcriptChunk) addMessage(message transcript.Message, day string, isLastFragment bool) {
	c.conversation = message.Conversation
	c.project = message.Project
	c.day = day
	c.messageIDs = append(c.messageIDs, message.ID)
	c.startedAt = instant.FindEarliest(c.startedAt, message.At)
	c.endedAt = max(c.endedAt, message.At)
	if isLastFragment {
		c.nextCursor = &message.Cursor
		c.messageCount++
	}
	lastIndex := len(c.turns) - 1
	switch {
	case message.Role == transcript.RoleUser:
		c.turns = append(c.turns, store.TranscriptTurn{IsUser: true, At: message.At, Text: message.Text})
		c.userTokenCount += llm.EstimateTokens(message.Text)
	case lastIndex >= 0 && !c.turns[lastIndex].IsUser:
		c.turns[lastIndex].Text = notetext.TruncateMiddle(c.turns[lastIndex].Text+"\n"+message.Text, completion.MaxInputTokens)
	default:
		c.turns = append(c.turns, store.TranscriptTurn{At: message.At, Text: notetext.TruncateMiddle(message.Text, completion.MaxInputTokens)})
	}
}

// truncateReplies returns the turns with the longest replies truncated, so that they fit in
// completion.MaxInputTokens.
func (c *transcriptChunk) truncateReplies() []store.TranscriptTurn {
	tokenLimit := c.computeReplyTokenLimit()
	turns := slices.Clone(c.turns)
	for i, turn := range turns {
		if !turn.IsUser {
			turns[i].Text = notetext.TruncateMiddle(turn.Text, tokenLimit)
		}
	}
	return turns
}

// computeReplyTokenLimit returns the max-min fair share of one reply: short replies stay complete,
// and the others divide the remaining tokens equally.
func (c *transcriptChunk) computeReplyTokenLimit() int {
	var tokenCounts []int
	for _, turn := range c.turns {
		if !turn.IsUser {
			tokenCounts = append(tokenCounts, llm.EstimateTokens(turn.Text))
		}
	}
	slices.Sort(tokenCounts)
	remainingTokens := completion.MaxInputTokens - c.userTokenCount
	for i, tokenCount := range tokenCounts {
		if equalShare := remainingTokens / (len(tokenCounts) - i); tokenCount > equalShare {
			return equalShare
		}
		remainingTokens -= tokenCount
	}
	return completion.MaxInputTokens
}

// detectLanguage examines the user's turns, or the assistant's if there are none. More than one Han
// character in eight letters means Chinese, because Chinese is often mixed with code and English terms.
func detectLanguage(turns []store.TranscriptTurn) locale.Language {
	hasUserTurn := slices.ContainsFunc(turns, isUserTurn)
	hanCount, letterCount := 0, 0
	for _, turn := range turns {
		if turn.IsUser != hasUserTurn {
			continue
		}
		for _, char := range turn.Text {
			if !unicode.IsLetter(char) {
				continue
			}
			letterCount++
			if unicode.Is(unicode.Han, char) {
				hanCount++
			}
		}
	}
	if hanCount*8 > letterCount {
		return locale.Chinese
	}
	return locale.English
}

func isUserTurn(turn store.TranscriptTurn) bool { return turn.IsUser }
