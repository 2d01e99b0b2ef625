// Package apperror defines the bilingual error type of the API.
package apperror

import (
	"errors"
	"log/slog"
	"runtime/debug"
	"strings"

	"systole/backend/base/locale"
)

// Code classifies an error by how the caller can respond to it.
type Code string

// Error codes. CodeInvalid and CodeNotFound indicate invalid input from the caller.
const (
	CodeInvalid  Code = "invalid"
	CodeNotFound Code = "not_found"
	CodeConflict Code = "conflict"
	CodeFailed   Code = "failed"
)

// Error is an API error, with its message in English and Chinese.
type Error struct {
	// `invalid` and `not_found` indicate invalid input.
	Code Code `json:"code"`
	// The message in English.
	Message string `json:"message"`
	// The message in Chinese.
	MessageZh string `json:"message_zh"`
	// The invalid fields, if this is a validation error.
	Fields []FieldError `json:"fields,omitempty"`
}

// FieldError describes one invalid field.
type FieldError struct {
	// The key of the field.
	Field string `json:"field"`
	// The message in English.
	Message string `json:"message"`
	// The message in Chinese.
	MessageZh string `json:"message_zh"`
}

func (e *Error) Error() string { return e.Localize(locale.English) }

// Localize returns the message in lang, followed by one line for each invalid field.
func (e *Error) Localize(lang locale.Language) string {
	lines := []string{lang.Sprintf(e.Message, e.MessageZh)}
	for _, fieldError := range e.Fields {
		lines = append(lines, "  "+fieldError.Field+": "+lang.Sprintf(fieldError.Message, fieldError.MessageZh))
	}
	return strings.Join(lines, "\n")
}

// Errorf returns an Error with code c, formatting args with the English and Chinese format strings en and zh.
func (c Code) Errorf(en, zh string, args ...any) *Error {
	return &Error{Code: c, Message: locale.English.Sprintf(en, zh, args...), MessageZh: locale.Chinese.Sprintf(en, zh, args...)}
}

// NewValidationError returns the CodeInvalid error that rejects a settings change because of fieldErrors.
func NewValidationError(fieldErrors ...FieldError) *Error {
	err := CodeInvalid.Errorf("the settings were not saved", "设置未保存")
	err.Fields = fieldErrors
	return err
}

// From returns the first Error in the chain of err, or converts err to an Error with CodeFailed.
func From(err error) *Error {
	if appErr, ok := errors.AsType[*Error](err); ok {
		return appErr
	}
	return CodeFailed.Errorf("%v", "%v", err)
}

// RunWithRecover calls callback and returns its panic, if any, as an error, so that one bug cannot stop the
// engine.
func RunWithRecover(callback func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("panic", "cause", cause, "stack", string(debug.Stack()))
			err = CodeFailed.Errorf("internal error: %v", "内部错误：%v", cause)
		}
	}()
	callback()
	return nil
}
