package transcript

import (
	"strings"

	"github.com/tidwall/gjson"
)

// sidechainSearchBytes is the length of the record prefix that contains the isSidechain key.
const sidechainSearchBytes = 128

// isExcludedClaudeEntry matches sub-agent transcripts, stored tool results and the prompt history.
func isExcludedClaudeEntry(name string, isDirectory bool) bool {
	if isDirectory {
		return name == "subagents" || name == "tool-results"
	}
	return strings.HasPrefix(name, "agent-") || name == "history.jsonl"
}

// isIgnorableClaudeRecord matches sub-agent records, tool results and large metadata records.
func isIgnorableClaudeRecord(record string) bool {
	prefix := takePrefix(record, recordPrefixBytes)
	return strings.Contains(takePrefix(prefix, sidechainSearchBytes), `Sidechain":true`) ||
		strings.Contains(prefix, `_use_id":`) ||
		hasAnyPrefix(prefix, `{"type":"file-history-snapshot"`, `{"type":"progress"`)
}

func decodeClaudeRecord(r *reader, record string) {
	var recordType, message, attachment, id, sessionID, workingDirectory, timestamp, isSidechain, isMeta, isCompactSummary, origin gjson.Result
	extractFields(gjson.Parse(record),
		[]string{"type", "message", "attachment", "uuid", "sessionId", "cwd", "timestamp", "isSidechain", "isMeta", "isCompactSummary", "origin"},
		&recordType, &message, &attachment, &id, &sessionID, &workingDirectory, &timestamp, &isSidechain, &isMeta, &isCompactSummary, &origin)
	if isSidechain.Bool() || isMeta.Bool() || isCompactSummary.Bool() {
		return
	}
	var content, model gjson.Result
	extractFields(message, []string{"content", "model"}, &content, &model)
	role, filterText := RoleUser, filterClaudePrompt
	switch recordType.Str {
	case "assistant":
		if model.Str == "<synthetic>" {
			return
		}
		role, filterText = RoleAssistant, keepText
	case "user":
		if content.Get(`#(type=="tool_result")`).Exists() {
			return
		}
	case "attachment":
		if attachment.Get("type").Str != "queued_command" || attachment.Get("isMeta").Bool() {
			return
		}
		content = attachment.Get("prompt")
		origin = attachment.Get("origin")
	default:
		return
	}
	isFromTask := origin.Get("senderTaskId").Exists() || origin.Get("kind").Str == "task-notification"
	if isFromTask {
		return
	}
	r.updateSession(sessionID.Str, workingDirectory.Str)
	r.updateTimestamp(timestamp)
	r.emitMessage(role, id.Str, extractText(content, filterText))
}

// filterClaudePrompt returns the part of text that the user typed.
func filterClaudePrompt(text string) string {
	text = removeElements(text, "system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics")
	if hasAnyPrefix(text, "<command-name>", "<command-message>", "<command-args>", "<local-command-", "<bash-input>",
		"<bash-stdout>", "<bash-stderr>", "<task-notification>", "<teammate-message", "<user-prompt-submit-hook>",
		"Caveat: The messages below", "[Request interrupted", "This session is being continued", "Stop hook feedback:") {
		return ""
	}
	return text
}
