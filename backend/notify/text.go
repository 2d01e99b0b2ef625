package notify

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"systole/backend/base/redact"
	"systole/backend/base/textmatch"
	"systole/backend/base/textutil"
)

const (
	maxTitleLength = 150
	maxBodyLength  = 3000
	// minChannelSecretBytes excludes short secrets, such as a topic, which may be common words.
	minChannelSecretBytes = 16
	ellipsis              = "…"
)

// sanitizeMessage masks secrets in title and body, and shortens title to one line.
func sanitizeMessage(title, body string, secrets Values) (string, string) {
	longSecrets := slices.DeleteFunc(slices.Collect(maps.Values(secrets)), func(value string) bool { return len(value) < minChannelSecretBytes })
	sanitizeText := func(text string) string {
		return strings.TrimSpace(maskValues(redact.MaskSecrets(removeControlChars(text)), longSecrets))
	}
	title = sanitizeText(title)
	body = strings.TrimPrefix(sanitizeText(body), title+"\n") // An event's body repeats its title as the first line.
	shortTitle := textutil.Truncate(collapseWhitespace(title), maxTitleLength)
	if body == "" && shortTitle != title {
		body = title
	}
	return shortTitle, textutil.Truncate(body, maxBodyLength)
}

func collapseWhitespace(text string) string { return strings.Join(strings.Fields(text), " ") }

// removeControlChars drops characters that could control a terminal or reorder a line. It keeps
// newlines and tabs.
func removeControlChars(text string) string {
	return strings.Map(func(char rune) rune {
		isLayoutChar := char == '\n' || char == '\t'
		if !isLayoutChar && unicode.In(char, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return -1
		}
		return char
	}, text)
}

// FormatSubject prefixes the title with the sender, which also serves as the keyword for bots that
// require one.
func (m Message) FormatSubject() string {
	if m.Agent == "main" {
		return "[Systole] " + m.Title
	}
	return "[Systole " + m.Agent + "] " + m.Title
}

// FormatChatText returns the subject and body as one text. Each "@" outside an email address is
// replaced by its full-width form, so that alert content cannot mention users.
func (m Message) FormatChatText() string {
	var formatted strings.Builder
	var previous rune
	text := strings.TrimSpace(m.FormatSubject() + "\n" + m.Body)
	for i, char := range text {
		if char == '@' {
			isEmailAddress := isASCIIAlphanumeric(previous) && hasDomainPrefix(text[i+1:])
			if !isEmailAddress {
				char = '＠'
			}
		}
		formatted.WriteRune(char)
		previous = char
	}
	return formatted.String()
}

var domainPattern = textmatch.CompileLazily(`^([a-zA-Z0-9-]+)(?:\.[a-zA-Z0-9-]+)*\.[a-zA-Z]{2}`)

// hasDomainPrefix reports whether text starts with a domain name. It excludes names such as
// "all.Done", because a service may stop parsing at the dot and mention everyone.
func hasDomainPrefix(text string) bool {
	match := domainPattern().FindStringSubmatch(text)
	return match != nil && !slices.Contains([]string{"all", "everyone", "here", "channel"}, strings.ToLower(match[1]))
}

// DisableMarkup breaks tags and Markdown links. It is for services that parse them even in plain
// text and have no escape syntax.
func DisableMarkup(text string) string {
	return strings.NewReplacer("<", "＜", "](", "] (").Replace(text)
}

// TruncateToSize shortens text, at a character boundary and with an ellipsis, to at most limit.
// measureRune returns a character's size in the unit of limit.
func TruncateToSize(text string, limit int, measureRune func(rune) int) string {
	size, cutOffset := 0, 0
	for offset, char := range text {
		if size+measureRune('…') <= limit {
			cutOffset = offset
		}
		size += measureRune(char)
		if size > limit {
			return text[:cutOffset] + ellipsis
		}
	}
	return text
}

// TruncateToBytes shortens text to at most limit bytes of UTF-8.
func TruncateToBytes(text string, limit int) string { return TruncateToSize(text, limit, utf8.RuneLen) }
