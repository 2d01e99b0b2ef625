package evaluator

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"systole/backend/api/heartbeat"
	"systole/backend/base/textmatch"
)

var (
	codeFencePattern        = textmatch.CompileLazily("(?m)^[ \t]*(?:```|~~~)+[a-z]*[ \t]*\r?$|```")
	markupTagPattern        = textmatch.CompileLazily(`</?(?:b|i|em|strong|code|p|final|answer|response|result)>`)
	silenceTokenPattern     = textmatch.CompileLazily("(?i)[*_`\"'“\\[(【]*(?:HEARTBEAT\\\\?[_ -]OK|NO\\\\?_REPLY)(?:[@_][a-z0-9]|[*_`\"'”\\])】]*[.!。！]?)")
	identifierSuffixPattern = textmatch.CompileLazily(`(?i)[@_][a-z0-9]$`)
	clauseSeparatorPattern  = textmatch.CompileLazily(`[.,;:!?\n。、—–]+|\s-\s|\sand\s`)
	urgentKeywordPattern    = textmatch.CompileLazily(`(?i)\b(?:critical|urgent|emergency|severe)|紧急|緊急|严重|嚴重`)
	negatedUrgencyPattern   = textmatch.CompileLazily(`(?i)\b(?:no|not|non|nothing)[ -](?:\w+ )?(?:critical|urgent|emergency|severe)|[不非无没]有?太?(?:紧急|严重)`)

	// foreignJSONPattern matches a reply that is one JSON value with string keys, or null.
	foreignJSONPattern = textmatch.CompileLazily(`(?s)^(?:null|\[?\s*\{\s*".*[}\]])$`)

	// File names and item numbers contain periods that do not end a clause.
	fileNamePattern   = textmatch.CompileLazily(`[\w/-]+\.(?:log|md|txt|csv|json|ya?ml)\b`)
	itemNumberPattern = textmatch.CompileLazily(`(?m)^[ \t]*(?:\d{1,2}[.)]\s|\d{1,2}、)|\bitem \d{1,2}\b|第 ?\d{1,2} ?项`)

	// An all-clear pattern must match a whole clause, so that "not all clear" and "fine, but…" do not match.
	englishAllClearPattern = textmatch.CompileLazily(`^(?:(?:status|result|heartbeat|currently|so) )?(?:` +
		`(?:(?:all|everything|everythings|it|its|things|all(?: the)?(?: \d+)? (?:checks|systems|items|tasks|services))(?: (?:is|are|looks?|seems?))? |looks )?` +
		`(?:ok|okay|fine|good|clear|well|normal|nominal|healthy|quiet|green|pass|passed|in order|operational|(?:running|working) (?:normally|fine|smoothly|as expected))` +
		`|(?:there (?:is|are) |theres )?nothing(?: (?:new|else|urgent))?(?: (?:to (?:report|do|flag|note)|(?:that )?(?:needs|requires) (?:your )?attention|(?:has )?changed))?` +
		`|(?:there (?:is|are) )?no (?:new |further |urgent )?(?:issues?|problems?|alerts?|errors?|news|updates?|changes?|actions?|attention)` +
		`(?: (?:is |are |were )?(?:found|detected|needed|required|to report))?` +
		`|(?:there (?:is|are|were) |(?:i )?found |file (?:has|shows) )?no (?:new )?(?:issues?|problems?|errors?|failures?)(?: (?:were )?(?:found|detected))?` +
		`(?: in (?:the )?\w+(?: logs?| files?)?)?|(?:i |ive |i have )(?:checked|reviewed) (?:the )?\w+(?: logs?| files?)?` +
		`|(?:heartbeat |all )?checks? (?:completed?|done)|none` +
		`)(?: (?:now|right now|for now|today|here|at this time|at the moment))?$`)
	chineseAllClearPattern = textmatch.CompileLazily(`^(?:目前|当前|當前|暂时|暫時|本次|今天)?(?:` +
		`(?:一切|全部|所有)?(?:心跳)?(?:检查|檢查|系统|系統|服务|项目|事项|状态|狀態)?项?(?:一切|运行|均|都|全部)*(?:正常|良好|安好|顺利|通过|完成|完毕|ok|好)` +
		// A negation must apply to a problem or to a need. 未处理 (not handled) and 没有报告 (no report) are problems.
		`|(?:(?:日志|日誌|文件|file)[中里裡]?)?(?:暂|暫|均|都)?(?:(?:没有?|沒有?|无|無)(?:发现|發現)?|未(?:发现|發現|见|見|出现|出現))(?:任何|什么|新的?|紧急的?)?` +
		`(?:(?:(?:需要?|待)(?:你|您)?` + chineseActions + `的?)?` + chineseProblems + `(?:需要?` + chineseActions + `|发生|可报)?|需要?(?:你|您)?` + chineseActions + `的?)` +
		`|(?:暂|暫)?(?:无|無))了?$`)
	// labelPattern matches a clause that only labels the next one, such as "Status:".
	labelPattern = textmatch.CompileLazily(`^(?:status|result|heartbeat|heartbeat (?:status|result)|状态|结果)?$`)
	// introductionPattern matches a clause that only introduces JSON, such as "here is the result".
	introductionPattern = textmatch.CompileLazily(`^(?:sure|certainly|based on the (?:provided )?evidence(?: provided)?|(?:(?:here is|here are|heres|below is) (?:\w+ ){0,3})?` +
		`(?:json(?: array| object)?|results?|verdicts?|response|answer|assessment|output|reply)(?: for (?:\w+ ){0,3}(?:items?|checklist))?|here it is` +
		`|好的|根据证据|(?:以下是)?(?:检查|判断)?的? ?(?:json ?)?(?:结果|回复|数组|json)(?:如下)?)$`)
)

