package checklistfile

import (
	"strings"

	"golang.org/x/text/width"

	"systole/backend/base/textmatch"
)

// maxIndent and nestedMarkerPattern limit nesting, because goldmark visits every open block on every line.
const maxIndent = 32

var (
	nestedMarkerPattern = textmatch.CompileLazily(`^(?:>\s*|[-*+]\s+|\d+[.)]\s+){6}`)
	markerPattern       = textmatch.CompileLazily(`^(?:[-*+•·●▪◦‣・–—]\s+|[-•·●▪◦‣・]([^-\s\d>])|(\d{1,3})(?:[.)]\s+|、\s*|[.)]([^\x00-\x7f]))|(#{1,6})(?:\s+|([^#\s])))`)
	yamlLinePattern     = textmatch.CompileLazily(`^(?:[\w-]+\s*[:：]|\s|#|$)`)
)

// normalizeMarkdown converts text to standard Markdown without comments. Line numbers are preserved.
func normalizeMarkdown(text string) []string {
	text = strings.NewReplacer("\ufeff", "", "\u200b", "", "\x00", "", "\r\n", "\n", "\r", "\n", "\u00a0", " ", "\u3000", " ",
		"｀", "`", "＊", "*", "～～", "~~", "：//", "://", "：／／", "://", "＜！－－", "<!--", "<！--", "<!--", "－－＞", "-->",
	).Replace(strings.ToValidUTF8(text, "\ufffd"))
	lines := strings.Split(text, "\n")
	removeOuterFence(lines)
	removeFrontMatter(lines)
	scanLines(lines)
	return lines
}

// removeOuterFence removes a fence around the whole checklist, as in text pasted from a chat.
func removeOuterFence(lines []string) {
	first, last := 0, len(lines)-1
	for first < last && (isBlank(lines[first]) || strings.HasPrefix(lines[first], "# ")) {
		first++
	}
	for last > first && isBlank(lines[last]) {
		last--
	}
	fence := findFence(lines[first])
	if fence == "" || first == last || strings.TrimSpace(lines[last]) != fence {
		return
	}
	language, next := strings.TrimSpace(lines[first])[len(fence):], strings.TrimSpace(lines[first+1])
	isMarkdown := language == "markdown" || language == "md"
	startsChecklist := strings.HasPrefix(next, "- ") || strings.HasPrefix(normalizeText(next), "# heartbeat")
	if isMarkdown || language == "" && startsChecklist {
		lines[first], lines[last] = "", ""
	}
}

// removeFrontMatter clears a leading YAML block, except for its "tasks:" list.
func removeFrontMatter(lines []string) {
	isDelimiter := func(line string) bool { return strings.TrimSpace(normalizeText(line)) == "---" }
	if !isDelimiter(lines[0]) {
		return
	}
	end := 1
	for ; end < len(lines) && !isDelimiter(lines[end]); end++ {
		previous := lines[end-1]
		followsKey := strings.HasSuffix(previous, ":") || strings.HasPrefix(previous, "- ") || strings.HasPrefix(previous, " ")
		isListEntry := followsKey && strings.HasPrefix(lines[end], "- ")
		if !isListEntry && !yamlLinePattern().MatchString(lines[end]) {
			return
		}
	}
	for i, isInTasks := 0, false; end < len(lines) && i <= end; i++ {
		if i == end || lines[i] != "" && !startsWithAny(lines[i], " -") {
			isInTasks = strings.TrimSpace(lines[i]) == "tasks:"
		}
		if !isInTasks {
			lines[i] = ""
		}
	}
}

// normalizeMarker rewrites a leading marker such as "•", "1、" or "＃" as its Markdown equivalent.
func normalizeMarker(line string) string {
	body := strings.TrimLeft(line, " \t")
	indent := strings.ReplaceAll(line[:min(len(line)-len(body), maxIndent)], "\t", "    ")
	indent = indent[:min(len(indent), maxIndent)]
	rest := strings.TrimLeft(body, "＃－＋＞｜．）～＝＿０１２３４５６７８９0123456789-# ")
	if prefix := body[:len(body)-len(rest)]; prefix == "- " && !startsWithAny(rest, ">*+\t") {
		return indent + body // The common case needs no regexp.
	} else if prefix != "" {
		body = width.Fold.String(prefix) + rest
	}
	if strings.Trim(body, "-*_ ") == "" {
		return indent + body
	}
	if nestedMarkerPattern().MatchString(body) {
		body = "- " + strings.TrimLeft(body, ">-*+.) \t0123456789")
	}
	match := markerPattern().FindStringSubmatch(body)
	if match == nil {
		return indent + body
	}
	number, hashes := match[2], match[4]
	content := match[1] + match[3] + match[5] + body[len(match[0]):]
	switch {
	case number != "":
		return indent + number + ". " + content
	case hashes != "":
		return indent + hashes + " " + content
	default:
		return indent + "- " + content
	}
}

// findFence returns the backticks or tildes with which line opens or closes a code block, or "".
func findFence(line string) string {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if strings.Contains(info, line[:1]) {
		return ""
	}
	return line[:len(line)-len(info)]
}
