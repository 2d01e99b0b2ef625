// Package notetext provides the text operations that the memory packages share: normalization,
// escaping, truncation to a token limit, and line-based diff and merge. It performs no I/O.
package notetext

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"systole/backend/base/textmatch"
)

var (
	bulletPattern   = textmatch.CompileLazily(`^(?:[-*+•]|\d{1,3}[.)])\s+`)
	citationPattern = textmatch.CompileLazily(`\s*[(（]\[?\d{4}-\d\d-\d\d(?:\]\([^()]*\))?[)）]$`)
)

// HashValues returns a 16-digit hexadecimal hash of the default format of values. The hashes are
// stored, so the format must not change.
func HashValues(values ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, values...))
	return hex.EncodeToString(sum[:8])
}

// Normalize returns the letters and digits of text in lower case.
func Normalize(text string) string {
	return strings.Map(func(char rune) rune {
		if unicode.IsLetter(char) || unicode.IsDigit(char) {
			return unicode.ToLower(char)
		}
		return -1
	}, text)
}

// StripListMarkup returns line without its bullet and its trailing note citation, and reports
// whether it had a bullet.
func StripListMarkup(line string) (text string, hasBullet bool) {
	line = strings.Join(strings.Fields(line), " ")
	bullet := bulletPattern().FindString(line)
	text = line[len(bullet):]
	if strings.HasSuffix(text, ")") || strings.HasSuffix(text, "）") {
		text = citationPattern().ReplaceAllString(text, "")
	}
	return text, bullet != ""
}

// NormalizeFact returns the comparison key of a line of MEMORY.md. It removes the bullet, the
// citation, and only insignificant case and spacing: "C" and "C++", "AbC" and "abc", and "1 5" and
// "15" have different keys.
func NormalizeFact(line string) string {
	text, _ := StripListMarkup(line)
	var key []byte
	for word := range strings.FieldsSeq(strings.TrimRight(text, ".。!！ ")) {
		followsASCII := len(key) > 0 && key[len(key)-1] < utf8.RuneSelf
		if followsASCII && word[0] < utf8.RuneSelf {
			key = append(key, ' ')
		}
		if !isMixedCase(word) {
			word = strings.ToLower(word)
		}
		key = append(key, word...)
	}
	return string(key)
}

// isMixedCase reports whether word has a lower-case letter and, after its first character, an
// upper-case letter.
func isMixedCase(word string) bool {
	_, firstRuneSize := utf8.DecodeRuneInString(word)
	suffix := word[firstRuneSize:]
	return suffix != strings.ToLower(suffix) && word != strings.ToUpper(word)
}

// ComposeAccents converts text to Unicode NFC if it contains a combining accent.
func ComposeAccents(text []byte) []byte {
	const combiningAccentLeadByte = 0xCC
	if bytes.IndexByte(text, combiningAccentLeadByte) < 0 {
		return text
	}
	return norm.NFC.Bytes(text)
}

// AppendFolded appends text to buffer in lower case, with full-width characters converted to ASCII.
// It is the hot path of search, so it converts ASCII eight bytes at a time and copies Han characters
// without decoding them.
func AppendFolded(buffer, text []byte) []byte {
	const (
		lowBits, highBits                 = 0x0101010101010101, 0x8080808080808080
		firstHanLeadByte, lastHanLeadByte = 0xE4, 0xE9
		firstCJKCodePoint                 = 0x2E80
	)
	buffer = slices.Grow(buffer, len(text))
	for len(text) > 0 {
		if len(text) >= 8 {
			if word := binary.LittleEndian.Uint64(text); word&highBits == 0 {
				// The high bit of each byte in 'A'..'Z'. Shifted right by 2, it is the lower-case bit.
				upperCaseMask := (word + lowBits*(0x80-'A')) &^ (word + lowBits*(0x7f-'Z')) & highBits
				buffer = binary.LittleEndian.AppendUint64(buffer, word|upperCaseMask>>2)
				text = text[8:]
				continue
			}
		}
		if text[0] >= firstHanLeadByte && text[0] <= lastHanLeadByte && len(text) >= 3 {
			buffer = append(buffer, text[0], text[1], text[2])
			text = text[3:]
			continue
		}
		char, size := utf8.DecodeRune(text)
		if char >= '！' && char <= '～' {
			char += '!' - '！'
		}
		if char < firstCJKCodePoint {
			char = unicode.ToLower(char)
		}
		buffer = utf8.AppendRune(buffer, char)
		text = text[size:]
	}
	return buffer
}
