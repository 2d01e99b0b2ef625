package redact

import "strings"

const maxNameBytes = 64

// newAssignmentRule returns the rule for a value assigned to a name that ends in a secret keyword,
// in shell, JSON, YAML, a URL query or a command-line flag.
func newAssignmentRule() rule {
	// Group 1 is the keyword. Group 2 is the operator, which a flag does not have.
	assignmentPattern := compileAnchored(`(?i)(pass(?:word|wd|phrase|code)?|pwd|secret(?:_key_base)?|token|key|credentials?)` +
		`(?:[\\"'*\]]{0,3}[ \t]{0,8}(:=|=>|[:=：＝])(?:\*\* )?[ \t]*| )`)
	return rule{[]string{"pass", "pwd", "secret", "token", "key", "credential"}, func(text string, offset int) byteRange {
		indexes := assignmentPattern().FindStringSubmatchIndex(text[offset:])
		if indexes == nil {
			return byteRange{}
		}
		keywordRange := byteRange{offset, offset + indexes[3]}
		isFlag := indexes[4] < 0
		return findAssignedSecret(text, keywordRange, offset+indexes[1], isFlag)
	}}
}

// findAssignedSecret returns the value at valueOffset if it is a secret. keywordRange is the end
// of the name that the value is assigned to.
func findAssignedSecret(text string, keywordRange byteRange, valueOffset int, isFlag bool) byteRange {
	const precedingWordBytes = 8
	nameStart := findNameStart(text, keywordRange.start)
	prefix, keyword := text[nameStart:keywordRange.start], keywordRange.getText(text)
	if isFlag && !strings.HasPrefix(prefix, "--") {
		return byteRange{}
	}
	terminators := valueTerminators
	if isQueryParameter := hasAnySuffix(text[:nameStart], "?", "&"); isQueryParameter {
		terminators += "&'"
	} else if !isSecretName(prefix, keyword, text[max(0, keywordRange.start-precedingWordBytes):keywordRange.start]) {
		return byteRange{}
	}
	valueRange, isQuoted := findValue(text, valueOffset, terminators)
	value := valueRange.getText(text)
	isNextFlag := isFlag && strings.HasPrefix(value, "-")
	if isNextFlag || isReferenceOrPlaceholder(value) || isNonSecretValue(strings.ToLower(keyword), value, isQuoted) {
		return valueRange.collapseToEnd()
	}
	if isQuoted {
		return valueRange
	}
	return findSecretInProse(text, valueRange)
}

// findNameStart returns the start of the identifier that contains keywordOffset, at most maxNameBytes earlier.
func findNameStart(text string, keywordOffset int) int {
	start := keywordOffset
	for start > max(0, keywordOffset-maxNameBytes) && isIdentifierChar(text[start-1]) {
		start--
	}
	return start
}

// isSecretName reports whether the identifier prefix+keyword names a secret. If prefix is empty,
// precedingText supplies the qualifier, as in "API key".
func isSecretName(prefix, keyword, precedingText string) bool {
	qualifier := strings.ToLower(strings.TrimRight(prefix, "_-"))
	switch strings.ToLower(keyword) {
	case "pass":
		// This accepts "db_pass" and "dbPass", but not "bypass".
		hasSeparator := len(qualifier) < len(prefix)
		return qualifier != "" && (hasSeparator || keyword == "Pass")
	case "key":
		if qualifier == "" {
			qualifier = strings.ToLower(strings.TrimSpace(precedingText))
		}
		if isNonSecretKeyQualifier(qualifier) {
			return false
		}
		isEnvironmentVariable := keyword == "KEY" && (prefix == "" || strings.HasSuffix(prefix, "_"))
		return isEnvironmentVariable || hasAnySuffix(qualifier, "api", "secret", "access", "private", "auth", "app", "account", "signing",
			"encryption", "master", "license", "subscription", "client")
	case "token":
		return !hasAnySuffix(qualifier, "max", "per", "page", "eos", "bos", "pad")
	}
	return true
}

// isNonSecretKeyQualifier reports whether qualifier, the word before "key", denotes a key that is not secret.
func isNonSecretKeyQualifier(qualifier string) bool {
	return hasAnySuffix(qualifier, "public", "primary", "foreign", "sort", "cache", "partition")
}

// isNonSecretValue reports whether value, assigned to the lowercase keyword, is source code, a
// directory or a count.
func isNonSecretValue(keyword, value string, isQuoted bool) bool {
	const maxCountLength = 7
	isCode := strings.HasPrefix(value, "=") || strings.HasSuffix(value, "(")
	if isCode && !isQuoted {
		return true
	}
	switch keyword {
	case "pwd":
		return strings.HasPrefix(value, "/") || strings.Contains(value, `:\`)
	case "token", "key":
		isTooShort := !isQuoted && len(value) < minUnquotedLength
		isCount := len(value) <= maxCountLength && containsOnly(value, decimalDigits+",.k")
		return isTooShort || isCount
	}
	return false
}
