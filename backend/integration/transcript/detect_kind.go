package transcript

import (
	"bytes"
	"cmp"
	"io"
	"os"

	"github.com/tidwall/gjson"

	"systole/backend/base/apperror"
)

// Kind detection reads the first detectionSampleBytes of at most detectionSampleCount files.
const (
	detectionSampleCount = 20
	detectionSampleBytes = 64 << 10
)

// ValidateKind returns an error if the sampled transcripts under root all belong to a tool other
// than kind, because such a source would yield no messages.
func ValidateKind(kind, root string) error {
	otherKind := ""
	if _, err := os.Stat(buildDatabasePath(root)); err == nil {
		otherKind = OpenClaw
	}
	source := directorySource{root: root, isExcluded: isExcludedCodexEntry}
	transcripts, _ := source.Scan() // The command that adds the source reports scan errors.
	for _, entry := range transcripts[:min(len(transcripts), detectionSampleCount)] {
		detectedKind := detectFileKind(entry.Key)
		if detectedKind == kind {
			return nil
		}
		otherKind = cmp.Or(otherKind, detectedKind)
	}
	if otherKind == "" || otherKind == kind {
		return nil
	}
	return apperror.CodeInvalid.Errorf("%s contains conversations of %s, not of %s", "%s 中是 %s 的对话，而不是 %s 的", root, otherKind, kind)
}

// detectFileKind identifies the tool that wrote path from its first records. It returns "" if it cannot.
func detectFileKind(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	sample, _ := io.ReadAll(io.LimitReader(file, detectionSampleBytes))
	for line := range bytes.Lines(sample) {
		record := gjson.Parse(trimLine(line))
		switch record.Get("type").Str {
		case "session_meta", "response_item", "event_msg":
			return Codex
		case "user", "assistant":
			return ClaudeCode
		case "session":
			return OpenClaw
		case "message":
			if record.Get("message.role").Exists() {
				return OpenClaw
			}
		}
	}
	return ""
}
