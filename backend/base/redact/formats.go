package redact

import "strings"

// listFormatRules returns the rules for secrets that have a recognizable format.
func listFormatRules() []rule {
	return []rule{
		newPatternRule(`(?:sk|xai|pplx|nvapi|tvly|glpat|gldt|pypi|xapp|xox[abeprs]|GOCSPX)-[\w-]{16,}(?:\.[\w-]{16,})?`, looksGenerated,
			"sk-", "xai-", "pplx-", "nvapi-", "tvly-", "glpat-", "gldt-", "pypi-", "xapp-", "xox", "gocspx-"),
		newPatternRule(`(?:gh[opsru]|github_pat|[rs]k_(?:live|test)|whsec|gsk|hf|npm|r8|dop_v1|shpat|lin_api|ntn|sbp)_\w{16,}`, looksGenerated,
			"ghp_", "gho_", "ghs_", "ghr_", "ghu_", "github_pat_", "sk_", "rk_", "whsec_", "gsk_", "hf_", "npm_",
			"r8_", "dop_v1_", "shpat_", "lin_api_", "ntn_", "sbp_"),
		newPatternRule(`(?:AKIA|ASIA)[A-Z0-9]{16}\b|(?:LTAI|AKID)[A-Za-z0-9]{12,}|AIza[\w-]{30,}`, nil,
			"akia", "asia", "ltai", "akid", "aiza"),
		newPatternRule(`ya29\.[\w.-]{20,}|SG\.[\w-]{16,64}\.[\w-]{16,}|AGE-SECRET-KEY-1\w+`, nil, "ya29.", "sg.", "age-secret-"),
		newPatternRule(`eyJ[\w-]{8,}(?:\.[\w-]+)*`, func(value string) bool { return strings.Contains(value, ".") }, "eyj"),
		newPatternRule(`(?i:bearer)[ \t]+([\w.~+/-]{8,}=*)`, looksGenerated, "bearer"),
		newPatternRule(`(?i:authorization)[\\"']*[ \t]*[:=][ \t]*[\\"']*(?i:basic|bearer|token|bot)[ \t]+([\w.~+/-]{4,}=*)`, nil, "authorization"),
		newPatternRule(`Basic ([A-Za-z0-9+/]{12,}=*)`, looksGenerated, "basic "),
		newPatternRule(`(?i:cookie):[ \t]*([\w.-]{1,64}=[^\r\n"']+)`, nil, "cookie:"),
		newPatternRule(`curl [^\n]{0,200}?(?:-u|--user)[ =]["']?[^\s:]{1,64}:([^\s"']+)`, nil, "curl "),
		newPatternRule(`(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks|open-apis/bot/v2/hook)/([\w/-]{16,})`, nil,
			"hooks.slack.com", "discord", "open-apis/"),
		{[]string{":aa"}, findTelegramToken},
		{[]string{"://"}, findURLPassword},
		newPrivateKeyRule(),
	}
}

// looksGenerated distinguishes a generated string from words such as "sk-learn-compatible-model".
func looksGenerated(value string) bool {
	return strings.ContainsAny(value[1:], "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")
}

// findTelegramToken finds a token of the form 123456789:AA... offset is at the colon.
func findTelegramToken(text string, offset int) byteRange {
	const (
		minBotIDDigits  = 6
		minSecretLength = 30 // Includes the colon.
	)
	start, end := offset, offset+1
	for start > 0 && isDigit(text[start-1]) {
		start--
	}
	for end < len(text) && isIdentifierChar(text[end]) {
		end++
	}
	if offset-start < minBotIDDigits || end-offset < minSecretLength {
		return byteRange{}
	}
	return byteRange{start, end}
}

// findURLPassword finds the password in ://user:password@host, or the token in ://token@host.
// offset is at the "://".
func findURLPassword(text string, offset int) byteRange {
	start := offset + len("://")
	authority := text[start:]
	if authorityEnd := strings.IndexAny(authority, "/ \t\r\n\"<>"); authorityEnd >= 0 {
		authority = authority[:authorityEnd]
	}
	userInfo, _, hasUserInfo := strings.CutLast(authority, "@")
	if !hasUserInfo {
		return byteRange{}
	}
	end := start + len(userInfo)
	if user, password, hasPassword := strings.Cut(userInfo, ":"); hasPassword && !strings.ContainsAny(user, "?#") {
		// In host:8080?to=a@b, the colon introduces a port and the "@" is in the query.
		port, _, hasQuery := strings.Cut(authority[len(user)+1:], "?")
		if hasQuery && containsOnly(port, decimalDigits) {
			return byteRange{}
		}
		return byteRange{end - len(password), end}
	}
	if len(userInfo) >= minKeyLength && looksGenerated(userInfo) && !strings.Contains(userInfo, ".") {
		return byteRange{start, end}
	}
	return byteRange{}
}

// newPrivateKeyRule returns the rule for PEM and PGP private keys. It matches line by line, so that
// a block truncated at either end is masked without the surrounding text.
func newPrivateKeyRule() rule {
	const separator = `(?:[\s>+]|\\[rn])`
	const footer = `-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----`
	blockPattern := compileAnchored(`-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----` +
		`(?:` + separator + `+(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*)*` +
		`(?:` + separator + `*[A-Za-z0-9+/=]{16,})*` +
		`(?:(?:` + separator + `*[A-Za-z0-9+/=.…]+){0,3}` + separator + `*` + footer + `|` + separator + `+[A-Za-z0-9+/=]+$)?`)
	footerPattern := compileAnchored(footer)
	return rule{[]string{"-----begin ", "-----end "}, func(text string, offset int) byteRange {
		if indexes := blockPattern().FindStringIndex(text[offset:]); indexes != nil {
			return byteRange{offset, offset + indexes[1]}
		}
		if indexes := footerPattern().FindStringIndex(text[offset:]); indexes != nil {
			return byteRange{findKeyBodyStart(text, offset), offset + indexes[1]}
		}
		return byteRange{}
	}}
}

// findKeyBodyStart returns the offset of the base64 lines that precede footerOffset. A line break
// may be escaped.
func findKeyBodyStart(text string, footerOffset int) int {
	start := footerOffset
	for i := footerOffset - 1; i >= 0; i-- {
		switch char := text[i]; {
		case char == '\n':
			start = i + 1
		case char == '\\':
			start = i
		case !isAlphanumeric(char) && !strings.ContainsRune("+/=\r", rune(char)):
			return start
		}
	}
	return 0
}
