package evidence

import (
	"errors"
	"testing"

	"systole/backend/base/locale"
)

func TestSnapshot_ErrorsAreTranslatedAndKeepEnglishDigestText(t *testing.T) {
	errorsByText := map[string]error{
		"the output is over the limit of 8 MiB": ErrTooLarge,
		"it was stopped":                        ErrStopped,
		"the tool reported an error":            ErrToolFailed,
		"it is not a valid address":             FetchURL(t.Context(), nil, "://").Err,
		"no answer in time":                     UnreachableError{Cause: timeoutCause},
		"connection refused":                    UnreachableError{Cause: "connection refused"},
	}
	for expected, err := range errorsByText {
		snapshot := Snapshot{Err: errors.Join(err)}
		if actual := snapshot.FormatError(); actual != expected {
			t.Errorf("English text is %q, expected %q", actual, expected)
		}
		if locale.Chinese.FormatError(snapshot.Err) == expected {
			t.Errorf("%q has no Chinese translation", expected)
		}
	}
}
