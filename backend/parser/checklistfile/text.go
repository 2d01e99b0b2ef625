package checklistfile

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"systole/backend/base/textmatch"
)

const (
	// placeholder replaces a code span, URL or path in a key, so that its words match no rule.
	placeholder = "§"
	// A line longer than maxRuleBytes is never classified as guidance or a comment.
	maxRuleBytes  = 600
	maxLabelBytes = 48

	// The traditional characters that the lexicon needs, and their simplified forms.
	traditionalCharacters = "檢訴記錄規則時間頻務報總結誌靜擾態狀範說當廢棄暫啟輪換週過遲確認執運發訊這個沒無於盤餘測據歸檔備歷緊優級驟內容項條僅請後點鐘現異幫讀寫監視彙匯勿別動觸負責參考醒數"
	simplifiedCharacters  = "检诉记录规则时间频务报总结志静扰态状范说当废弃暂启轮换周过迟确认执运发讯这个没无于盘余测据归档备历紧优级骤内容项条仅请后点钟现异帮读写监视汇汇勿别动触负责参考醒数"
)

var (
	linkPattern       = textmatch.CompileLazily(`\[([^\[\]]*)\]\(([^()\s]*)\)`)
	htmlTagPattern    = textmatch.CompileLazily(`(?i)</?(?:details|summary|br|b|i|em|strong|p|div|ul|ol|li|hr|center|sub|small)\b[^<>]*>`)
	codeOrURLPattern  = textmatch.CompileLazily("`[^`]+`|" + urlExpression)
	enumeratorPattern = textmatch.CompileLazily(`^(?:(?:task|job|check|任务|检查项?) ?(?:\d{1,2}|[a-z一二三四五六七八九十]) ?[:.、-]|` +
		`\d{1,2}(?:[.)] |、|\x{fe0f}?\x{20e3})|\d{1,2}\.\p{Han}|[a-z][.)] |[一二三四五六七八九十甲乙丙丁戊]{1,2}[、.])`)
)

// stripFormatting removes emphasis, HTML tags and leading emoji outside code spans.
func stripFormatting(raw string) string {
	if strings.ContainsAny(raw, "*_<") {
		parts := strings.Split(raw, "`")
		for i := 0; i < len(parts); i += 2 {
			parts[i] = htmlTagPattern().ReplaceAllString(strings.ReplaceAll(parts[i], "**", ""), " ")
		}
		raw = strings.Join(parts, "`")
	}
	raw = strings.TrimLeftFunc(raw, isDecoration)
	for _, delimiter := range []string{"__", "_", "*"} {
		inner, found := strings.CutPrefix(raw, delimiter)
		if found && !strings.HasPrefix(inner, " ") && strings.Contains(inner, delimiter) {
			raw = strings.Replace(inner, delimiter, "", 1)
		}
	}
	return strings.TrimSpace(raw)
}

func isDecoration(r rune) bool {
	isSkinTone := r >= 0x1f3fb && r <= 0x1f3ff
	return isSkinTone || unicode.IsSpace(r) || unicode.In(r, unicode.So, unicode.Cf, unicode.Variation_Selector)
}

// normalizeText converts text to lower case, normal width and simplified characters.
func normalizeText(text string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf {
			return unicode.ToLower(r)
		}
		r = cmp.Or(width.LookupRune(r).Folded(), r)
		if i := strings.IndexRune(traditionalCharacters, r); i >= 0 {
			r, _ = utf8.DecodeRuneInString(simplifiedCharacters[i:])
		} else if r == '’' {
			r = '\''
		}
		return unicode.ToLower(r)
	}, text)
}

// buildKey returns the form of text that the lexicon is matched against.
func buildKey(text string) string {
	text = replaceCodeAndURLs(text, func(span string) string {
		if word := strings.Trim(span, "`"); silenceTokens.matchesExactly(normalizeText(word)) {
			return word
		}
		return placeholder
	})
	return strings.Join(strings.Fields(normalizeText(text)), " ")
}

func replaceCodeAndURLs(text string, replace func(string) string) string {
	if !strings.Contains(text, "`") && !strings.Contains(text, "://") {
		return text
	}
	return codeOrURLPattern().ReplaceAllStringFunc(text, replace)
}

// cutEnumerator removes "2.", "甲、" or "Task 3:" from the start of key.
func cutEnumerator(key string) (rest string, found bool) {
	enumerator := enumeratorPattern().FindString(key)
	if last, size := utf8.DecodeLastRuneInString(enumerator); unicode.Is(unicode.Han, last) {
		enumerator = enumerator[:len(enumerator)-size]
	}
	return strings.TrimLeftFunc(key[len(enumerator):], isDecoration), enumerator != ""
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '§' }

func trimPunctuation(text string) string { return strings.TrimFunc(text, isSeparator) }

func hasWords(text string) bool { return trimPunctuation(text) != "" }

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

func removeSpaces(text string) string { return strings.Join(strings.Fields(text), "") }

// maskText returns a string of the same byte length that matches no rule.
func maskText(text string) string { return strings.Repeat("_", len(text)) }

func startsWithAny(text, characters string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return text != "" && strings.ContainsRune(characters, first)
}

func endsWithAny(text, characters string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	return text != "" && strings.ContainsRune(characters, last)
}

// splitClauses splits key at its punctuation.
func splitClauses(key string) []string {
	for _, separator := range []string{". ", " - ", "->"} {
		key = strings.ReplaceAll(key, separator, ",")
	}
	return strings.FieldsFunc(key, func(r rune) bool { return strings.ContainsRune(",;:!?()[]|。、—–→【】", r) })
}

// cutFirstClause returns the first clause of key, which can be empty, and the other clauses.
func cutFirstClause(key string) (first string, others []string) {
	clauses := splitClauses(key)
	if len(clauses) == 0 {
		return "", nil
	}
	return clauses[0], clauses[1:]
}

// truncateText shortens text to maxLength characters. Its result is an input of item IDs.
func truncateText(text string, maxLength int) string {
	count, end := 0, 0
	for i := range text {
		count++
		if count == maxLength {
			end = i
		} else if count > maxLength {
			return text[:end] + "…"
		}
	}
	return text
}
