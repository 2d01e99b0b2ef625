package heartbeat

import (
	"strings"
	"unicode"

	"systole/backend/base/apperror"
	"systole/backend/base/textutil"
)

// PromptMarker is the prefix of every system prompt. It identifies Systole's own model calls if they appear in a
// conversation source.
const PromptMarker = "[systole]"

// MaxTextBytes is the size limit of an event, a reminder and an API request body.
const MaxTextBytes = 256 << 10

const maxNameBytes = 64

// ValidateText rejects text that is blank or longer than MaxTextBytes.
func ValidateText(text string) error {
	switch {
	case len(text) > MaxTextBytes:
		return apperror.CodeInvalid.Errorf("the text is over the limit of 256 KiB", "文本超过 256 KiB 的上限")
	case strings.TrimSpace(text) == "":
		return apperror.CodeInvalid.Errorf("the text is empty", "文本为空")
	}
	return nil
}

// ValidateName rejects an agent ID or check-in name that could be interpreted as a path or a flag.
func ValidateName(name string) error {
	if isValidName(name) {
		return nil
	}
	return apperror.CodeInvalid.Errorf("%q is not a valid name: use up to 64 letters, digits, '-', '_' or '.', starting with a letter or digit",
		"%q 不是有效的名称：请用至多 64 个字母、数字、“-”、“_”或“.”，并以字母或数字开头", textutil.Truncate(name, 80))
}

func isValidName(name string) bool {
	if name == "" || len(name) > maxNameBytes {
		return false
	}
	for i, char := range name {
		isAlphanumeric := unicode.IsLetter(char) || unicode.IsDigit(char)
		isInnerPunctuation := i > 0 && strings.ContainsRune("-_.", char)
		if !isAlphanumeric && !isInnerPunctuation {
			return false
		}
	}
	return true
}
