package redact_test

import (
	"testing"

	"systole/backend/base/redact"
)

func TestMaskSecrets_MasksStatedPasswords(t *testing.T) {
	for text, expected := range map[string]string{
		"use hunter22 as the wifi password":     "use [masked] as the wifi password",
		"the passphrase I use is blue-Tiger-42": "the passphrase I use is [masked]",
		"Pw: Tr0ub4dor":                         "Pw: [masked]",
		"mysql -uroot -pS3cret99 shop":          "mysql -uroot -p[masked] shop",
		"密码：Zx9!kk":                             "密码：[masked]",
		"wifi密码是芝麻开门。":                          "wifi密码是[masked]。",
		"就用abc12345作为登录密码":                      "就用[masked]作为登录密码",
		"密码是什么？密码是多少？密码是错的":                     "",
		"use something as the password":         "",
		"mysql -u root -p shop":                 "",
	} {
		// An empty expected value means that text must not change.
		if expected == "" {
			expected = text
		}
		if actual := redact.MaskSecrets(text); actual != expected {
			t.Errorf("result is %q, expected %q", actual, expected)
		}
	}
}
