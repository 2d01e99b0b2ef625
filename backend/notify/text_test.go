package notify

import (
	"strings"
	"testing"
)

func TestFormatChatText_KeepsAtSignOnlyInEmailAddress(t *testing.T) {
	for text, keepsAtSign := range map[string]bool{
		"ops@example.com": true, "a.b@mail-1.example.cn，谢谢": true,
		"1@all": false, "x@所有人": false, "x@ALL.Done": false, "x@13800138000": false, "x@ann": false, "@example.com": false, "x@": false,
	} {
		if actual := (Message{Agent: "main", Title: text}).FormatChatText(); strings.Contains(actual, "@") != keepsAtSign {
			t.Errorf("%q became %q", text, actual)
		}
	}
}
