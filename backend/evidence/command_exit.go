package evidence

import (
	"strings"

	"systole/backend/base/locale"
	"systole/backend/base/redact"
)

const (
	outputTailBytes = 500
	// redactedTailBytes is larger than outputTailBytes, so that a secret that the tail cuts is still recognized.
	redactedTailBytes = 16 << 10
)

// DescribeCommandExit returns how a command ended, followed by the end of its output.
func DescribeCommandExit(output Snapshot, lang locale.Language) string {
	summary := output.FormatSummary()
	if output.Err != nil && lang != locale.English {
		summary = lang.FormatError(output.Err)
	}
	return strings.TrimSpace(summary + "\n" + ExtractOutputTail(output.Text))
}

// ExtractOutputTail returns the redacted end of output, where a failing command usually gives the cause.
func ExtractOutputTail(output string) string {
	output = strings.TrimSpace(redact.MaskSecrets(output[max(len(output)-redactedTailBytes, 0):]))
	return strings.ToValidUTF8(output[max(len(output)-outputTailBytes, 0):], "")
}
