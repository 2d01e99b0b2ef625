package chat

import (
	"errors"

	"systole/backend/base/apperror"
	"systole/backend/base/locale"
	"systole/backend/integration/llm"
)

// LocalizeError converts err, which may be an llm.Error, to a bilingual API error.
func LocalizeError(err error) *apperror.Error {
	if modelErr, ok := errors.AsType[*llm.Error](err); ok {
		return &apperror.Error{Code: apperror.CodeFailed, Message: modelErr.Localize(locale.English), MessageZh: modelErr.Localize(locale.Chinese)}
	}
	return apperror.From(err)
}
