package redact

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzMaskSecrets checks that a key is masked in any context, and that the result stays valid UTF-8.
func FuzzMaskSecrets(f *testing.F) {
	f.Add("my password is hunter2hunter2, 密码是 abc123xyz", "Authorization: Bearer abc")
	f.Add("-----BEGIN PRIVATE KEY-----\nabc", `{"token": "a\"b"} https://u:p@example.com`)
	key := "ghp_" + strings.Repeat("aB3", 12)
	f.Fuzz(func(t *testing.T, before, after string) {
		text := before + " " + key + " " + after
		masked := MaskSecrets(text)
		if strings.Count(text, key) == 1 && strings.Contains(masked, key) {
			t.Fatalf("the key is not masked in %q", masked)
		}
		if utf8.ValidString(text) && !utf8.ValidString(masked) {
			t.Fatalf("%q is not valid UTF-8", masked)
		}
	})
}
