package redact_test

import (
	"regexp"
	"strings"
	"testing"

	"systole/backend/base/redact"
)

func TestMaskSecrets_MasksPasswordNearKeyword(t *testing.T) {
	markedSecretPattern := regexp.MustCompile(`‹.*?›`)
	for _, marked := range []string{
		"my password:\n‹Nl77pass›", "密码：\r\n‹Nl88pass›", "my password:\n\n```\n‹Nl77pass›\n```", "the password:\n‹tulip›\nthanks",
		"changed my password from ‹Old1pass› to ‹New2pass›.", "密码从 ‹Old3pass› 改成 ‹New4pass›", "密码从‹112233›改成‹445566›了",
		"password for bob@example.com: ‹Bob77pass›", "password for bob77x: ‹tulip›", "pass: ‹S3cretBB›", "my passwd is ‹Pw77wd88›", "Password - ‹Dash99secret›",
		"the wifi password for the office in Berlin Mitte is ‹Zq8wifiAA›", "the password, I think, might be (‹Tu@lip›)",
		"密码我改成了 ‹Gai77pass›", "密码好像是‹Hao77xiang›", "登录密码就用 ‹Yong77pass› 吧", "‹Bob77pass› is my new password", "‹Bob77pass›是我的密码",
		"sshpass -p ‹tulip› ssh db", "sshpass -p '‹two words›' ssh db", "redis-cli -h db -a ‹tulip› ping", "docker login -u ann -p ‹tulip›",
		"the key is ‹0f3a9c1d5e7b8a6f4c2d0e9b1a3c5d7e›", "What is your password?\n‹Bare77word›", "my password is ‹darling›",
		"new pwd -> ‹2024abc›", "I forgot my password. It is ‹Abc12345›", "密码忘了。新的是 ‹Abc12345›", "密码‹12345abc›",

		"key 0b9d7c1e-52aa-4c6f-9e0d-7a1b2c3d4e5f not found", "key: deployment-web-7d9f8c6b5-x2x9z", "the password check took 1200ms",
		"the password was mistyped", "the password is validated server side using a hash", "the password is failing again", "the token is refreshed hourly",
		"hash the password with argon2id or PBKDF2-SHA256", "Failed password for invalid user admin123 from 10.0.0.1 port 22 ssh2",
		"the password form is in src/login2.tsx, see AUTH-1234", "I reset the password. Then build77 ran", "password rules need a 12-character minimum since v2.10.1",
		"--- PASS: TestLogin2", "password reset failed request=ab12cd34", "密码用 sha256 加密。版本 build77", "sshpass -p $PW ssh db", "redis-cli -h db ping",
		"the cache key is 0f3a9c1d5e7b8a6f4c2d0e9b1a3c5d7e", "the key is in drawer12", "password:\n  required: true", "Password:\nLogin incorrect",
	} {
		text, expected := strings.NewReplacer("‹", "", "›", "").Replace(marked), markedSecretPattern.ReplaceAllString(marked, redact.Placeholder)
		if actual := redact.MaskSecrets(text); actual != expected || redact.MaskSecrets(actual) != actual {
			t.Errorf("result is %q, after a second pass %q, expected %q", actual, redact.MaskSecrets(actual), expected)
		}
	}
}

func TestMaskPasswordReply_MasksReplyToPasswordPrompt(t *testing.T) {
	if !redact.IsPasswordPrompt("What is your Password?") || !redact.IsPasswordPrompt("请告诉我密码。") || redact.IsPasswordPrompt("Which commit?") {
		t.Error("IsPasswordPrompt misclassified a message")
	}
	for reply, expected := range map[string]string{"Bare77word": "[masked]", "it's Bare77word, thanks": "it's [masked], thanks", "是884213": "是[masked]", "continue": "continue"} {
		if actual := redact.MaskPasswordReply(reply); actual != expected {
			t.Errorf("result is %q, expected %q", actual, expected)
		}
	}
}
