package ingest

import (
	"cmp"
	"context"
	"slices"

	"systole/backend/base/instant"
	"systole/backend/base/redact"
	"systole/backend/integration/transcript"
)

// Source is an open conversation source with the settings that it was added with.
type Source struct {
	Kind, Path string
	Projects   []string
	transcript.Source
}

// readMessages reads target from cursor. It masks a user message that follows a password prompt,
// because such a password has no recognizable form of its own.
func (s Source) readMessages(ctx context.Context, target transcript.Transcript, cursor transcript.Cursor, yield func(transcript.Message) error) (transcript.ReadResult, error) {
	followsPasswordPrompt := cursor.PasswordAsked
	result, err := s.Read(ctx, target, cursor, func(message transcript.Message) error {
		if followsPasswordPrompt && message.Role == transcript.RoleUser {
			message.Text = redact.MaskPasswordReply(message.Text)
		}
		followsPasswordPrompt = redact.IsPasswordPrompt(message.Text)
		message.PasswordAsked = followsPasswordPrompt
		return yield(message)
	})
	result.Cursor.PasswordAsked = followsPasswordPrompt
	return result, err
}

// ReadableTranscript is a transcript that the memory settings allow to be read.
type ReadableTranscript struct {
	transcript.Transcript
	SourcePath string
	// ReadUserMessages yields only the user's messages, never assistant or tool output.
	ReadUserMessages func(ctx context.Context, yield func(transcript.Message)) error
}

// ListTranscripts returns up to limit transcripts, newest first, without reading them. It returns
// none if memory is disabled, unless s.IsManual is set.
func (s Syncer) ListTranscripts(limit int) ([]ReadableTranscript, error) {
	run, err := s.startRun()
	if err != nil {
		return nil, err
	}
	if !run.Settings.Enabled && !s.IsManual {
		return nil, nil
	}
	var readable []ReadableTranscript
	for _, source := range s.Sources {
		transcripts, _ := source.Scan() // Sync reports a source that cannot be scanned.
		transcripts = slices.DeleteFunc(transcripts, func(candidate transcript.Transcript) bool { return !run.isIncluded(candidate) })
		slices.SortFunc(transcripts, compareNewestFirst)
		for _, target := range transcripts[:min(len(transcripts), limit)] {
			readable = append(readable, source.newReadableTranscript(target, run.GetCutoff()))
		}
	}
	slices.SortStableFunc(readable, func(left, right ReadableTranscript) int { return compareNewestFirst(left.Transcript, right.Transcript) })
	return readable[:min(len(readable), limit)], nil
}

func compareNewestFirst(left, right transcript.Transcript) int {
	return cmp.Compare(right.Modified, left.Modified)
}

func (s Source) newReadableTranscript(target transcript.Transcript, cutoff instant.Time) ReadableTranscript {
	readUserMessages := func(ctx context.Context, yield func(transcript.Message)) error {
		_, err := s.readMessages(ctx, target, transcript.Cursor{}, func(message transcript.Message) error {
			if message.Role == transcript.RoleUser && message.At >= cutoff {
				yield(message)
			}
			return ctx.Err()
		})
		return err
	}
	return ReadableTranscript{Transcript: target, SourcePath: s.Path, ReadUserMessages: readUserMessages}
}
