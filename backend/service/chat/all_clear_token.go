package chat

import (
	"slices"
	"strings"
)

// allClearToken is a beat's reply when nothing needs attention. A model that finds it in AGENTS.md
// may give it in chat too, where it answers nothing.
const allClearToken = "HEARTBEAT_OK"

// tokenDecoration is the Markdown and punctuation that may surround the token.
const tokenDecoration = " \t\r\n*`\"'.!。！"

// removeAllClearToken removes a first or last line that is only the token. It keeps the token in a
// sentence, which may be an explanation of it.
func removeAllClearToken(text string) string {
	isTokenLine := func(line string) bool { return strings.Trim(line, tokenDecoration) == allClearToken }
	lines := strings.Split(strings.TrimSpace(text), "\n")
	if !slices.ContainsFunc(lines, isTokenLine) {
		return text
	}
	if isTokenLine(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	if len(lines) > 0 && isTokenLine(lines[0]) {
		lines = lines[1:]
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// mayBeAllClearToken reports whether text, the start of a streamed reply, may still turn out to be only the token.
func mayBeAllClearToken(text string) bool {
	return strings.HasPrefix(allClearToken, strings.Trim(text, tokenDecoration))
}
