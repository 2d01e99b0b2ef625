package memory

import (
	"context"

	"github.com/tidwall/gjson"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/service/memory/completion"
	"systole/backend/service/memory/config"
	"systole/backend/service/memory/notetext"
)

// CompleteJSON makes one model call with the memory timeout, and passes the JSON in the reply to
// parseReply, which reports whether it is valid. A reply such as "nothing to add" is a success and
// is not passed to parseReply.
func (m *Memory) CompleteJSON(ctx context.Context, instructions, input string, parseReply func(gjson.Result) bool) (heartbeat.Usage, error) {
	snapshot, err := config.LoadSnapshot(&m.Files)
	if err != nil {
		return heartbeat.Usage{}, err
	}
	client := completion.Client{Model: m.Model, Settings: snapshot.Settings}
	err = client.CompleteOnce(ctx, completion.NewRequest(instructions, input), func(reply string) bool {
		value, _ := completion.ExtractJSON(reply)
		return value.Exists() && parseReply(value)
	})
	return client.Usage, err
}

// DescribeModelError converts the error of a model call to a bilingual error for the user.
func DescribeModelError(err error) *apperror.Error { return completion.DescribeError(err) }

// NormalizeText returns the letters and digits of text in lower case, with full-width characters
// converted to ASCII.
func NormalizeText(text string) string {
	return notetext.Normalize(string(notetext.AppendFolded(nil, []byte(text))))
}

// DiffLines returns the diff from oldText to newText in the format of the change history.
func DiffLines(oldText, newText string) []heartbeat.DiffLine {
	return notetext.DiffLines(oldText, newText)
}
