package transcript

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

const (
	heartbeatOKToken  = "HEARTBEAT_OK"
	heartbeatToolName = "heartbeat_respond"
	// maxAcknowledgementLength is OpenClaw's ackMaxChars: the number of characters beside
	// heartbeatOKToken up to which a reply is an acknowledgement.
	maxAcknowledgementLength = 300
	// heartbeatMarkingVersion is the first session format version that labels heartbeat prompts.
	heartbeatMarkingVersion = 4
	// openClawRoleSearchBytes is the length of the record prefix that contains its type and role.
	openClawRoleSearchBytes = 256
)

func isIgnorableOpenClawRecord(record string) bool {
	prefix := takePrefix(record, openClawRoleSearchBytes)
	if !strings.HasPrefix(prefix, `{"type":`) {
		return false
	}
	switch gjson.Get(prefix, "type").Str {
	case "session", "reset":
		return false
	case "message":
		return strings.Contains(prefix, `Result",`) && gjson.Get(prefix, "message.role").Str == "toolResult"
	}
	return true
}

func decodeOpenClawRecord(r *reader, record string) {
	var recordType, id, timestamp, workingDirectory, message gjson.Result
	extractFields(gjson.Parse(record), []string{"type", "id", "timestamp", "cwd", "message"}, &recordType, &id, &timestamp, &workingDirectory, &message)
	cursor := &r.Cursor
	switch recordType.Str {
	case "session":
		r.updateSession(id.Str, workingDirectory.Str)
		r.updateTimestamp(timestamp)
		cursor.Turn.MarksHeartbeats = gjson.Get(record, "version").Int() >= heartbeatMarkingVersion
	case "reset":
		r.Resets = append(r.Resets, cursor.Conversation)
		cursor.Turn.ResetCount++
		cursor.Conversation = cursor.Turn.SessionID + "#" + strconv.Itoa(cursor.Turn.ResetCount+1)
	case "message":
		r.handleOpenClawMessage(id.Str, timestamp, message)
	}
}

func (r *reader) handleOpenClawMessage(recordID string, recordTimestamp, message gjson.Result) {
	var role, content, model, provenance, messageTimestamp gjson.Result
	extractFields(message, []string{"role", "content", "model", "provenance", "timestamp"}, &role, &content, &model, &provenance, &messageTimestamp)
	r.updateTimestamp(recordTimestamp, messageTimestamp)
	switch Role(role.Str) {
	case RoleUser:
		r.handleOpenClawPrompt(recordID, extractText(content, keepText), provenance)
	case RoleAssistant:
		if model.Str != "delivery-mirror" && model.Str != "gateway-injected" {
			r.handleOpenClawReply(recordID, content)
		}
	case "system", "developer":
		r.handleSystemPrompt(extractText(content, keepText))
	}
}

func (r *reader) handleOpenClawPrompt(recordID, prompt string, provenance gjson.Result) {
	turn := &r.Cursor.Turn
	text, hasSenderMetadata := removeEnvelope(prompt)
	if turn.MessageCount == 0 && hasAnyPrefix(text, "[Subagent Context]", "[Subagent Task]") {
		turn.IsAutomatedSession = true
		return
	}
	provenanceKind := provenance.Get("kind").Str
	isFromUser := provenanceKind == "external_user"
	isFromProgram := provenanceKind != "" && !isFromUser || provenance.Get("sourceTool").Str == "heartbeat"
	isSystemEvent := text == "" && strings.HasPrefix(prompt, "System")
	if isFromProgram || isSystemEvent || isAutomatedPrompt(text) {
		r.skipReplies()
		return
	}
	turn.SkipsReplies = false // An image without text emits no message, but its reply counts.
	isFromChannel := hasSenderMetadata && !strings.Contains(text, "\nCurrent time: ")
	turn.IsHumanPrompt = isFromUser || turn.MarksHeartbeats || isFromChannel
	r.emitMessage(RoleUser, recordID, text)
}

func isAutomatedPrompt(text string) bool {
	return strings.Contains(text, "\nWhen reading HEARTBEAT.md, use workspace file") || hasAnyPrefix(text,
		"[OpenClaw heartbeat poll]", "Read HEARTBEAT.md if it exists", "Run the following periodic tasks", "[cron:",
		"A new session was started via /new or /reset", "Pre-compaction memory flush", "[System Message]", "[Subagent ",
		"A scheduled reminder has been triggered", "An async command you ran earlier has completed", "[Inter-session message]")
}

// handleOpenClawReply emits a reply. It also detects a heartbeat with a custom prompt from its reply
// and discards that prompt, unless a person is known to have written it.
func (r *reader) handleOpenClawReply(recordID string, content gjson.Result) {
	text := extractText(content, filterOpenClawReply)
	unformattedText := strings.Trim(text, "*`.。! \n")
	isHeartbeatReply := unformattedText == heartbeatOKToken || callsHeartbeatTool(content)
	switch {
	case !r.Cursor.Turn.IsHumanPrompt && (isHeartbeatReply || r.isAcknowledgement(unformattedText)):
		r.pendingMessage = nil
		r.skipReplies()
	case !isHeartbeatReply && unformattedText != "NO_REPLY":
		r.emitMessage(RoleAssistant, recordID, text)
	}
}

func filterOpenClawReply(text string) string {
	return strings.TrimSpace(strings.TrimPrefix(removeMediaMarkers(text), "[[reply_to_current]]"))
}

func callsHeartbeatTool(content gjson.Result) bool {
	return strings.Contains(content.Raw, heartbeatToolName) && content.Get(`#(name=="`+heartbeatToolName+`")`).Exists()
}

// isAcknowledgement applies OpenClaw's rule: a short reply that starts or ends with heartbeatOKToken.
// The answer to a question is excluded, because it may only mention the token.
func (r *reader) isAcknowledgement(reply string) bool {
	hasToken := strings.HasPrefix(reply, heartbeatOKToken) || strings.HasSuffix(reply, heartbeatOKToken)
	if !hasToken || utf8.RuneCountInString(reply) > maxAcknowledgementLength+len(heartbeatOKToken) {
		return false
	}
	return r.pendingMessage == nil || !isQuestion(r.pendingMessage.Text)
}

func isQuestion(text string) bool {
	return strings.HasSuffix(text, "?") || strings.HasSuffix(text, "？")
}