// These are alternatives in chineseAllClearPattern.
const (
	chineseActions  = `(?:处理|處理|关注|關注|注意|汇报|报告|提醒)`
	chineseProblems = `(?:错误|錯誤|报错|异常|異常|问题|問題|事项|事項|事情|事|情况|内容|消息|变化|告警|任务)`
)

// allClearSymbols are an all-clear without any words.
const allClearSymbols = "✅✔✓👍👌🟢"

// warningSymbols make a clause an alert regardless of its words.
const warningSymbols = "❌⚠🚨🔴❗"

var apostropheRemover = strings.NewReplacer("'", "", "’", "")

func stripCodeFences(text string) string { return codeFencePattern().ReplaceAllString(text, "") }

// ExtractAlertText returns a plain-text reply without its silence token (HEARTBEAT_OK or
// NO_REPLY), or "" if the reply only says that there is nothing to report.
func ExtractAlertText(content string) string {
	return extractSignificantText(content, isAllClearOrLabel)
}

// extractAlertTextAroundJSON is ExtractAlertText for the prose around a structured reply. It also
// ignores clauses that only introduce the JSON.
func extractAlertTextAroundJSON(prose string) string {
	return extractSignificantText(prose, func(words []string) bool {
		return isAllClearOrLabel(words) || introductionPattern().MatchString(strings.Join(words, " "))
	})
}

// isPlainTextReply reports whether content, which has no verdict JSON, is an alert or an all-clear.
// Punctuation, a bare label and JSON of another shape are neither.
func isPlainTextReply(content string) bool {
	text := strings.TrimSpace(stripCodeFences(content))
	if foreignJSONPattern().MatchString(text) {
		return false
	}
	return ExtractAlertText(content) != "" || containsAllClear(content)
}

// containsAllClear reports whether any part of text states that all is well.
func containsAllClear(text string) bool {
	if hasSilenceToken(text) || strings.ContainsAny(text, allClearSymbols) {
		return true
	}
	clauses := splitNormalizedClauses(strings.ReplaceAll(stripCodeFences(text), "**", ""))
	return slices.ContainsFunc(clauses, func(clause string) bool { return isAllClear(splitWords(clause)) })
}

func hasSilenceToken(text string) bool {
	normalized := norm.NFKC.String(text)
	return stripSilenceTokens(normalized) != normalized
}

func splitWords(clause string) []string {
	return strings.FieldsFunc(apostropheRemover.Replace(clause), func(character rune) bool { return !isAlphanumeric(character) })
}

func isAllClearOrLabel(words []string) bool {
	return labelPattern().MatchString(strings.Join(words, " ")) || isAllClear(words)
}

func isAllClear(words []string) bool {
	return englishAllClearPattern().MatchString(strings.Join(words, " ")) || chineseAllClearPattern().MatchString(strings.Join(words, ""))
}

// extractSignificantText returns content without markup and silence tokens, or "" if isIgnorable
// accepts the words of every clause.
func extractSignificantText(content string, isIgnorable func(words []string) bool) string {
	text := stripSilenceTokens(strings.ReplaceAll(stripCodeFences(content), "**", ""))
	for _, clause := range splitNormalizedClauses(text) {
		if !isIgnorable(splitWords(clause)) || strings.ContainsAny(clause, warningSymbols) {
			return trimSeparators(text)
		}
	}
	return ""
}

// splitNormalizedClauses returns the lower-case clauses of text, with each file name replaced by "file".
func splitNormalizedClauses(text string) []string {
	normalized := strings.ToLower(norm.NFKC.String(text))
	normalized = stripSilenceTokens(markupTagPattern().ReplaceAllString(normalized, ""))
	normalized = itemNumberPattern().ReplaceAllString(normalized, "")
	normalized = fileNamePattern().ReplaceAllString(normalized, "file")
	return clauseSeparatorPattern().Split(normalized, -1)
}

// trimSeparators removes the punctuation that a stripped silence token leaves at either end of text.
func trimSeparators(text string) string {
	text = strings.TrimLeft(strings.TrimSpace(text), ",;:—–，。；：、 \n")
	return strings.TrimRight(text, ",;:-—–，；：、 \n")
}

// stripSilenceTokens keeps a token that is part of an address or identifier, such as no_reply@bank.com.
func stripSilenceTokens(text string) string {
	return silenceTokenPattern().ReplaceAllStringFunc(text, func(match string) string {
		if identifierSuffixPattern().MatchString(match) {
			return match
		}
		return ""
	})
}

func isAlphanumeric(character rune) bool {
	return unicode.IsLetter(character) || unicode.IsNumber(character)
}

// inferUrgency returns high urgency if text contains an urgency keyword that is not negated, and
// otherwise medium.
func inferUrgency(text string) heartbeat.Urgency {
	if urgentKeywordPattern().MatchString(negatedUrgencyPattern().ReplaceAllString(text, "")) {
		return heartbeat.UrgencyHigh
	}
	return heartbeat.UrgencyMedium
}
