package checklistfile

import (
	"strings"

	"systole/backend/base/textmatch"
)

var (
	clauseEndPattern = textmatch.CompileLazily(`[.!?:]\s+|:$|[,;()，；（）。！？：→—]|->| - |(?i)\s(?:and|but)\s`)
	// consequencePattern matches the word that ends a condition and starts what to do.
	consequencePattern = textmatch.CompileLazily(`(?i)\b(?:then|run|execute|call|use|try|do|restart|start|stop|fix|kill|clean|clear|send)(?:\s|$)|` +
		`就(?:[^绪业职]|$)|的话|(?:运行|执行|调用|使用|用|跑|重启)(?:一下|命令)?\s*$`)
	// chineseConditionPattern captures a condition that has no word for "if".
	chineseConditionPattern = textmatch.CompileLazily(`^(.*?)(?:的话|就(?:[^绪业职]|$)|才)|^(.*?[^规原准守否])则|^()则|` +
		`^(.*(?:失败|异常|出错|报错|超过|低于|不足|挂|不通|停止|宕机|无响应)(?:[^时]*[^小时])?(?:时|再|后))`)
	trailingConditionPattern = textmatch.CompileLazily(`(?i)^([ *,，(（]*)(?:to \w+(?: \w+){0,2},? )?(?:but )?` +
		`((?:(?:only )?(?:if|when|whenever|unless|in case|on failure)\b|仅在|仅当|只在|只有|如果)[^;.)；。）]*)`)
)

// findLeadingCondition returns the condition that governs a command at the end of before, or "".
// In "If `X` fails", the command is part of the condition and is not governed by it.
func findLeadingCondition(before string) string {
	masked := replaceCodeAndURLs(before, maskText)
	condition, previous, start := "", "", 0
	startsSentence := false
	for _, span := range append(clauseEndPattern().FindAllStringIndex(masked, -1), []int{len(masked), len(masked)}) {
		clause, maskedClause := before[start:span[0]], masked[start:span[0]]
		isLast, key := span[0] == len(masked), buildKey(clause)
		if startsSentence && hasWords(key) && !terms.ThenWords.matchesPrefix(key) {
			condition = ""
		}
		if end := findConditionEnd(maskedClause, key, isLast); end > 0 {
			condition = clause[:end]
		} else if end == 0 {
			condition = previous
		}
		startsSentence = strings.ContainsAny(masked[span[0]:span[1]], ".。")
		previous, start = clause, span[1]
	}
	if terms.HeartbeatNames.occursIn(buildKey(condition)) || parseElapsedInterval(buildKey(condition)) > 0 {
		return "" // "When the heartbeat fires" and "If 4 hours since the last check" are schedules.
	}
	return strings.TrimSpace(condition)
}

// findConditionEnd returns the length of the condition that starts clause: -1 if there is none,
// and 0 if the preceding clause is the condition. isOpen is set if clause continues with the command.
func findConditionEnd(clause, key string, isOpen bool) int {
	if terms.ActionConditions.matchesPrefix(terms.ConditionModifiers.trimPrefixes(key)) {
		if span := consequencePattern().FindStringIndex(clause); span != nil && isOpen && span[0] > 0 {
			return span[0]
		}
		if !isOpen || terms.ElseWords.matchesPrefix(key) || terms.InstrumentWords.matchesSuffix(key) {
			return len(clause)
		}
	}
	if groups := chineseConditionPattern().FindStringSubmatch(clause); groups != nil {
		return len(strings.Join(groups[1:], ""))
	}
	return -1
}

// findTrailingCondition matches "run `X` if it is down", but not "check with `X` if it is up" or "run `X`, if it fails tell me".
func findTrailingCondition(before, after string) string {
	match := trailingConditionPattern().FindStringSubmatch(after)
	if match == nil {
		return ""
	}
	key := buildKey(match[2])
	clauses := splitClauses(buildKey(before) + " " + placeholder)
	hasOwnConsequence := len(splitClauses(key)) > 1 || terms.NotifyVerbs.occursIn(key) || consequencePattern().MatchString(key)
	isSeparateClause := strings.ContainsAny(match[1], ",，(（") && hasOwnConsequence
	if isSeparateClause || isCheckInstruction(clauses[len(clauses)-1]) {
		return ""
	}
	return strings.TrimSpace(strings.ToValidUTF8(match[2], ""))
}

// findGoverningCondition returns the condition that n imposes on the lines that it introduces, or "".
// A condition that only triggers a notification imposes none.
func findGoverningCondition(n *node) string {
	isComplete := terms.NotifyVerbs.occursIn(n.key) && !endsWithAny(n.key, ":")
	if n.isLong() || isComplete || n.field == fieldSchedule {
		return ""
	}
	title := titleNumberPattern().ReplaceAllString(n.text, "")
	return findLeadingCondition(strings.TrimRight(title, ".。:：") + ",")
}
