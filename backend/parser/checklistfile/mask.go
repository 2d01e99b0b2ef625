package checklistfile

import (
	"strings"

	"systole/backend/base/textmatch"
)

// Fragments of a clause that describes when something else happens.
const (
	eventVerb   = `(?:run|write|arrive|come|post|send|update|publishe?|happen|start|upload|export|email|visit|deliver|refreshe?|rotate|go|goe|ship|meet)s?`
	eventVerbZh = `(?:运行|执行|跑|更新|生成|同步|发布|发来|发|写信?|上传|送到|送来|来)`
	cadence     = `(?:every|each|daily|nightly|weekly|monthly|on \w+days)\b`
	cadenceZh   = `每[天日周月晚星期一二三四五六七八九十两半\d点:早上中下午凌晨个小时分钟号 ]+`
)

var (
	cronSpanPattern       = textmatch.CompileLazily("^`[\\d*][\\d*/,-]*(?: [\\d*/,-]+){4}`$")
	relativeClausePattern = textmatch.CompileLazily(`(?i)(?:[,;(，；（—]|\. | - ) *(?:(?:who|whose|which|where|because|since|he|she|they|it|as (?:he|she|they|it))\b|他|她|它|对方|因为)` +
		`[^,;()，；（）。:：—]*(?::\d\d[^,;()，；（）。]*)?`)
	// descriptionPattern matches "(HR updates it every Friday)" and "that arrives every Monday".
	descriptionPattern = textmatch.CompileLazily(`(?i)(?:[;(]|\. ) *(?:[\w']+ ){1,4}(?:` + eventVerb + `(?: \w+)?|(?:is|are) \w+ed) ` + cadence + `[^,;()]*|` +
		`\b(?:who|that|which) (?:\w+ )?` + eventVerb + `(?: in| out| me| us)? ` + cadence + `[^,;()]*|` +
		`[，；（。,;(][^，；（。,;(每]{2,8}` + cadenceZh + `会?` + eventVerbZh + `(?:一次)?(?:[，；）。,;)]|$)|` + cadenceZh + eventVerbZh + `的`)
	// statementPattern matches the first clause of "The export runs daily; tell me if it is missing".
	statementPattern = textmatch.CompileLazily(`(?i)^[^，,：:；;。_每]+每[^，,；;。]+` + eventVerbZh + `(?:一次)?[，,；;。]|` +
		`^[^,;:]+ (?:` + eventVerb + `|is \w+ed) (?:` + cadence + `|at |on )[^,;]*?(?:[,;]|\. )`)
)

// maskReferences masks code, URLs and paths, so that "daily" in a file name is not a cadence. Offsets are preserved.
func maskReferences(text string) string {
	text = replaceCodeAndURLs(text, func(span string) string {
		if cronSpanPattern().MatchString(span) {
			return span
		}
		if isClockList := strings.Contains(span, ":") && strings.Trim(span, "`0123456789:, ") == ""; isClockList {
			return strings.ReplaceAll(span, "`", " ")
		}
		return maskText(span)
	})
	for _, file := range findPaths(text) {
		text = strings.Replace(text, file, maskText(file), 1)
	}
	return text
}

// maskDescriptions masks clauses such as "who writes every Friday" in the text of n. Offsets are preserved.
func maskDescriptions(text string, n *node) string {
	if isDatedCheck(n) {
		text = leadingDatePattern().ReplaceAllStringFunc(text, maskText)
	}
	if !terms.TimePrepositions.occursIn(n.key) {
		return text
	}
	if statement := statementPattern().FindString(text); statement != "" {
		if rest := text[len(statement):]; hasOtherSubject(buildKey(statement)) && isCheckRequest(buildKey(rest)) {
			text = maskText(statement) + rest
		}
	}
	maskClause := func(clause string) string {
		key := trimPunctuation(normalizeText(clause))
		isDescription := strings.HasPrefix(key, "每") || hasOtherSubject(key)
		if !isDescription || terms.RequirementWords.occursIn(key) {
			return clause
		}
		return maskText(clause)
	}
	return descriptionPattern().ReplaceAllStringFunc(relativeClausePattern().ReplaceAllStringFunc(text, maskClause), maskClause)
}

// hasOtherSubject reports whether the subject of a clause is not the job itself.
func hasOtherSubject(key string) bool {
	subject, _, isChinese := strings.Cut(key, "每")
	hasGenericSubject := isChinese && isGenericName(subject)
	return !hasGenericSubject && !isCheckInstruction(key) && !terms.JobSubjects.matchesPrefix(key)
}
