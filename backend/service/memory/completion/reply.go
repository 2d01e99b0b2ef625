package completion

import (
	"strings"

	"github.com/tidwall/gjson"

	"systole/backend/base/textmatch"
	"systole/backend/service/memory/notetext"
)

// Both patterns apply to the result of notetext.Normalize.
var (
	// emptyResultPattern must match the whole reply: "No changes were made to prod" is a real summary.
	emptyResultPattern = textmatch.CompileLazily(`^(?:|none|null|json|unchanged|(?:thereis)?nothing(?:new|lasting)?(?:to(?:keep|note|add|record|remember|report|save|summari[sz]e)|` +
		`(?:is)?worth(?:keeping|noting|recording|remembering|saving))?(?:here|inthisconversation)?|no(?:new|lasting)?(?:changes|updates|facts)(?:needed|toadd|tokeep)?|` +
		`(?:无|没有)(?:值得|需要?)?(?:记录|保留|记住|更新|添加|总结)?的?(?:新的?)?(?:内容|信息|事项|事实|变化)?)$`)
	nonAnswerPattern = textmatch.CompileLazily(`^(?:heartbeatok|noreply|ok|okay|allclear|allgood|nothingneedsattention|一切正常|好的)+$|` +
		`^(?:(?:i|im|iam)?sorry|iapologi[sz]e|asanai|icannot|icant|i(?:am|m)(?:unable|notable)|很?抱歉|对不起|我无法|我不能)`)
)

// isEmptyResultReply reports whether reply states only that there is nothing to record.
func isEmptyResultReply(reply string) bool {
	return emptyResultPattern().MatchString(notetext.Normalize(reply))
}

// IsNonAnswer reports whether text is an all-clear token such as HEARTBEAT_OK, or the model declining
// the request. Neither contains information about the input.
func IsNonAnswer(text string) bool { return nonAnswerPattern().MatchString(notetext.Normalize(text)) }

// ExtractJSON returns the JSON object or array in reply, with or without a code fence. looksLikeJSON
// is also true if the JSON is malformed; value does not exist then.
func ExtractJSON(reply string) (value gjson.Result, looksLikeJSON bool) {
	for _, brackets := range []string{"{}", "[]"} {
		start, end := strings.IndexByte(reply, brackets[0]), strings.LastIndexByte(reply, brackets[1])
		if start < 0 || end <= start {
			continue
		}
		startsWithString := strings.HasPrefix(strings.TrimLeft(reply[start:], "{[ \t\r\n"), `"`)
		isArrayElement := strings.HasSuffix(strings.TrimSpace(reply[:start]), "[")
		if candidate := reply[start : end+1]; startsWithString && !isArrayElement && gjson.Valid(candidate) {
			return gjson.Parse(candidate), true
		}
	}
	return gjson.Result{}, strings.HasPrefix(reply, "{") || strings.HasPrefix(reply, "```json")
}
