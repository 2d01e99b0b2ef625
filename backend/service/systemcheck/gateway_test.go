package systemcheck

import (
	"strings"
	"testing"

	"systole/backend/base/locale"
	"systole/backend/evidence"
)

func TestGatewayReport_TranslatesNetworkError(t *testing.T) {
	response := evidence.Snapshot{Err: evidence.UnreachableError{Cause: "connection refused"}}
	for lang, expected := range map[locale.Language]string{locale.English: "connection refused", locale.Chinese: "连接被拒绝"} {
		if actual := newGatewayReport(response, lang).Detail; !strings.Contains(actual, expected) {
			t.Errorf("language %s: actual %q, expected it to contain %q", lang, actual, expected)
		}
	}
}
