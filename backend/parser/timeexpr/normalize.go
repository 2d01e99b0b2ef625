package timeexpr

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// sourceText pairs the input with the normalized form that the grammar rules match.
type sourceText struct {
	original   string
	normalized string
	// originalOffsets maps each byte of normalized to the offset of its character in original.
	originalOffsets []int32
}

// textRange is a half-open range of byte offsets in normalized text.
type textRange struct{ start, end int }

// characterVariants is a sequence of pairs: a variant character, then its normalized form. It
// covers only the characters that the rules use.
const characterVariants = "點点時时鐘钟後后週周禮礼號号個个兩两這这來来過过從从開开現现間间隔隔當当內内與与於于約约準准兒儿會会幾几節节農农曆历歷历陰阴" +
	"聖圣誕诞國国慶庆萬万傍傍淩凌裡里裏里數数雙双單单連连續续為为請请幫帮記记們们設设鬧闹別别訴诉給给輪轮醫医樓楼線线門门廳厅飯饭覺觉東东紐纽倫伦" +
	"臺台灣湾韓韩國国區区歐欧議议見见報报際际題题條条張张塊块場场遊游車车櫃柜館馆廿廿將将還还馬马聲声須须計计劃划啟启結结執执運运檢检餘余頭头" +
	"聽听晝午昼午俩两仨三〇零’'‘'–-—-−-‑-〜~～~"

var getVariantTable = sync.OnceValue(func() map[rune]rune {
	table := map[rune]rune{}
	for pair := range slices.Chunk([]rune(characterVariants), 2) {
		table[pair[0]] = pair[1]
	}
	return table
})

// normalizeRune converts char to its simplified, half-width, lowercase form. Whitespace and the
// Markdown emphasis marker become a space.
func normalizeRune(char rune) rune {
	if char >= utf8.RuneSelf {
		if normalized, ok := getVariantTable()[char]; ok {
			return normalized
		}
		if narrow := width.LookupRune(char).Folded(); narrow != 0 {
			char = narrow
		}
	}
	if unicode.IsSpace(char) || char == '*' {
		return ' '
	}
	return unicode.ToLower(char)
}

// normalizeText normalizes each rune and drops invisible characters. A run of spaces becomes one
// space, or none if it is at either end of the text or next to a Han character.
func normalizeText(original string) sourceText {
	const noSpace = -1
	var normalized []byte
	offsets := make([]int32, 0, len(original))
	var previousChar rune
	spaceOffset := noSpace
	for offset, char := range original {
		char = normalizeRune(char)
		if unicode.In(char, unicode.Cf, unicode.Variation_Selector) {
			continue
		}
		if char == ' ' {
			spaceOffset = offset
			continue
		}
		hasInteriorSpace := spaceOffset != noSpace && previousChar != 0
		if hasInteriorSpace && !isHan(previousChar) && !isHan(char) {
			normalized = append(normalized, ' ')
			offsets = append(offsets, int32(spaceOffset))
		}
		normalized = utf8.AppendRune(normalized, char)
		for len(offsets) < len(normalized) {
			offsets = append(offsets, int32(offset))
		}
		previousChar, spaceOffset = char, noSpace
	}
	return sourceText{original: original, normalized: string(normalized), originalOffsets: offsets}
}

// mapToOriginal converts bounds, which must not be empty, to byte offsets in the original text.
func (s sourceText) mapToOriginal(bounds textRange) (start, end int) {
	lastOffset := int(s.originalOffsets[bounds.end-1])
	_, lastSize := utf8.DecodeRuneInString(s.original[lastOffset:])
	return int(s.originalOffsets[bounds.start]), lastOffset + lastSize
}

// getOriginalText returns the input that bounds, which must not be empty, was normalized from.
func (s sourceText) getOriginalText(bounds textRange) string {
	start, end := s.mapToOriginal(bounds)
	return s.original[start:end]
}

var (
	// literalPattern matches code spans, URLs, email addresses, file names and domain names.
	literalPattern = compileGrammarPattern("`[^`]*`" + `|https?://[!-~]+|[\w.-]+@[a-z][\w-]*\.[\w.]+|` +
		`[\w./~-]+\.(?:md|txt|json|ya?ml|csv|log|py|sh|js|ts|go|pdf|docx?|xlsx?|pptx?|zip|png|jpg|com|org|net)\b`)
	quotationPattern = compileGrammarPattern(`"[^"]*"|“[^“”]*”|「[^「」]*」|『[^『』]*』|《[^《》]*》|\B'[^']*'\B`)
)

// maskMatches overwrites each match of pattern with underscores, so that no rule matches there.
// Offsets are preserved.
func (s sourceText) maskMatches(pattern *regexp.Regexp) sourceText {
	s.normalized = pattern.ReplaceAllStringFunc(s.normalized, func(match string) string { return strings.Repeat("_", len(match)) })
	return s
}
