package checklistfile

import (
	"strings"
	"unicode"

	"systole/backend/base/textmatch"
)

const urlExpression = `(?i:https?)://[^\s<>"` + "`" + `，。；：！？、（）【】「」“”‘’《》|]+`

var (
	urlPattern      = textmatch.CompileLazily(urlExpression)
	codeSpanPattern = textmatch.CompileLazily("`([^`]+)`")
)

// referenceSet contains distinct files, commands and URLs in source order. They are inputs of item IDs.
type referenceSet struct {
	files, commands, urls []string
	// mentions has the first mention of each command.
	mentions map[string]commandMention
	seen     map[string]bool
}

// commandMention is the node that names a command, and the text on either side of the command.
type commandMention struct {
	node          *node
	before, after string
}

func extractReferences(n *node) *referenceSet {
	var references referenceSet
	references.addNode(n)
	return &references
}

func hasReferences(n *node) bool { return len(extractReferences(n).seen) > 0 }

func (s *referenceSet) addUnique(list *[]string, name string) (isNew bool) {
	if name == "" || s.seen[name] {
		return false
	}
	if s.seen == nil {
		s.seen, s.mentions = map[string]bool{}, map[string]commandMention{}
	}
	s.seen[name] = true
	*list = append(*list, name)
	return true
}

func (s *referenceSet) addFile(name string) {
	s.addUnique(&s.files, homePattern().ReplaceAllString(name, "~/"))
}

func (s *referenceSet) addCommand(command string, mention commandMention) {
	if s.addUnique(&s.commands, command) {
		s.mentions[command] = mention
	}
}

func (s *referenceSet) addNode(n *node) {
	if n.kind == nodeCode {
		if isShellBlock(n) {
			s.addCommand(extractScript(n), commandMention{node: n})
		}
		return
	}
	text, _, _ := cutProbe(n.raw)
	if n.field == fieldDetail && terms.RunWords.matchesPrefix(n.key) && !strings.Contains(text, "`") {
		s.addCommand(n.value, commandMention{node: n})
		return
	}
	offset := 0
	for _, span := range codeSpanPattern().FindAllStringIndex(text, -1) {
		before, code := text[offset:span[0]], strings.TrimSpace(text[span[0]+1:span[1]-1])
		after := text[span[1]:min(len(text), span[1]+2*maxLabelBytes)]
		s.addPlainText(before)
		offset = span[1]
		switch {
		case isIgnoredCode(code, before):
			continue
		case urlPattern().FindString(code) == code:
			s.addUnique(&s.urls, code)
		case isCommandSpan(code, normalizeText(before), normalizeText(after)):
			s.addCommand(code, commandMention{n, text[max(0, span[0]-maxRuleBytes):span[0]], after})
		case isFileName(code), !strings.Contains(code, " ") && strings.ContainsAny(code, `/\`):
			s.addFile(code)
		}
	}
	s.addPlainText(text[offset:])
}

// isIgnoredCode matches a cron expression, a silence token, and code after "never run".
func isIgnoredCode(code, before string) bool {
	clauses := splitClauses(normalizeText(before))
	if len(clauses) > 0 && terms.CommandProhibitions.occursIn(clauses[len(clauses)-1]) {
		return true
	}
	return code == "" || cronSpanPattern().MatchString("`"+code+"`") || silenceTokens.matchesExactly(normalizeText(code))
}

func (s *referenceSet) addPlainText(text string) {
	if strings.Contains(text, "://") {
		text = urlPattern().ReplaceAllStringFunc(text, func(url string) string {
			s.addUnique(&s.urls, trimURL(url))
			return " "
		})
	}
	for _, file := range findPaths(text) {
		s.addFile(file)
	}
}

func (s *referenceSet) addProbe(probe *Probe) {
	if probe == nil || probe.ParseError != "" {
		return
	}
	switch probe.Kind {
	case ProbeURL:
		s.addUnique(&s.urls, probe.Target)
	case ProbeCommand:
		s.addCommand(probe.Target, commandMention{})
	}
}

// trimURL removes the sentence that follows url. Chinese text is kept only as a whole path segment or query value.
func trimURL(url string) string {
	depth, previous := 0, rune(0)
	for i, r := range url {
		switch r {
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		}
		startsChineseText := r > unicode.MaxASCII && previous <= unicode.MaxASCII && !strings.ContainsRune("/=#", previous)
		if depth < 0 || startsChineseText {
			url = url[:i]
			break
		}
		previous = r
	}
	return strings.TrimRight(url, ".,;:!?*'")
}
