package transcript

import (
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"systole/backend/base/instant"
)

// forkReplayDuration is the period after a fork's header whose records are copies of the parent's history.
const forkReplayDuration = 500 * time.Millisecond

// codexTurnState deduplicates the two streams in which Codex stores each message: response items and
// events. Items are preferred. Some files have none, so a role's events are used until its first item.
type codexTurnState struct {
	HasUserItems      bool `json:"user_items,omitempty"`
	HasAssistantItems bool `json:"assistant_items,omitempty"`
	// LastEventRole is the role of the last message if it came from an event, and "" otherwise.
	LastEventRole Role `json:"event,omitempty"`
	// ReplayEndsAt is the end of a fork's copy of its parent's history.
	ReplayEndsAt instant.Time `json:"replay,omitempty"`
}

func isExcludedCodexEntry(name string, isDirectory bool) bool {
	return !isDirectory && (name == "history.jsonl" || name == "session_index.jsonl")
}

func isIgnorableCodexRecord(record string) bool {
	prefix := takePrefix(record, recordPrefixBytes)
	switch gjson.Get(prefix, "type").Str {
	case "", "session_meta", "message":
		return false
	case "response_item", "event_msg":
		payloadType := gjson.Get(prefix, "payload.type").Str
		return !slices.Contains([]string{"", "message", "user_message", "agent_message"}, payloadType)
	}
	return true
}

func decodeCodexRecord(r *reader, record string) {
	var recordType, payload, timestamp gjson.Result
	object := gjson.Parse(record)
	extractFields(object, []string{"type", "payload", "timestamp"}, &recordType, &payload, &timestamp)
	r.updateTimestamp(timestamp)
	switch recordType.Str {
	case "session_meta":
		r.handleCodexHeader(payload)
	case "response_item":
		r.handleCodexItem(payload)
	case "event_msg":
		r.handleCodexEvent(payload)
	case "message": // The legacy format has no payload envelope.
		r.handleCodexItem(object)
	case "":
		r.handleCodexHeader(object)
	}
}

// handleCodexHeader uses only the first header. Later headers are copied from a parent session.
func (r *reader) handleCodexHeader(header gjson.Result) {
	turn := &r.Cursor.Turn
	if turn.SessionID != "" {
		return
	}
	r.updateSession(header.Get("id").Str, header.Get("cwd").Str)
	isSubAgent := header.Get("source.subagent").Exists() || header.Get("parent_thread_id").Str != ""
	isStartedBySystole := isSystolePrompt(header.Get("instructions").Str) || isSystolePrompt(header.Get("base_instructions.text").Str)
	turn.IsAutomatedSession = isSubAgent || isStartedBySystole
	if header.Get("forked_from_id").Str != "" {
		turn.ReplayEndsAt = r.Cursor.At.Add(forkReplayDuration)
	}
}

func (r *reader) handleCodexItem(item gjson.Result) {
	var itemType, role, content gjson.Result
	extractFields(item, []string{"type", "role", "content"}, &itemType, &role, &content)
	if itemType.Str != "message" {
		return
	}
	switch Role(role.Str) {
	case RoleUser:
		r.emitCodexItemMessage(RoleUser, extractText(content, filterCodexPrompt))
	case RoleAssistant:
		r.emitCodexItemMessage(RoleAssistant, extractText(content, keepText))
	default:
		r.handleSystemPrompt(extractText(content, keepText))
	}
}

func (r *reader) handleCodexEvent(event gjson.Result) {
	turn := &r.Cursor.Turn
	switch eventType := event.Get("type").Str; {
	case eventType == "user_message" && !turn.HasUserItems:
		r.emitCodexEventMessage(RoleUser, extractText(event.Get("message"), filterCodexPrompt))
	case eventType == "agent_message" && !turn.HasAssistantItems:
		r.emitCodexEventMessage(RoleAssistant, extractText(event.Get("message"), keepText))
	}
}

// emitCodexItemMessage emits the message of a response item, unless the preceding event already did.
func (r *reader) emitCodexItemMessage(role Role, text string) {
	if text == "" || r.isReplayingParent() {
		return
	}
	turn := &r.Cursor.Turn
	isDuplicate := turn.LastEventRole == role
	turn.LastEventRole = ""
	if role == RoleUser {
		turn.HasUserItems = true
	} else {
		turn.HasAssistantItems = true
	}
	if !isDuplicate {
		r.emitMessage(role, "", text)
	}
}

func (r *reader) emitCodexEventMessage(role Role, text string) {
	if text == "" || r.isReplayingParent() {
		return
	}
	r.Cursor.Turn.LastEventRole = role
	r.emitMessage(role, "", text)
}

func (r *reader) isReplayingParent() bool {
	replayEndsAt := r.Cursor.Turn.ReplayEndsAt
	return replayEndsAt != 0 && r.Cursor.At <= replayEndsAt
}

// filterCodexPrompt returns the part of text that the user typed.
func filterCodexPrompt(text string) string {
	if hasAnyPrefix(text, "<environment_context>", "<user_instructions>", "# AGENTS.md", "<INSTRUCTIONS>", "<skill>",
		"<recommended_plugins>", "<turn_aborted>", "<subagent_notification>", "<user_shell_command>", "<user_action>",
		"<permissions instructions>", "<codex_internal_context", "<goal_context>", "<hook_prompt", "<image name=", "<image>", "</image>") {
		return ""
	}
	if _, request, hasRequest := strings.Cut(text, "## My request for Codex:"); hasRequest && strings.HasPrefix(text, "# ") {
		return strings.TrimSpace(request)
	}
	return text
}
