// Package transcripttest writes transcripts in the formats of OpenClaw, Claude Code and Codex.
package transcripttest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"time"

	"systole/backend/integration/transcript"
)

// Session formats the records of one conversation, with the tool's own key order.
type Session struct {
	Kind, ID string
	// Project is the working directory. The default is /home/user/project.
	Project     string
	recordCount int
}

// GetPath returns the path of the session's file under the source directory root.
func (s *Session) GetPath(root string) string {
	switch s.Kind {
	case transcript.OpenClaw:
		return filepath.Join(root, "sessions", s.ID+".jsonl")
	case transcript.Codex:
		return filepath.Join(root, "2026", "01", "05", "rollout-2026-01-05T09-00-00-"+s.ID+".jsonl")
	}
	return filepath.Join(root, "-home-user-"+filepath.Base(s.getProject()), s.ID+".jsonl")
}

// AppendRecords adds records to the session's file.
func (s *Session) AppendRecords(root string, records ...string) error {
	if err := os.MkdirAll(filepath.Dir(s.GetPath(root)), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(s.GetPath(root), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	defer file.Close()
	for _, record := range records {
		if _, err := file.WriteString(record); err != nil {
			return err
		}
	}
	return nil
}

// FormatUserMessage returns the records of a message that the user typed.
func (s *Session) FormatUserMessage(timestamp time.Time, text string) string {
	switch s.Kind {
	case transcript.OpenClaw:
		return s.formatOpenClawRecord(timestamp, `"role":"user","content":[`+formatTextBlock("text", timestamp.UTC().Format("[Mon 2006-01-02 15:04 UTC] ")+text)+`]`)
	case transcript.Codex:
		return s.formatCodexRecord(timestamp, "response_item", `"type":"message","role":"user","content":[`+formatTextBlock("input_text", text)+`]`) +
			s.formatCodexRecord(timestamp, "event_msg", `"type":"user_message","message":`+quoteJSON(text)+`,"images":[]`)
	}
	return s.formatClaudeRecord(timestamp, false, "user", `"role":"user","content":`+quoteJSON(text), "")
}

// FormatAssistantMessage returns the records of a text reply.
func (s *Session) FormatAssistantMessage(timestamp time.Time, text string) string {
	if s.Kind == transcript.Codex {
		return s.formatCodexRecord(timestamp, "event_msg", `"type":"agent_message","message":`+quoteJSON(text)) +
			s.formatCodexRecord(timestamp, "response_item", `"type":"message","role":"assistant","content":[`+formatTextBlock("output_text", text)+`]`)
	}
	return s.formatReply(timestamp, false, formatTextBlock("text", text))
}

// FormatToolCall returns the records of a tool call and its result.
func (s *Session) FormatToolCall(timestamp time.Time, input, output string) string {
	return s.formatToolExchange(timestamp, false, input, output)
}

func (s *Session) formatToolExchange(timestamp time.Time, isSidechain bool, input, output string) string {
	callID := fmt.Sprintf(`"call_%024d"`, s.recordCount)
	arguments := `{"file_path":"/home/user/project/src/app.js","content":` + quoteJSON(input) + `}`
	switch s.Kind {
	case transcript.OpenClaw:
		return s.formatReply(timestamp, false, `{"type":"toolCall","id":`+callID+`,"name":"write","arguments":`+arguments+`}`) +
			s.formatOpenClawRecord(timestamp, `"role":"toolResult","toolCallId":`+callID+`,"toolName":"write","content":[`+formatTextBlock("text", output)+`],"isError":false`)
	case transcript.Codex:
		return s.formatCodexRecord(timestamp, "response_item", `"type":"function_call","name":"shell","arguments":`+quoteJSON(arguments)+`,"call_id":`+callID) +
			s.formatCodexRecord(timestamp, "response_item", `"type":"function_call_output","call_id":`+callID+`,"output":`+quoteJSON(output)) +
			s.formatCodexRecord(timestamp, "event_msg", `"type":"token_count","info":{"total_token_usage":`+usageJSON+`,"last_token_usage":`+usageJSON+`,"model_context_window":272000},"rate_limits":{"primary":{"used_percent":1.0,"window_minutes":299,"resets_in_seconds":17940},"secondary":{"used_percent":4.0,"window_minutes":10079,"resets_in_seconds":604740}}`) +
			s.formatCodexRecord(timestamp, "turn_context", `"cwd":`+quoteJSON(s.getProject())+`,"approval_policy":"on-request","sandbox_policy":{"mode":"workspace-write","network_access":false},"model":"gpt-5-codex","summary":"auto"`)
	}
	return s.formatReply(timestamp, isSidechain, `{"type":"tool_use","id":`+callID+`,"name":"Write","input":`+arguments+`}`) +
		s.formatClaudeRecord(timestamp, isSidechain, "user", `"role":"user","content":[{"tool_use_id":`+callID+`,"type":"tool_result","content":`+quoteJSON(output)+`}]`,
			`,"toolUseResult":{"type":"text","file":{"filePath":"/home/user/project/src/app.js","content":`+quoteJSON(output)+`,"numLines":40,"startLine":1}}`)
}

func (s *Session) formatReasoning(timestamp time.Time, reasoning, signature string) string {
	if s.Kind == transcript.Codex {
		return s.formatCodexRecord(timestamp, "response_item", `"type":"reasoning","summary":[`+formatTextBlock("summary_text", reasoning)+`],"content":null,"encrypted_content":`+quoteJSON(signature))
	}
	return s.formatReply(timestamp, false, `{"type":"thinking","thinking":`+quoteJSON(reasoning)+`,"signature":`+quoteJSON(signature)+`}`)
}

func (s *Session) formatImageMessage(timestamp time.Time, text, data string) string {
	return s.formatClaudeRecord(timestamp, false, "user", `"role":"user","content":[{"type":"image","source":{"type":"base64","media_type":"image/png","data":"`+data+`"}},`+formatTextBlock("text", text)+`]`, "")
}

const usageJSON = `{"input_tokens":13797,"cache_creation_input_tokens":412,"cache_read_input_tokens":18230,"output_tokens":210,"total_tokens":32649}`

func (s *Session) formatReply(timestamp time.Time, isSidechain bool, content string) string {
	if s.Kind == transcript.OpenClaw {
		return s.formatOpenClawRecord(timestamp, `"role":"assistant","content":[`+content+`],"api":"openai-completions","provider":"local","model":"model-1","usage":`+usageJSON+`,"stopReason":"stop"`)
	}
	return s.formatClaudeRecord(timestamp, isSidechain, "assistant", `"model":"claude-sonnet-4-5","id":"msg_017qPCFf6YmMExyMJ5meuqtY","type":"message","role":"assistant","content":[`+content+`],"stop_reason":null,"stop_sequence":null,"usage":`+usageJSON,
		`,"requestId":"req_011CULwZ2ZzC8r7T9mGqL3xB"`)
}

func (s *Session) formatClaudeRecord(timestamp time.Time, isSidechain bool, typeName, message, extraFields string) string {
	return fmt.Sprintf(`{"parentUuid":"%s","isSidechain":%t,"userType":"external","cwd":%s,"sessionId":"%s","version":"2.1.17","gitBranch":"main","type":"%s","message":{%s},"uuid":"%s","timestamp":"%s"%s}`+"\n",
		s.generateUUID(0), isSidechain, quoteJSON(s.getProject()), s.ID, typeName, message, s.generateUUID(1), formatTimestamp(timestamp), extraFields)
}

func (s *Session) formatOpenClawRecord(timestamp time.Time, message string) string {
	header := ""
	if s.recordCount == 0 {
		header = fmt.Sprintf(`{"type":"session","version":3,"id":"%s","timestamp":"%s","cwd":%s}`+"\n", s.ID, formatTimestamp(timestamp), quoteJSON(s.getProject()))
	}
	return header + fmt.Sprintf(`{"type":"message","id":"%.8s","parentId":"%.8[1]s","timestamp":"%s","message":{%s,"timestamp":%d}}`+"\n",
		s.generateUUID(1), formatTimestamp(timestamp), message, timestamp.UnixMilli())
}

func (s *Session) formatCodexRecord(timestamp time.Time, typeName, payload string) string {
	header := ""
	s.recordCount++
	if s.recordCount == 1 {
		header = s.formatCodexRecord(timestamp, "session_meta", fmt.Sprintf(`"id":"%s","cwd":%s,"originator":"codex_cli_rs","source":"cli"`, s.ID, quoteJSON(s.getProject()))) +
			s.formatCodexRecord(timestamp, "response_item", `"type":"message","role":"user","content":[`+formatTextBlock("input_text", "<environment_context>\n</environment_context>")+`]`)
	}
	return header + fmt.Sprintf(`{"timestamp":"%s","type":"%s","payload":{%s}}`+"\n", formatTimestamp(timestamp), typeName, payload)
}

func (s *Session) generateUUID(increment int) string {
	s.recordCount += increment
	return fmt.Sprintf("%08x-7651-404b-ba1a-%012x", crc32.ChecksumIEEE(fmt.Append(nil, s.ID, "/", s.recordCount)), s.recordCount)
}

func (s *Session) getProject() string {
	if s.Project == "" {
		return "/home/user/project"
	}
	return s.Project
}

func formatTimestamp(timestamp time.Time) string {
	return timestamp.UTC().Format("2006-01-02T15:04:05.000Z")
}

func formatTextBlock(typeName, text string) string {
	return `{"type":"` + typeName + `","text":` + quoteJSON(text) + `}`
}

func quoteJSON(text string) string {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // Encoding a string cannot fail.
	return string(bytes.TrimSpace(buffer.Bytes()))
}
