package transcript

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"slices"

	"github.com/tidwall/gjson"
)

// contextSizeSearchBytes is the length of the file suffix that is searched for a token count.
const contextSizeSearchBytes = 512 << 10

// usageKeys are the fields of message.usage that add up to the context usage.
var usageKeys = []string{
	"input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens", // Claude Code
	"input", "cacheRead", "cacheWrite", "output", // OpenClaw
}

// ContextSize is a conversation's context usage as its tool counts it. The count includes tool calls
// and instructions, which are most of the context and appear in no Message.
type ContextSize struct {
	Known  bool `json:"known,omitempty"`
	Tokens int  `json:"tokens,omitempty"`
	// Window is the model's context limit in tokens, or 0 if it is unknown.
	Window int `json:"window,omitempty"`
}

// ReadContextSize returns the current context usage of entry, a transcript of source. previous is the
// result of the last call for entry. The limit is the one that the tool records, or else the one that
// the name of the model implies.
func ReadContextSize(source Source, entry Transcript, previous ContextSize) ContextSize {
	size := readLastContextSize(entry, previous)
	if openClaw, ok := source.(*openClawSource); ok {
		size.Window = cmp.Or(openClaw.readContextLimit(entry), size.Window)
	}
	return size
}

// readLastContextSize returns the last token count in the file of entry. It returns previous if the
// last contextSizeSearchBytes contain none, or if entry is not an uncompressed file.
func readLastContextSize(entry Transcript, previous ContextSize) ContextSize {
	file, err := os.Open(entry.Key)
	if err != nil {
		return previous
	}
	defer file.Close()
	suffix, _ := io.ReadAll(io.NewSectionReader(file, max(entry.Size-contextSizeSearchBytes, 0), contextSizeSearchBytes))
	for _, line := range slices.Backward(bytes.Split(suffix, []byte("\n"))) {
		record := trimLine(line)
		if size := parseContextSize(gjson.Parse(record), previous.Window); size.Known && gjson.Valid(record) {
			return size
		}
	}
	return previous
}

// parseContextSize returns previousWindow as the limit for a record that names neither a limit nor a model.
func parseContextSize(record gjson.Result, previousWindow int) ContextSize {
	if record.Get("isSidechain").Bool() {
		return ContextSize{}
	}
	if clearsContext(record) {
		return ContextSize{Known: true, Window: previousWindow}
	}
	var size ContextSize
	if record.Get("type").Str == "event_msg" {
		info := record.Get("payload.info")
		size.Tokens = int(info.Get("last_token_usage.total_tokens").Int())
		size.Window = cmp.Or(int(info.Get("model_context_window").Int()), previousWindow)
	} else {
		usage := record.Get("message.usage")
		for _, key := range usageKeys {
			size.Tokens += int(usage.Get(key).Int())
		}
		size.Window = inferContextLimit(record.Get("message.model").Str, size.Tokens)
	}
	size.Known = size.Tokens > 0
	return size
}

// clearsContext reports whether record marks a compaction or a reset.
func clearsContext(record gjson.Result) bool {
	switch record.Get("type").Str {
	case "compacted", "compaction", "reset":
		return true
	}
	return record.Get("subtype").Str == "compact_boundary"
}
