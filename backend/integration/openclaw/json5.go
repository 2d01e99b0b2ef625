package openclaw

import (
	"errors"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/titanous/json5"

	"systole/backend/base/apperror"
	"systole/backend/base/textmatch"
)

const commentOrStringPattern = `(?s)//[^\n\r]*|/\*.*?\*/|"(?:[^"\\\n]|\\\r\n|\\.)*"|'(?:[^'\\\n]|\\\r\n|\\.)*'`

var (
	// normalizableTokenRegexp matches a comment, string, identifier or Unicode space.
	normalizableTokenRegexp = textmatch.CompileLazily(commentOrStringPattern + `|[\pL\pN\pM_$]+|[\pZ\v\x{FEFF}]`)
	escapeRegexp            = textmatch.CompileLazily(`(?s)\\x[0-9a-fA-F]{2}|\\.|\t`)
)

// parseJSON5 parses text, the content of path. A syntax error gives the line number but does not
// quote the line, which may contain an API key.
func parseJSON5(text, path string) (any, error) {
	text = normalizableTokenRegexp().ReplaceAllStringFunc(text, normalizeToken)
	var value any
	err := json5.Unmarshal([]byte(text), &value)
	if err == nil {
		return value, nil
	}
	if strings.Contains(err.Error(), "unexpected end") {
		lastLine := computeLineNumber(text, len(strings.TrimRight(text, "\r\n")))
		return nil, apperror.CodeInvalid.Errorf("%s is not valid JSON5: unexpected end at line %d", "%s 不是有效的 JSON5：在第 %d 行意外结束", path, lastLine)
	}
	syntaxErr, ok := errors.AsType[*json5.SyntaxError](err)
	if !ok {
		return nil, apperror.CodeInvalid.Errorf("%s is not valid JSON5: %v", "%s 不是有效的 JSON5：%v", path, err)
	}
	offset := min(max(int(syntaxErr.Offset)-1, 0), len(text))
	character, _ := utf8.DecodeRuneInString(text[offset:])
	return nil, apperror.CodeInvalid.Errorf("%s is not valid JSON5: line %d has an unexpected %q", "%s 不是有效的 JSON5：第 %d 行出现了意外的 %q",
		path, computeLineNumber(text, offset), character)
}

// normalizeToken rewrites the JSON5 1.0 syntax that the library's draft version lacks: non-ASCII keys
// and spaces, and some escapes. It preserves line numbers.
func normalizeToken(token string) string {
	firstRune, _ := utf8.DecodeRuneInString(token)
	isASCII := utf8.RuneCountInString(token) == len(token)
	switch {
	case firstRune == '/':
		return token
	case firstRune == '"', firstRune == '\'':
		return escapeRegexp().ReplaceAllStringFunc(token, normalizeEscape)
	case unicode.In(firstRune, unicode.Z), firstRune == '\v', firstRune == '\uFEFF':
		return " "
	case !isASCII && !unicode.IsNumber(firstRune):
		return strconv.Quote(token)
	}
	return token
}

func normalizeEscape(escape string) string {
	switch {
	case escape == "\t":
		return `\t`
	case len(escape) == len(`\xFF`) && escape[1] == 'x':
		return `\u00` + escape[2:]
	case escape == `\v`:
		return `\u000b`
	case escape == `\0`:
		return `\u0000`
	case strings.ContainsAny(escape[1:], "\"'\\/bfnrtux\r\n"):
		return escape
	}
	return escape[1:]
}
