package redact

import "strings"

// listConfigRules returns the rules for configuration files and SQL, where no "=" or ":" directly
// joins a name to its value.
func listConfigRules() []rule {
	const secretName = `(?i:pass(?:word|wd|phrase)|secret|token|api_?key)`
	const quotedValue = `(?:'([^'\n]{1,256})'|"([^"\n]{1,256})")`
	nameKeywords := []string{"password", "passwd", "passphrase", "secret", "token", "apikey", "api_key"}
	return []rule{
		// An XML element, an XML attribute, or a YAML name with its value on the next line.
		newPatternRule(secretName+`(?:>([^<\s]{1,256})</[\w:.-]*`+secretName+`>|["'] value=`+quotedValue+`|["']?\r?\n[ \t]{1,32}value: ["']?([^\s"']{1,256}))`, isLiteralValue, nameKeywords...),
		newPatternRule(`define\( ?["']\w{0,64}`+secretName+`["'], ?`+quotedValue, isLiteralValue, "define("),
		newPatternRule(`(?i:identified (?:with \w{1,32} )?by|(?:with|encrypted|login) password) `+quotedValue, isLiteralValue, "identified ", "with password", "encrypted password", "login password"),
		newPatternRule(`machine \S{1,128}\s{1,16}login \S{1,128}\s{1,16}password (\S+)`, isLiteralValue, "machine "),
		newPatternRule(`(?:requirepass|masterauth) (?:`+quotedValue+`|([!-~]{1,256})[ \t\r]*(?:\n|$))`, isLiteralValue, "requirepass ", "masterauth "),
		newPatternRule(`(?i:psk)=(?:`+quotedValue+`|(\S{8,}))`, isLiteralValue, "psk="),
		newPatternRule(`auth": ?"([A-Za-z0-9+/]{12,}=*)"`, looksGenerated, `auth":`),
		{[]string{"@tcp("}, findDSNPassword},
	}
}

func isLiteralValue(value string) bool { return !isReferenceOrPlaceholder(value) }

// findDSNPassword finds the password in MySQL's user:password@tcp(host). offset is at the "@".
func findDSNPassword(text string, offset int) byteRange {
	start := max(0, offset-maxTokenBytes)
	start += strings.LastIndexAny(text[start:offset], " \t\n\"'`") + 1
	_, password, hasPassword := strings.Cut(text[start:offset], ":")
	if !hasPassword || isReferenceOrPlaceholder(password) || password == "%s" {
		return byteRange{}
	}
	return byteRange{offset - len(password), offset}
}
