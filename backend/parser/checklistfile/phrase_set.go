package checklistfile

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// phraseSet is a list of normalized phrases separated by "|". English phrases match only whole words,
// and "…" matches any text. Substring search needs no compilation and is much faster than a regexp.
type phraseSet string

// maxNamePhraseCount bounds the loops that consume one phrase at a time.
const maxNamePhraseCount = 16

func joinPhraseSets(sets ...phraseSet) phraseSet {
	var joined phraseSet
	for _, set := range sets {
		if set != "" {
			joined += "|" + set
		}
	}
	return joined[min(1, len(joined)):]
}

// findFirst returns the first phrase of the set that key contains, or "".
func (s phraseSet) findFirst(key string) string {
	for phrase := range strings.SplitSeq(string(s), "|") {
		if strings.IndexByte(key, phrase[0]) >= 0 && containsPhrase(key, phrase) {
			return phrase
		}
	}
	return ""
}

func (s phraseSet) occursIn(key string) bool { return s.findFirst(key) != "" }

func (s phraseSet) matchesPrefix(key string) bool {
	_, found := s.cutPrefix(key)
	return found
}

func (s phraseSet) matchesExactly(key string) bool {
	rest, found := s.cutPrefix(key)
	return found && rest == ""
}

func (s phraseSet) matchesSuffix(key string) bool {
	key = trimPunctuation(key)
	for phrase := range strings.SplitSeq(string(s), "|") {
		if strings.HasSuffix(key, phrase) && !isInsideWord(key, len(key)-len(phrase)) {
			return true
		}
	}
	return false
}

// matchesName reports whether key consists of at least one phrase and otherwise only of stop words.
func (s phraseSet) matchesName(key string) bool {
	hasPhrase := false
	for range maxNamePhraseCount {
		rest, found := s.cutPrefix(key)
		hasPhrase = hasPhrase || found
		if !found {
			rest, found = terms.StopWords.cutPrefix(key)
		}
		key = rest
		if !found {
			break
		}
	}
	return hasPhrase && key == ""
}

// matchesLabel is matchesName for phrases that can also be a job's subject: "Log" matches, "Log checks" does not.
func (s phraseSet) matchesLabel(key string) bool {
	return s.matchesExactly(key) || s.matchesName(key) && !terms.CheckNouns.occursIn(key)
}

// cutPrefix removes the longest phrase that starts key, and the punctuation around it.
func (s phraseSet) cutPrefix(key string) (rest string, found bool) {
	key = strings.TrimLeftFunc(key, isSeparator)
	longest := 0
	// Only phrases that share the first character of key are compared.
	_, size := utf8.DecodeRuneInString(key)
	for remaining := string(s); size > 0; {
		index := strings.Index(remaining, key[:size])
		if index < 0 {
			break
		}
		phrase, after, _ := strings.Cut(remaining[index:], "|")
		head, tail, hasWildcard := strings.Cut(phrase, "…")
		startsPhrase := index == 0 || remaining[index-1] == '|'
		startsKey := startsPhrase && strings.HasPrefix(key, head) && !isInsideWord(key, len(head))
		if startsKey && (!hasWildcard || containsPhrase(key[len(head):], tail)) {
			longest = max(longest, len(head))
		}
		remaining = after
	}
	return strings.TrimLeftFunc(key[longest:], isSeparator), longest > 0
}

// trimPrefixes removes all phrases that start key.
func (s phraseSet) trimPrefixes(key string) string {
	for found, count := true, 0; found && count < maxNamePhraseCount; count++ {
		key, found = s.cutPrefix(key)
	}
	return key
}

// removeAll replaces every phrase in key by a comma. The phrases must have no wildcard.
func (s phraseSet) removeAll(key string) string {
	for phrase := range strings.SplitSeq(string(s), "|") {
		key = strings.ReplaceAll(key, phrase, ",")
	}
	return key
}

// startsInstruction reports whether a phrase starts key after words such as "please".
func (s phraseSet) startsInstruction(key string) bool {
	return s.matchesPrefix(terms.InstructionPrefixes.trimPrefixes(key))
}

// startsAnyClause reports whether a phrase starts an instruction in any clause of key.
func (s phraseSet) startsAnyClause(key string) bool {
	return slices.ContainsFunc(splitClauses(truncateText(key, maxRuleBytes)), s.startsInstruction)
}

func containsPhrase(key, phrase string) bool {
	head, tail, hasWildcard := strings.Cut(phrase, "…")
	for start := 0; ; start++ {
		offset := strings.Index(key[start:], head)
		if offset < 0 {
			return false
		}
		start += offset
		if end := start + len(head); !isInsideWord(key, start) && !isInsideWord(key, end) {
			return !hasWildcard || containsPhrase(key[end:], tail)
		}
	}
}

// isInsideWord reports whether index is between two characters of an English word.
func isInsideWord(key string, index int) bool {
	isWordByte := func(b byte) bool { return b < utf8.RuneSelf && (b == '_' || !isSeparator(rune(b))) }
	isInterior := index > 0 && index < len(key)
	return isInterior && isWordByte(key[index-1]) && isWordByte(key[index])
}
