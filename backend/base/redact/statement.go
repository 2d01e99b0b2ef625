package redact

import (
	"slices"
	"strings"
)

// patternStrength is how reliably a statement pattern indicates that a secret follows.
type patternStrength int

const (
	strongPattern patternStrength = iota
	// weakPattern also requires the value to have a digit and at least minPasswordLength bytes.
	weakPattern
)

// listStatementRules returns the rules for secrets stated in a sentence or passed to a known command.
func listStatementRules() []rule {
	const qualifier = `(?: (?:for|of|to|on|at|I|we)(?: [^\s,;]{1,40}){1,4}?)?`
	const verb = `(?:'s|’s|(?: has been| was| is)? (?:changed|set|reset) to| is(?: now| still)?| was| will be| should be| to)`
	const chineseAdverbs = `(?:已经|已|现在|还|就|都|也|应该|被我|被){0,2}`
	const chineseVerb = `(?:(?:修改|更改|设置|重置|更新|改|设|换)[成为為]了?|是|为|為)`
	return []rule{
		newStatementRule(`(?i:(?:pass(?:word|wd|phrase|code)|pwd)`+qualifier+verb+`)[ \t:：]\s{0,4}`, strongPattern,
			"password", "passwd", "passphrase", "passcode", "pwd"),
		newStatementRule(`[Pp]ass(?: ?[:：=]| is )[ \t]?|PASS=`, weakPattern, "pass:", "pass ", "pass=", "pass："),
		newPatternRule(`(?:(?i:password)|密码|密碼)(?:(?: for [^\s:]{1,64})?[:：][ \t]*\r?\n\s{0,8}| for [^\s:]{1,64}: )([A-Za-z]{4,64})[ \t\r]*(?:\n|$)`,
			func(word string) bool { return !isCommonWord(word) && !isDescriptiveWord(word, "") }, "password:", "password：", "password for", "密码", "密碼"),
		newPatternRule(`(?i:pass(?:word|phrase)(?:\*\*)?[:=](?:\*\*)?|passphrase is) ([a-z]{2,20}(?: [a-z]{2,20}){1,7})\.?[ \t\r]*(?:\n|$)`, isPassphrase, "password", "passphrase"),
		newPatternRule(`(?i:pin(?: code| number)?`+qualifier+` is|pin:):? (\d{4,12})\b`, nil, "pin ", "pin:"),
		newStatementRule(`(?i:(?:api[ _-]?key|secret(?: key)?|token)`+qualifier+verb+`)[ \t:：]\s{0,4}|(?i:password) `, weakPattern,
			"api key", "api_key", "apikey", "api-key", "secret", "token", "password"),
		newStatementRule(`(?:密码|密碼|口令|密钥|秘钥|密鑰|令牌|授权码|(?i:password|token|key|pin码?))[ \t]?`+chineseAdverbs+chineseVerb+`[ \t　:：]{0,4}`+
			`|(?:密码|密碼|口令|密钥|秘钥|密鑰|令牌|授权码)["*]{0,2}[ \t]?[:：=＝](?:\*\* )?[ \t　]{0,4}`, strongPattern,
			"密码", "密碼", "口令", "密钥", "秘钥", "密鑰", "令牌", "授权码", "password", "token", "key", "pin"),
		newStatementRule(`(?:密码|密碼|口令)[ \t　:：]{0,2}|(?i:pw)[:：=][ \t]?`, weakPattern, "密码", "密碼", "口令", "pw"),
		newPatternRule(`(?:密码|密碼|口令)`+chineseAdverbs+chineseVerb+`[ \t　:：]{0,4}(\p{Han}[\p{Han}\w]{1,15})(?:[^\p{Han}\w]|$)`, isChinesePassword, "密码", "密碼", "口令"),
		newPatternRule(`(?i:use|using|try) (\S{6,64}) as (?:the|my|our|a|your) (?:\S{1,20} )?(?i:password|passphrase)`, looksGenerated, "use ", "using ", "try "),
		newPatternRule(`用 ?([!-~]{6,64}) ?(?:作为|当作|当|做|作)\p{Han}{0,6}密[码碼]`, nil, "用"),
		newPatternRule(`(?:mysql|mariadb)\w* (?:[^\n]{0,200}? )?-p["']?([^\s"'$-][^\s"']{3,})`, nil, "mysql", "mariadb"),
		newPatternRule(`(?:sshpass (?:-\w )?-p ?|redis-cli (?:[^\n]{0,200}? )?(?:-a|--pass) |(?:docker login|mongo\w*) (?:[^\n]{0,200}? )?-p |(?:sqlcmd|zip|unzip) (?:[^\n]{0,200}? )?-P )`+
			`(?:"([^"$\n][^"\n]*)"|'([^'\n]+)'|([^\s"'$-][^\s"'`+"`"+`]*))`, nil, "sshpass ", "redis-cli ", "docker login ", "mongo", "sqlcmd ", "zip ", "unzip "),
	}
}

// newStatementRule returns a rule that masks the value that follows pattern.
func newStatementRule(pattern string, strength patternStrength, keywords ...string) rule {
	getPattern := compileAnchored(pattern)
	return rule{keywords, func(text string, offset int) byteRange {
		if isInsideWord(text, offset) {
			return byteRange{}
		}
		indexes := getPattern().FindStringIndex(text[offset:])
		if indexes == nil {
			return byteRange{}
		}
		return findStatedSecret(text, offset+indexes[1], strength)
	}}
}

// findStatedSecret returns the value at valueOffset if it is a secret.
func findStatedSecret(text string, valueOffset int, strength patternStrength) byteRange {
	valueRange, isQuoted := findValue(text, valueOffset, valueTerminators)
	value := valueRange.getText(text)
	if isReferenceOrPlaceholder(value) || (strength == weakPattern && !hasPasswordFormat(value)) {
		return valueRange.collapseToEnd()
	}
	if isQuoted {
		return valueRange
	}
	isTechnicalTerm := strength == weakPattern && technicalTermPattern().MatchString(value)
	if len(value) < minUnquotedLength || isTechnicalTerm || isDescriptiveWord(value, text[valueRange.end:]) {
		return valueRange.collapseToEnd()
	}
	return findSecretInProse(text, valueRange)
}

// hasPasswordFormat implements the requirements of weakPattern. It also rejects the rest of an operator such as "==".
func hasPasswordFormat(value string) bool {
	return len(value) >= minPasswordLength && strings.ContainsAny(value, decimalDigits) && !hasAnyPrefix(value, "=", ":")
}

// isPassphrase distinguishes a passphrase from a remark such as "must be long" or "expired yesterday".
func isPassphrase(value string) bool {
	words := strings.Fields(value)
	if slices.ContainsFunc(words[1:], isCommonWord) {
		return false
	}
	if !isCommonWord(words[0]) {
		return true
	}
	return len(words) > 2 && !isDescriptiveWord(words[0], "")
}

// isChinesePassword distinguishes a password in Chinese characters from a question or a remark about one.
func isChinesePassword(value string) bool {
	return !strings.ContainsAny(value, "什啥么麼吗嗎呢吧哪怎否不没沒的了在和或这這那个個空错錯对對必需用") &&
		!containsAnySubstring(value, "多少", "加密", "明文", "默认", "随机", "一样", "可选", "如下", "以下", "过期")
}
