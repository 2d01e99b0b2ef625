// Package setting parses and validates the values of settings, whether they come from JSON or a command line.
package setting

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"systole/backend/base/apperror"
	"systole/backend/base/textutil"
)

// maxQuotedRunes limits how much of an invalid value an error message quotes.
const maxQuotedRunes = 40

// Setter validates a decoded JSON value and stores it in the field that it is bound to.
type Setter func(value any) *apperror.Error

// NormalizeValue returns value as trimmed, lower-case text with full-width forms converted to ASCII.
func NormalizeValue(value any) string {
	if number, ok := value.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	if value == nil {
		return "null"
	}
	text := strings.Map(convertFullWidthRune, fmt.Sprint(value))
	return strings.ToLower(strings.TrimSpace(text))
}

// convertFullWidthRune maps a full-width form, as typed with a Chinese input method, to its ASCII equivalent.
func convertFullWidthRune(char rune) rune {
	if char >= '！' && char <= '～' {
		return char - '！' + '!'
	}
	return char
}

// NewValueError returns the error "must be <en>, not <value>". en and zh are format strings for args.
func NewValueError(value any, en, zh string, args ...any) *apperror.Error {
	quotedValue := textutil.Truncate(NormalizeValue(value), maxQuotedRunes)
	return apperror.CodeInvalid.Errorf("must be "+en+", not %q", "必须是"+zh+"，而不是 %q", append(args, quotedValue)...)
}

// BindBool returns a Setter that accepts true or false.
func BindBool(field *bool) Setter {
	return func(value any) *apperror.Error {
		text := NormalizeValue(value)
		if text != "true" && text != "false" {
			return NewValueError(value, "true or false", " true 或 false")
		}
		*field = text == "true"
		return nil
	}
}

// BindInt returns a Setter that accepts an integer from minimum to maximum, inclusive.
func BindInt(field *int, minimum, maximum int) Setter {
	return func(value any) *apperror.Error {
		number, err := strconv.Atoi(NormalizeValue(value))
		if err != nil || number < minimum || number > maximum {
			return NewValueError(value, "a whole number from %d to %d", " %d 到 %d 之间的整数", minimum, maximum)
		}
		*field = number
		return nil
	}
}

// BindChoice returns a Setter that accepts one of choices.
func BindChoice[T ~string](field *T, choices ...T) Setter {
	return func(value any) *apperror.Error {
		choice := T(NormalizeValue(value))
		if !slices.Contains(choices, choice) {
			return NewValueError(value, "one of %v", " %v 之一", choices)
		}
		*field = choice
		return nil
	}
}

// BindClockTime returns a Setter that accepts HH:MM, and stores nil for null or "".
func BindClockTime(field **string) Setter {
	return func(value any) *apperror.Error {
		text := NormalizeValue(value)
		if text == "null" || text == "" {
			*field = nil
			return nil
		}
		parsed, err := time.Parse("15:04", text)
		if err != nil {
			return NewValueError(value, "a time from 00:00 to 23:59, or null", " 00:00 到 23:59 之间的时间或 null")
		}
		*field = new(parsed.Format("15:04"))
		return nil
	}
}

// BindString returns a Setter that accepts a string if validate does. Null is stored as "".
func BindString(field *string, validate func(string) *apperror.Error) Setter {
	return func(value any) *apperror.Error {
		text, isString := value.(string)
		if !isString && value != nil {
			return NewValueError(value, "text", "文本")
		}
		text = strings.TrimSpace(text)
		if text == "null" {
			text = ""
		}
		if err := validate(text); err != nil {
			return err
		}
		*field = text
		return nil
	}
}
