package openclaw

import (
	"fmt"
	"iter"
	"strings"

	"systole/backend/base/apperror"
	"systole/backend/base/textmatch"
	"systole/backend/base/textutil"
)

// configKeyError is an invalid value at a key path, such as agents.list[0].workspace.
type configKeyError struct {
	keyPath string
	cause   *apperror.Error
}

func (e configKeyError) Error() string { return e.cause.Error() }

// addLocation prefixes the error with path, and with the line number if the key is in that file
// rather than in an included one.
func (e configKeyError) addLocation(path string) error {
	text, _ := readTextFile(path)
	if line := findKeyLine(text, e.keyPath); line > 0 {
		return apperror.CodeInvalid.Errorf("%[1]s, line %[2]d: %[3]s", "%[1]s 第 %[2]d 行：%[4]s", path, line, e.cause.Message, e.cause.MessageZh)
	}
	return apperror.CodeInvalid.Errorf("%[1]s: %[2]s", "%[1]s：%[3]s", path, e.cause.Message, e.cause.MessageZh)
}

// findKeyLine returns the line number of targetKeyPath in text. It returns 0 if the key is absent, or
// is in a list whose indexes an included file may have shifted.
func findKeyLine(text, targetKeyPath string) int {
	targetOffset := -1
	listKeyPath, _, isInList := strings.Cut(targetKeyPath, "[")
	for keyPath, offset := range iterateKeyPaths(text) {
		parentKeyPath, isInclude := strings.CutSuffix(keyPath, includeKey)
		if isInclude && isInList && strings.HasPrefix(listKeyPath, parentKeyPath) {
			return 0
		}
		if strings.EqualFold(keyPath, targetKeyPath) {
			targetOffset = offset // The last duplicate of a key takes precedence.
		}
	}
	if targetOffset < 0 {
		return 0
	}
	return computeLineNumber(text, targetOffset)
}

func computeLineNumber(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

// findKeyPathBefore returns the key path of the last value that starts before endOffset.
func findKeyPathBefore(text string, endOffset int) (lastKeyPath string) {
	for keyPath, offset := range iterateKeyPaths(text) {
		if offset >= endOffset {
			break
		}
		lastKeyPath = keyPath
	}
	return lastKeyPath
}

// structureTokenRegexp matches a comment, string, literal, identifier or punctuation character.
var structureTokenRegexp = textmatch.CompileLazily(commentOrStringPattern + `|[\pL\pN\pM_$.+-]+|[][{}:,]`)

// container is an open object or list, with the key or index of its current member.
type container struct {
	keyPath     string
	isList      bool
	memberKey   string
	memberIndex int
}

func (c container) formatMemberKeyPath() string {
	if c.isList {
		return fmt.Sprintf("%s[%d]", c.keyPath, c.memberIndex)
	}
	return strings.TrimPrefix(c.keyPath+"."+c.memberKey, ".")
}

// iterateKeyPaths yields the key path and offset of each value in text, which must be valid JSON5.
// The JSON5 parser does not retain offsets.
func iterateKeyPaths(text string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		stack := []container{{}}
		previousToken := ":"
		for _, span := range structureTokenRegexp().FindAllStringIndex(text, -1) {
			token := text[span[0]:span[1]]
			if token[0] == '/' {
				continue
			}
			current := &stack[len(stack)-1]
			isKeyExpected := !current.isList && previousToken != ":"
			previousToken = token
			switch {
			case token == ":":
				continue
			case token == ",":
				current.memberIndex++
			case token == "}" || token == "]":
				stack = stack[:max(len(stack)-1, 1)]
			case isKeyExpected:
				current.memberKey = textutil.Truncate(strings.Trim(token, `"'`), maxQuotedNameLength)
			default:
				keyPath := current.formatMemberKeyPath()
				if !yield(keyPath, span[0]) {
					return
				}
				if token == "{" || token == "[" {
					stack = append(stack, container{keyPath: keyPath, isList: token == "["})
				}
			}
		}
	}
}
