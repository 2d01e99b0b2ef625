package checklistfile

import (
	"strings"

	"systole/backend/base/textmatch"
)

var bracketPattern = textmatch.CompileLazily(`[(\[【]([^()\[\]【】]{1,120})[)\]】]`)

// extractTags returns the bracketed clauses of key, its label, and a short suffix after a dash.
func extractTags(key string) []string {
	const maxBracketCount = 4
	var tags []string
	if strings.ContainsAny(key, "([【") {
		for _, match := range bracketPattern().FindAllStringSubmatch(linkPattern().ReplaceAllString(key, ""), maxBracketCount) {
			tags = append(tags, splitClauses(match[1])...)
		}
	}
	for _, dash := range []string{" - ", "—", " – "} {
		if i := strings.LastIndex(key, dash); i > 0 && len(key)-i < maxLabelBytes {
			tags = append(tags, key[i+len(dash):])
		}
	}
	if label, rest, _ := strings.Cut(key, ":"); rest != "" && len(label) < maxLabelBytes {
		tags = append(tags, label)
	}
	return tags
}

// extractStatusTags is extractTags without brackets inside a sentence, as in "check [paused] jobs".
func extractStatusTags(key string) []string {
	if !strings.ContainsAny(key, "([【") || len(key) > maxRuleBytes {
		return extractTags(key)
	}
	sentence := bracketPattern().ReplaceAllStringFunc(key, func(tag string) string { return strings.Repeat(" ", len(tag)) })
	filtered := []byte(key)
	for _, span := range bracketPattern().FindAllStringIndex(key, -1) {
		before, after := strings.TrimSpace(sentence[:span[0]]), strings.TrimSpace(sentence[span[1]:])
		precedesInstruction := isInstruction(after) && !isInstruction(before)
		endsLabel := !hasWords(after) || startsWithAny(after, ":-–—|;。.") || precedesInstruction
		isValue := terms.ValueIntroducers.matchesSuffix(before) && !endsWithAny(before, ".,;:。")
		if hasWords(before) && (!endsLabel || isValue) {
			copy(filtered[span[0]:], sentence[span[0]:span[1]])
		}
	}
	return extractTags(string(filtered))
}

// findUrgency parses "[high]", "Priority: low" or a heading such as "High priority".
func findUrgency(n *node) string {
	tags := extractTags(n.key)
	if n.field == fieldUrgency {
		tags = []string{buildKey(n.value)}
	} else if n.isHeading() {
		tags = append(tags, n.key)
	}
	levels := [...]string{"high", "medium", "low"}
	for _, tag := range tags {
		for i, words := range [...]phraseSet{terms.HighUrgency, terms.MediumUrgency, terms.LowUrgency} {
			if rest, found := words.cutPrefix(tag); found && (rest == "" || terms.UrgencySuffixes.matchesExactly(rest)) {
				return levels[i]
			}
		}
	}
	return ""
}
