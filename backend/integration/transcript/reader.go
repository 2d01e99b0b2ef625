package transcript

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"systole/backend/base/apperror"
	"systole/backend/base/instant"
)

const (
	maxReportedErrors = 5
	// minUniqueIDLength is the length from which a record ID is assumed to be random, and so
	// unique across sessions.
	minUniqueIDLength = 8
	// A number between minUnixMilliseconds and maxUnixMilliseconds is accepted as a timestamp.
	minUnixMilliseconds = 1e11
	maxUnixMilliseconds = 1e14
)

// reader converts the records of one transcript to messages.
type reader struct {
	ReadResult
	format     recordFormat
	transcript Transcript
	projects   []string
	yield      func(Message) error
	// pendingMessage buffers the latest user message until its reply shows whether it was a heartbeat.
	pendingMessage *Message
	// yieldErr is the first error from yield.
	yieldErr error
}

// trimLine removes a byte order mark and surrounding white space. The result shares memory with line.
func trimLine(line []byte) string {
	return strings.TrimSpace(strings.TrimPrefix(borrowString(line), "\ufeff"))
}

func (r *reader) processRecord(line []byte) {
	record := trimLine(line)
	if record == "" || r.Cursor.Turn.IsAutomatedSession {
		return
	}
	if !r.parseRecord(record) {
		r.reportCorruptRecord("is not a JSON record", "不是有效的 JSON 记录")
	}
}

// parseRecord decodes a non-empty record and reports whether it is well formed. For speed, a record
// that contains no message is checked only for its enclosing braces.
func (r *reader) parseRecord(record string) bool {
	if record[0] != '{' || record[len(record)-1] != '}' {
		return false
	}
	if r.format.isIgnorable(record) {
		return true
	}
	record = removeInlineImages(record)
	if isReplyWithoutText(record) {
		return true
	}
	if !gjson.Valid(record) {
		return false
	}
	r.format.decodeRecord(r, record)
	return true
}

func (r *reader) reportOversizedRecord() {
	r.reportCorruptRecord("is over the limit of 64 MiB", "超过 64 MiB 的上限")
}

func (r *reader) reportCorruptRecord(reason, reasonZh string) {
	r.CorruptCount++
	if len(r.Errors) < maxReportedErrors {
		err := apperror.CodeInvalid.Errorf("%s: line %d "+reason, "%s：第 %d 行"+reasonZh, r.transcript.Key, r.Cursor.Position.Line)
		r.Errors = append(r.Errors, err)
	}
}

// updateSession records sessionID and the first workingDirectory. Either may be empty.
func (r *reader) updateSession(sessionID, workingDirectory string) {
	cursor := &r.Cursor
	if sessionID != "" && sessionID != cursor.Turn.SessionID {
		cursor.Turn.SessionID = strings.Clone(sessionID)
		cursor.Conversation = cursor.Turn.SessionID
	}
	if cursor.Project == "" {
		cursor.Project = strings.Clone(workingDirectory)
	}
}

// updateTimestamp sets Cursor.At to the first of candidates that is an RFC 3339 time or Unix
// milliseconds. If none is, the previous record's timestamp remains.
func (r *reader) updateTimestamp(candidates ...gjson.Result) {
	for _, candidate := range candidates {
		if timestamp, err := time.Parse(time.RFC3339, candidate.Str); err == nil && timestamp.Unix() > 0 {
			r.Cursor.At = instant.FromTime(timestamp)
			return
		}
		if candidate.Num > minUnixMilliseconds && candidate.Num < maxUnixMilliseconds {
			r.Cursor.At = instant.Time(candidate.Num)
			return
		}
	}
}

func (r *reader) handleSystemPrompt(text string) {
	if isSystolePrompt(text) {
		r.Cursor.Turn.FollowsSystolePrompt = true
	}
}

// skipReplies drops the assistant messages up to the next prompt that a person wrote.
func (r *reader) skipReplies() {
	r.flushPendingMessage()
	r.Cursor.Turn.SkipsReplies = true
	r.Cursor.Turn.FollowsSystolePrompt = false
}

// emitMessage yields an assistant message, or buffers a user message. recordID may be empty.
func (r *reader) emitMessage(role Role, recordID, text string) {
	cursor := &r.Cursor
	text = strings.TrimSpace(text)
	if text == "" || role == RoleAssistant && cursor.Turn.SkipsReplies {
		return
	}
	if role == RoleUser && (cursor.Turn.FollowsSystolePrompt || isSystolePrompt(text)) {
		r.skipReplies()
		return
	}
	r.flushPendingMessage()
	if cursor.Conversation == "" {
		r.updateSession(r.transcript.Name, "")
	}
	cursor.Turn.SkipsReplies = false
	cursor.Turn.MessageCount++
	messageID := r.computeMessageID(role, recordID, text)
	cursor.Turn.LastMessageAt = cursor.At
	r.pendingMessage = &Message{ID: messageID, Role: role, Text: strings.ToValidUTF8(strings.Clone(text), "\ufffd"), Cursor: *cursor}
	r.pendingMessage.At = cmp.Or(cursor.At, instant.Time(time.Duration(r.transcript.Modified).Milliseconds()))
	if role == RoleAssistant {
		r.flushPendingMessage()
	}
}

// computeMessageID returns a hash that is equal for the copies that resuming, forking and archiving
// create. IDs are stored, so the hash inputs must not change.
func (r *reader) computeMessageID(role Role, recordID, text string) int64 {
	cursor := &r.Cursor
	switch {
	case recordID == "" && cursor.At == cursor.Turn.LastMessageAt:
		// The timestamp cannot distinguish this message from an earlier one with the same text.
		recordID = cursor.Turn.SessionID + "\x00" + strconv.Itoa(cursor.Turn.MessageCount)
	case len(recordID) < minUniqueIDLength:
		recordID += "\x00" + cursor.Turn.SessionID
	}
	hash := sha256.New()
	hash.Write(binary.BigEndian.AppendUint64([]byte(string(role)+recordID), uint64(cursor.At)))
	hash.Write([]byte(text))
	return int64(binary.BigEndian.Uint64(hash.Sum(nil)))
}

func (r *reader) flushPendingMessage() {
	message := r.pendingMessage
	r.pendingMessage = nil
	if message == nil || r.yieldErr != nil {
		return
	}
	if message.Role == RoleUser {
		r.Cursor.LastUserMessageAt = message.At
		message.LastUserMessageAt = message.At
	}
	if MatchesProjects(r.projects, message.Project, r.transcript.Key) {
		r.yieldErr = r.yield(*message)
	}
}

func (r *reader) finishRead() (ReadResult, error) {
	r.flushPendingMessage()
	return r.ReadResult, r.yieldErr
}
