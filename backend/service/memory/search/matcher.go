package search

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"systole/backend/api/memoryapi"
	"systole/backend/base/textutil"
	"systole/backend/service/memory/notetext"
)

// Lengths in characters.
const (
	maxHeadingLength = 100
	maxSnippetLength = 240
	// A snippet whose match is past maxMatchOffset starts snippetContextLength before the match.
	maxMatchOffset       = 120
	snippetContextLength = 60
)

// lineMatcher finds the lines that contain every element of words, which are folded.
type lineMatcher struct {
	words [][]byte
	limit int
	// foldedText is reused from file to file.
	foldedText []byte
}

func (m *lineMatcher) containsAllWords(foldedText []byte) bool {
	for _, word := range m.words {
		if !bytes.Contains(foldedText, word) {
			return false
		}
	}
	return true
}

// findHits returns up to m.limit hits in text. Each has the Day and Path of hit.
func (m *lineMatcher) findHits(text []byte, hit memoryapi.SearchHit) []memoryapi.SearchHit {
	text = notetext.ComposeAccents(text)
	m.foldedText = notetext.AppendFolded(m.foldedText[:0], text)
	if !m.containsAllWords(m.foldedText) {
		return nil
	}
	var hits []memoryapi.SearchHit
	remainingText := m.foldedText
	for line := range bytes.Lines(text) {
		var foldedLine []byte
		foldedLine, remainingText, _ = bytes.Cut(remainingText, []byte("\n"))
		hit.Line++
		// A level-3 heading only dates an update within a conversation.
		if line[0] == '#' && !bytes.HasPrefix(line, []byte("### ")) {
			hit.Heading = textutil.Truncate(strings.Trim(string(line), "# \r\n"), maxHeadingLength)
		}
		if !m.containsAllWords(foldedLine) || isSectionMarker(line) {
			continue
		}
		textBeforeMatch, _, _ := bytes.Cut(foldedLine, m.words[0])
		hit.Text = formatSnippet(string(line), utf8.RuneCount(textBeforeMatch))
		hits = append(hits, hit)
		if len(hits) == m.limit {
			break
		}
	}
	return hits
}

func isSectionMarker(line []byte) bool { return bytes.Contains(line, []byte("systole:")) }

// formatSnippet returns the part of line around the character index matchOffset, without Markdown.
func formatSnippet(line string, matchOffset int) string {
	if runes := []rune(line); matchOffset > maxMatchOffset && matchOffset < len(runes) {
		line = "…" + string(runes[matchOffset-snippetContextLength:])
	}
	line, _ = notetext.StripListMarkup(strings.TrimLeft(line, "# "))
	return textutil.Truncate(strings.NewReplacer("**", "", "&lt;", "<").Replace(line), maxSnippetLength)
}
