package secret

import (
	"errors"

	"github.com/zalando/go-keyring"

	"systole/backend/base/locale"
)

var errKeyringTimeout = &storeError{
	english: "the keyring did not answer; unlock it and try again",
	chinese: "系统钥匙串没有响应；请解锁后重试",
}

// storeError is a bilingual error that, unlike apperror.Error, keeps its cause for errors.Is.
type storeError struct {
	english, chinese string
	cause            error
}

func (e *storeError) Error() string { return e.Localize(locale.English) }
func (e *storeError) Unwrap() error { return e.cause }

// Localize implements locale.LocalizedError.
func (e *storeError) Localize(lang locale.Language) string {
	message := lang.Sprintf(e.english, e.chinese)
	if e.cause == nil {
		return message
	}
	return lang.Sprintf("%s: %v", "%s：%v", message, e.cause)
}

func getChineseBackendName(backend string) string {
	if backend == BackendKeyring {
		return "系统钥匙串"
	}
	return "文件"
}

// IsLockedError reports whether err, returned by Get for backend, may go away once the keyring is
// unlocked. It is false if the secret does not exist.
func IsLockedError(backend string, err error) bool {
	return backend == BackendKeyring && err != nil && !errors.Is(err, keyring.ErrNotFound)
}
