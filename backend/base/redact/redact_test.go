package redact_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"systole/backend/base/redact"
)

// listSecretCases returns texts in which ‹ › encloses the secret. The keys are fake; ¦ prevents
// secret scanners from reporting them.
func listSecretCases() []string {
	const body = "Zx81Qw7LmN4pRt6Vb2Ys9Kd3Hf5Jc0Ga"
	return []string{
		"use ‹sk¦-proj-" + body + "› now", "密钥‹sk¦-ant-api03-" + body + "›不要外传", `line\n‹ghp¦_` + body + "›",
		"‹xoxb¦-1234-" + body + "›", "‹sk¦_live_" + body + "›", "‹AKIA¦QWERTYUIOP234567›,", "‹AIza¦" + body + "›",
		"/bot‹123456789:AA¦" + body + "›/send", "‹eyJ¦hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln›.",
		"Authorization: Bearer ‹abcdefgh›", `{"authorization":"Basic ‹dTpw›"}`, "with bearer ‹a1b2c3d4e5›",
		"Cookie: ‹sid=1; b=2›\nnext", "curl -s -u ann:‹tulip› x", "postgres://ann:‹p@ss#1›@db:5432/x",
		"redis://:‹tulip›@db", "https://‹" + body + "›@example.com/x", "https://example.com/?key=‹ab12cd34›&q=1",
		"a\n‹-----BEGIN RSA PRIVATE¦ KEY-----\r\n" + body + "\r\nab==\r\n-----END RSA PRIVATE KEY-----›\nb",
		`"‹-----BEGIN PRIVATE¦ KEY-----\n` + body + `\n-----END PRIVATE KEY-----›\n"`,
		"‹-----BEGIN OPENSSH PRIVATE¦ KEY-----\n" + body + "›\nand then it stopped",
		"‹" + body + "\n" + body + "\n-----END PRIVATE KEY-----›\nb",
		"export DB_PASSWORD=‹tulip›\n", "STRIPE_KEY='‹a b›'", `{"apiKey": "‹a\"bcd›", "n": 1}`, `{\"token\":\"‹abcdef›\"}`,
		"  client_secret: ‹tulip›\r\n  port: 1", "run --password ‹tulip› --fast", "API key: ‹ab12cd34›", "**Password:** ‹tulip›",
		"my password is ‹tulip›.", "The password for the NAS is ‹Tu1ip!›, keep it", `password is "‹two words›"`,
		"I changed the password to ‹tulip99› today", "my passphrase is ‹right lemon tiger window›.", "my PIN is ‹4821›",
		"password: ‹correct horse battery›\nuser: ann", "my passphrase is ‹lemon tiger window›.", "| Field | Value |\n|---|---|\n| Password | ‹tulip› |",
		"| Host | **DB password** | Port |\r\n|---|:---:|---|\r\n| nas | `‹tulip›` | 5432 |\r\n| web | none | 8080 |\r\n\r\n| a | other |", "| 主机 | 密码 |\n|--|--|\n| nas | ‹芝麻开门› |",
		"user ann password ‹tulip99›", "the token is ‹ab12cd34›",
		"<password>‹tulip›</password>", "<db:apiKey>‹tulip›</db:apiKey>", `<add key="Password" value="‹tulip›"/>`, "- name: DB_PASSWORD\n  value: ‹tulip›\n",
		"define('DB_PASSWORD', '‹tulip›');", "CREATE USER ann IDENTIFIED BY '‹tulip›';", "alter role ann with password '‹tulip›';",
		"machine example.com\n  login ann\n  password ‹tulip›\n", "requirepass ‹tulip›\nport 1", `psk="‹two words›"`, `{"auth": "‹YW5uOnR1bGlwOTk=›"}`,
		"DSN=ann:‹tulip›@tcp(db:3306)/x",
		"我的密码是‹tulip99›，别忘了", "密码：‹１２３４５６›。", "wifi密码改成了 ‹Tu1ip!› 记一下", "密码‹884213›", "密碼為「‹芝麻开门›」",
	}
}

// parseSecretCase returns the input and the expected output for an entry of listSecretCases.
func parseSecretCase(marked string) (text, expected string) {
	marked = strings.ReplaceAll(marked, "¦", "")
	before, rest, _ := strings.Cut(marked, "‹")
	secret, after, _ := strings.Cut(rest, "›")
	return before + secret + after, before + redact.Placeholder + after
}

func TestMaskSecrets_MasksEachSecretAndIsIdempotent(t *testing.T) {
	for _, marked := range listSecretCases() {
		text, expected := parseSecretCase(marked)
		if actual := redact.MaskSecrets(text); actual != expected {
			t.Errorf("MaskSecrets(%q) = %q, expected %q", text, actual, expected)
		}
		if actual := redact.MaskSecrets(expected); actual != expected {
			t.Errorf("a second pass changed %q to %q", expected, actual)
		}
	}
}

func TestMaskSecrets_PreservesTextWithoutSecrets(t *testing.T) {
	for _, text := range []string{
		"", "commit 3f2a9c1d5e7b8a6f4c2d0e9b1a3c5d7e9f0b2a4c", "id 0b9d7c1e-52aa-4c6f-9e0d-7a1b2c3d4e5f",
		"token count: 12", "max_tokens=4096", "token: 1200", "the password is wrong", "The password is stored in the vault",
		"password: required", "PASSWORD=$DB_PASSWORD", `password = ""`, `token = getenv("X")`, "if token == nil",
		"PWD=/home/ann", "--- PASS: TestX", "key: value", "monkey=banana", "primary_key: user_id", "bypass=always",
		"task-runner-configuration-2024", "sk-learn-compatible-estimator", "the bearer instrument", "Basic authentication",
		"https://example.com:8080/a@b", "ssh://git@example.com/x", "the token is expired", "the key is patience",
		"reset my password to something new", "pin to main", "password reset link",
		"<password>${DB_PASSWORD}</password>", "<b>token>x</b>", "the fault was identified by Ann", "set requirepass in the file", `"auth": "required"`, `"%s:%s@tcp(%s)/x"`,
		"密码是错的", "密码是什么？", "密码是8位", "忘记密码了", "-----BEGIN CERTIFICATE-----", "İ\xff",
	} {
		if actual := redact.MaskSecrets(text); actual != text {
			t.Errorf("MaskSecrets(%q) = %q", text, actual)
		}
	}
}

func TestMaskSecrets_MasksMultipleSecrets(t *testing.T) {
	rng, cases := rand.New(rand.NewPCG(1, 2)), listSecretCases()
	for range 300 {
		first, expectedFirst := parseSecretCase(cases[rng.IntN(len(cases))])
		second, expectedSecond := parseSecretCase(cases[rng.IntN(len(cases))])
		const separator = "\n(an ordinary line)\n"
		if actual := redact.MaskSecrets(first + separator + second); actual != expectedFirst+separator+expectedSecond {
			t.Fatalf("MaskSecrets(%q) = %q", first+separator+second, actual)
		}
	}
}

func BenchmarkMaskSecrets(b *testing.B) {
	for name, fragment := range map[string]string{
		"log":      "2026-03-01T10:00:00Z INFO GET https://example.com/api/items 200 12ms cache key miss, token count: 12\n",
		"keywords": "token=sk-eyJ-password is ://密码 curl ",
	} {
		text := strings.Repeat(fragment, 8<<20/len(fragment))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				redact.MaskSecrets(text)
			}
		})
	}
}
