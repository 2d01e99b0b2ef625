package notify

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"systole/backend/api/heartbeat"
	"systole/backend/base/textutil"
)

func TestRedactAlerts_MasksSecretTruncatedInTitle(t *testing.T) {
	content := strings.Repeat("x ", 42) + "ghp_" + strings.Repeat("aB3", 12)
	actual := RedactAlerts([]heartbeat.Alert{{Title: textutil.ExtractTitle(content), Content: content}}, nil)[0]
	if strings.Contains(actual.Title+actual.Content, "aB3") {
		t.Fatalf("the secret is in %+v", actual)
	}
}

func TestRedactAlerts_MasksTruncatedPrefixOfStoredSecret(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		token := rapid.StringMatching(`Q7[A-Za-z0-9_-]{14,40}`).Draw(t, "token")
		storedSecret := rapid.SampledFrom([]string{"", "Bearer ", "whsec_", "12345:", "https://a.example/hook/", "https://a.example/send?key="}).Draw(t, "prefix") + token
		padding := strings.Repeat("满", rapid.IntRange(0, 110).Draw(t, "padding length"))
		content := padding + rapid.SampledFrom([]string{storedSecret, token}).Draw(t, "quoted") + "，失败"
		title := rapid.SampledFrom([]string{textutil.ExtractTitle(content), textutil.Truncate("Failed: "+content, 100)}).Draw(t, "title")

		redacted := RedactAlerts([]heartbeat.Alert{{Title: title, Content: content}}, []string{storedSecret})[0]
		actual := redacted.Title + redacted.Content
		if strings.Contains(actual, "Q") || !utf8.ValidString(actual) || !strings.HasSuffix(actual, "[masked]，失败") {
			t.Fatalf("redacted text is %q", actual)
		}
	})
}

func TestRedactAlerts_MasksStoredSecretsAndKeepsProse(t *testing.T) {
	storedSecrets := []string{"", "true", "backup", "production-database", "/home/ann/notes", "https://open.example.com/open-apis/hook?access_token=Zq81mmx0aa77", "tr0ub4dor"}
	const prose = "The backup of production to /home/ann/photos via https://open.example.com/open-apis/docs has a true access_token"
	for text, expected := range map[string]string{
		prose:                    prose,
		"used tr0ub4dor.":        "used [masked].",
		"it began Zq81mmx0a and": "it began [masked] and",
		"cut at Zq81…":           "cut at [masked]…",
		"split tr0ub\x004dor":    "split [masked]",
	} {
		if actual := RedactAlerts([]heartbeat.Alert{{Title: "x", Content: text}}, storedSecrets)[0].Content; actual != expected {
			t.Errorf("actual %q, expected %q", actual, expected)
		}
	}
}
