package transcript_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"systole/backend/integration/transcript"
)

func quoteJSON(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}

func formatOpenClawRecord(role, text string) string {
	return `{"type":"message","message":{"role":"` + role + `","content":` + quoteJSON(text) + `}}`
}

func formatClaudeRecord(text, extraFields string) string {
	return `{"type": "user", "message": {"content": ` + quoteJSON(text) + `}` + extraFields + `}`
}

func formatCodexRecord(second, role, text string) string {
	return `{"timestamp":"2026-03-02T12:00:0` + second + `Z","type":"response_item","payload":{"type":"message","role":"` + role +
		`","content":[{"type":"input_text","text":` + quoteJSON(text) + `}]}}`
}

func formatCodexHeader(extraFields string) string {
	return `{"timestamp":"2026-03-02T12:00:00Z","type":"session_meta","payload":{"id":"c1"` + extraFields + `}}`
}

func TestRead_YieldsOnlyConversationMessages(t *testing.T) {
	const fencedJSON = "\n```json\n{\"id\": 1}\n```\n\n"
	for name, test := range map[string]struct {
		kind              string
		records, expected []string
	}{
		"envelopes": {transcript.OpenClaw, []string{
			formatOpenClawRecord("user", "System: [2026-02-01 14:02:05 PST] Connected.\n\nConversation info (untrusted metadata):"+fencedJSON+"Sender (untrusted metadata):"+fencedJSON+"[周二 2026-02-03 10:00 GMT+8] 你好\n[message_id: 7]"),
			formatOpenClawRecord("user", "<active_memory_plugin>old</active_memory_plugin>\n[Telegram Lin id:12 +3m 2026-02-03 10:03 UTC] [media attached: a.png] look"),
			formatOpenClawRecord("user", "[draft] System: [sic] stays"),
		}, []string{"u:你好", "u:look", "u:[draft] System: [sic] stays"}},
		"heartbeats and cron": {transcript.OpenClaw, []string{
			formatOpenClawRecord("user", "Read HEARTBEAT.md if it exists."), formatOpenClawRecord("assistant", "The disk is full."),
			formatOpenClawRecord("user", "My own pulse prompt"), formatOpenClawRecord("assistant", "**HEARTBEAT_OK**"),
			formatOpenClawRecord("user", "Another pulse"), `{"type":"message","message":{"role":"assistant","content":[{"type":"toolCall","name":"heartbeat_respond"}]}}`,
			formatOpenClawRecord("user", "[cron:1 backup 2026-02-03 10:00] run"), formatOpenClawRecord("assistant", "Ran."),
			formatOpenClawRecord("user", "just chatting"), formatOpenClawRecord("assistant", "NO_REPLY"),
			`{"type":"message","message":{"role":"assistant","model":"delivery-mirror","content":"copy"}}`,
		}, []string{"u:just chatting"}},
		"user prompt is not a heartbeat": {transcript.OpenClaw, []string{
			formatOpenClawRecord("user", "[Tue 2027-01-05 17:00 GMT+8] I am moving"), formatOpenClawRecord("assistant", "HEARTBEAT_OK"),
			formatOpenClawRecord("user", "Check my things"), formatOpenClawRecord("assistant", "一切正常 HEARTBEAT_OK"),
			formatOpenClawRecord("user", "What does it reply?"), formatOpenClawRecord("assistant", "Just HEARTBEAT_OK"),
			`{"type":"session","version":4,"id":"s"}`, formatOpenClawRecord("user", "unmarked"), formatOpenClawRecord("assistant", "HEARTBEAT_OK"),
		}, []string{"u:I am moving", "u:What does it reply?", "a:Just HEARTBEAT_OK", "u:unmarked"}},
		"bracket typed by the user": {transcript.OpenClaw, []string{
			formatOpenClawRecord("user", "[周二 2027-01-05 17:01 GMT+8] [Sat 2027-01-09 10:00] dentist"), formatOpenClawRecord("user", "[2027-01-09 10:00 dentist] note it"),
		}, []string{"u:[Sat 2027-01-09 10:00] dentist", "u:[2027-01-09 10:00 dentist] note it"}},
		"Systole's own requests": {transcript.OpenClaw, []string{
			formatOpenClawRecord("user", "System: [systole] Summarise."), formatOpenClawRecord("assistant", "{}"),
			formatOpenClawRecord("system", "[systole] Judge."), formatOpenClawRecord("user", "the checklist"), formatOpenClawRecord("assistant", "fine"),
			formatOpenClawRecord("user", "what does [systole] mean?"),
		}, []string{"u:what does [systole] mean?"}},
		"repeated text": {transcript.OpenClaw, []string{formatOpenClawRecord("user", "yes"), formatOpenClawRecord("user", "yes")}, []string{"u:yes", "u:yes"}},
		"injected context": {transcript.ClaudeCode, []string{
			formatClaudeRecord("meta", `, "isMeta": true`), formatClaudeRecord("side", `, "isSidechain": true`), formatClaudeRecord("summary", `, "isCompactSummary": true`),
			formatClaudeRecord("<command-name>/clear</command-name>", ""), formatClaudeRecord("<system-reminder>rule</system-reminder>\nreal", ""),
			formatClaudeRecord(`Caveat: it has "tool_use_id": and "isSidechain":true in it`, ""),
			`{"type":"user","message":{"content":[{"type":"tool_result","content":"x"},{"type":"text","text":"loaded"}]}}`,
			`{"type":"attachment","attachment":{"type":"queued_command","prompt":[{"type":"text","text":"queued"}]}}`,
			`{"type":"assistant","message":{"model":"<synthetic>","content":[{"type":"text","text":"API error"}]}}`,
		}, []string{"u:real", `u:Caveat: it has "tool_use_id": and "isSidechain":true in it`, "u:queued"}},
		"codex context": {transcript.Codex, []string{
			formatCodexHeader(""), formatCodexRecord("1", "developer", "rules"), formatCodexRecord("1", "user", "# AGENTS.md instructions"),
			formatCodexRecord("2", "user", "# Context from my IDE setup:\n\n## My request for Codex:\nfix it"),
		}, []string{"u:fix it"}},
		"codex fork": {transcript.Codex, []string{
			formatCodexHeader(`,"forked_from_id":"c0"`), formatCodexRecord("0", "user", "replayed"), formatCodexRecord("5", "user", "new"),
		}, []string{"u:new"}},
		"codex sub-agent": {transcript.Codex, []string{formatCodexHeader(`,"source":{"subagent":"review"}`), formatCodexRecord("5", "user", "review")}, nil},
		"codex events without items": {transcript.Codex, []string{
			`{"type":"event_msg","payload":{"type":"user_message","message":"hi"}}`, `{"type":"event_msg","payload":{"type":"agent_message","message":"hello"}}`,
		}, []string{"u:hi", "a:hello"}},
		"legacy codex format": {transcript.Codex, []string{
			`{"id":"c1","timestamp":"2025-08-01T10:00:00Z"}`, `{"record_type":"state"}`,
			`{"type":"message","role":"user","content":[{"type":"input_text","text":"go"}]}`,
			`{"content":[{"type":"input_text","text":"go"}],"role":"user","type":"message"}`,
		}, []string{"u:go", "u:go"}},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			writeFile(t, filepath.Join(root, "s.jsonl"), strings.Join(test.records, "\n")+"\n")
			reader := newIncrementalReader(test.kind, root)
			assertStrings(t, reader.readNewMessages(t), test.expected...)
			assertStrings(t, reader.errorMessages)
		})
	}
}
