package timeexpr

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// maxTokenBytes limits the work at each offset, which keeps the scan linear in the text length.
const maxTokenBytes = 120

// numericPrefixChars are skipped to find the first character that distinguishes most rules.
const numericPrefixChars = "0123456789 "

type compiledRule struct {
	pattern func() *regexp.Regexp
	parse   func(m *ruleMatch) bool
	// distinguishingChars is the set of characters that can follow the numeric prefix of a match.
	// It is nil if the numeric prefix alone can match.
	distinguishingChars map[rune]bool
}

// listRules returns the grammar. If two rules match text of the same length, the earlier one wins.
func listRules() []rule {
	rules := slices.Concat(listNumericDateRules(), listEnglishClockRules(), listEnglishDateRules(),
		listEnglishRepeatRules(), listEnglishRelativeRules(), listEnglishZoneRules())
	for i := range rules {
		rules[i].pattern = `(?:` + rules[i].pattern + `)\b`
	}
	return slices.Concat(rules, listChineseClockRules(), listChineseDateRules(),
		listChineseRelativeRules(), listChineseRepeatRules(), listChineseZoneRules())
}

// getRuleIndex maps a character to the rules that can start with it, so that the scanner neither
// compiles nor runs the others. The index is built on first use.
var getRuleIndex = sync.OnceValue(func() map[rune][]*compiledRule {
	index := map[rune][]*compiledRule{}
	for _, definition := range listRules() {
		tree, err := syntax.Parse(expandMacros(definition.pattern), syntax.Perl)
		if err != nil {
			panic(err)
		}
		compiled := &compiledRule{pattern: compileGrammarPattern(`^(?:` + definition.pattern + `)`), parse: definition.parse}
		distinguishingChars := map[rune]bool{}
		if canBeEmpty := collectFirstChars(distinguishingChars, tree, numericPrefixChars); !canBeEmpty {
			compiled.distinguishingChars = distinguishingChars
		}
		firstChars := map[rune]bool{}
		collectFirstChars(firstChars, tree, "")
		for char := range firstChars {
			index[char] = append(index[char], compiled)
		}
	}
	return index
})

// collectFirstChars adds to firstChars each character that a match of node can start with once
// skippedChars are removed. It reports whether the match can then be empty.
func collectFirstChars(firstChars map[rune]bool, node *syntax.Regexp, skippedChars string) (canBeEmpty bool) {
	switch node.Op {
	case syntax.OpLiteral:
		rest := []rune(strings.TrimLeft(string(node.Rune), skippedChars))
		if len(rest) == 0 {
			return true
		}
		firstChars[rest[0]] = true
		return false
	case syntax.OpCharClass:
		for charRange := range slices.Chunk(node.Rune, 2) {
			for char := charRange[0]; char <= charRange[1]; char++ {
				if strings.ContainsRune(skippedChars, char) {
					canBeEmpty = true
				} else {
					firstChars[char] = true
				}
			}
		}
		return canBeEmpty
	case syntax.OpConcat:
		for _, child := range node.Sub {
			if !collectFirstChars(firstChars, child, skippedChars) {
				return false
			}
		}
		return true
	case syntax.OpQuest, syntax.OpStar:
		canBeEmpty = true
	case syntax.OpRepeat:
		canBeEmpty = node.Min == 0
	default:
		canBeEmpty = len(node.Sub) == 0
	}
	for _, child := range node.Sub {
		if collectFirstChars(firstChars, child, skippedChars) {
			canBeEmpty = true
		}
	}
	return canBeEmpty
}

// scanner splits normalized text into tokens.
type scanner struct {
	source        sourceText
	isChineseText bool
	// lastToken is nil until the first token is found.
	lastToken *token
}

// scanTokens returns the tokens of source from left to right. Text that no rule matches is skipped.
func scanTokens(source sourceText) []*token {
	s := scanner{source: source, isChineseText: containsHan(source.normalized)}
	var tokens []*token
	for offset := 0; offset < len(source.normalized); {
		char, size := utf8.DecodeRuneInString(source.normalized[offset:])
		matched := s.matchLongestToken(offset, getRuleIndex()[char])
		if matched == nil {
			offset += size
			continue
		}
		tokens = append(tokens, matched)
		s.lastToken = matched
		offset = matched.end
	}
	return tokens
}

// matchLongestToken returns the longest token that one of rules produces at offset, or nil.
func (s *scanner) matchLongestToken(offset int, rules []*compiledRule) *token {
	if len(rules) == 0 {
		return nil
	}
	text := s.source.normalized
	isAdjacentToToken := s.lastToken != nil && s.lastToken.end == offset
	if !isAdjacentToToken && !canStartToken(text[:offset], text[offset:]) {
		return nil
	}
	lookahead := getLookahead(text, offset)
	distinguishingChar, _ := utf8.DecodeRuneInString(strings.TrimLeft(lookahead, numericPrefixChars))
	var longest *token
	for _, candidate := range rules {
		if candidate.distinguishingChars != nil && !candidate.distinguishingChars[distinguishingChar] {
			continue
		}
		groups := candidate.pattern().FindStringSubmatch(lookahead)
		if groups == nil {
			continue
		}
		end := offset + len(groups[0])
		isLonger := longest == nil || end > longest.end
		if !isLonger || endsInsideNumber(groups[0], text[end:]) {
			continue
		}
		match := s.newRuleMatch(textRange{offset, end}, groups)
		if candidate.parse(match) {
			longest = new(match.token)
		}
	}
	return longest
}

func (s *scanner) newRuleMatch(bounds textRange, groups []string) *ruleMatch {
	text := s.source.normalized
	match := &ruleMatch{
		textRange:     bounds,
		groups:        groups,
		before:        text[:bounds.start],
		after:         getLookahead(text, bounds.end),
		original:      s.source.getOriginalText(bounds),
		isChineseText: s.isChineseText,
	}
	if s.lastToken != nil && classifyConnector(text[s.lastToken.end:bounds.start]) != connectorNone {
		match.previous = s.lastToken
	}
	return match
}

// getLookahead returns at most maxTokenBytes of text, starting at offset.
func getLookahead(text string, offset int) string {
	return text[offset:min(offset+maxTokenBytes, len(text))]
}

// canStartToken reports whether a token may start between before and rest. It may not start inside
// a word or a number, in an amount of money, or after "#" or "第".
func canStartToken(before, rest string) bool {
	previousChar, _ := utf8.DecodeLastRuneInString(before)
	firstChar, _ := utf8.DecodeRuneInString(rest)
	isInsideHanNumber := strings.ContainsRune(hanNumerals, firstChar) && strings.ContainsRune(hanNumerals+"第", previousChar)
	if isInsideHanNumber || isInsideWord(before, rest) {
		return false
	}
	if !isDigit(rest[0]) {
		return true
	}
	if previousChar == '#' || endsWithAny(before, "$|€|£|¥|第") {
		return false
	}
	followsSeparator := previousChar == '.' || previousChar == ':'
	continuesNumber := followsSeparator && len(before) >= 2 && isDigit(before[len(before)-2])
	return !continuesNumber
}

// endsInsideNumber reports whether matched stops inside a value such as 10.5, 9:30 or 20%.
func endsInsideNumber(matched, after string) bool {
	if after == "" || !isDigit(matched[len(matched)-1]) {
		return false
	}
	if after[0] == '.' || after[0] == ':' {
		return len(after) > 1 && isDigit(after[1])
	}
	return isDigit(after[0]) || after[0] == '%'
}
