package refine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"systole/backend/base/textmatch"
	"systole/backend/service/memory/completion"
	"systole/backend/service/memory/notetext"
)

const (
	maxEditsPerReply = 100
	maxFactLength    = 240
	maxTermsPerFact  = 240
	// A line of a plain-text reply is a fact only if a note contains this share of its terms.
	minSentenceOverlap = 0.7
	minBulletOverlap   = 0.5
)

// factTermExtractor omits the words that occur in every note and so do not identify one.
var factTermExtractor = textmatch.TermExtractor{StopWords: strings.Fields(
	"a an the i you he she it we they my your his her its their this that is are was were be been has have had do does " +
		"to of in on at for with by from as and or but not no s t user users")}

// parseEdits parses the model's reply to batch, as JSON or else as a plain-text list. knownFacts are
// the facts that the prompt numbered.
func parseEdits(reply string, knownFacts []fact, batch []noteChunk) (edits []factEdit, ok bool) {
	value, looksLikeJSON := completion.ExtractJSON(reply)
	if !looksLikeJSON {
		return parsePlainTextEdits(reply, knownFacts, batch)
	}
	if value.IsObject() {
		value = value.Get("add")
	}
	for _, item := range value.Array() {
		citedDay := item.Get("note").Str
		edit := newFactEdit(cmp.Or(item.Get("text").Str, item.Str), item.Get("kind").Str, citedDay, batch)
		if edit.text == "" || len(edits) == maxEditsPerReply {
			continue
		}
		edit.superseded = selectFactsByNumber(knownFacts, item.Get("replaces"))
		// A merge of known facts may cite one of their notes, even if that note is not in batch.
		if slices.ContainsFunc(edit.superseded, func(oldFact fact) bool { return oldFact.day == citedDay }) {
			edit.day = citedDay
		}
		edits = append(edits, edit)
	}
	return edits, value.Exists()
}

// selectFactsByNumber returns the facts with the given 1-based numbers, and ignores invalid numbers.
func selectFactsByNumber(knownFacts []fact, numbers gjson.Result) []fact {
	var facts []fact
	for _, element := range numbers.Array() {
		if number := element.Int(); number >= 1 && number <= int64(len(knownFacts)) {
			facts = append(facts, knownFacts[number-1])
		}
	}
	return facts
}

// parsePlainTextEdits accepts only the lines whose terms occur in a note, because any other line may
// be an apology or a reason for declining the request.
func parsePlainTextEdits(reply string, knownFacts []fact, batch []noteChunk) (edits []factEdit, ok bool) {
	heading := ""
	for line := range strings.Lines(reply) {
		text, hasBullet := notetext.StripListMarkup(line)
		if strings.HasPrefix(text, "#") {
			heading, ok = text, true
			continue
		}
		if slices.ContainsFunc(knownFacts, func(knownFact fact) bool { return knownFact.text == text }) {
			ok = true
			continue
		}
		isLabelOrFence := strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：") || strings.HasPrefix(text, "```")
		if isLabelOrFence || len(edits) == maxEditsPerReply {
			continue
		}
		if _, overlap := findBestMatchingNote(text, batch); overlap >= minSentenceOverlap || hasBullet && overlap > minBulletOverlap {
			edits = append(edits, newFactEdit(text, heading, "", batch))
			ok = true
		}
	}
	return edits, ok
}

// newFactEdit cites citedDay if that note is in batch, or else the best matching note. categoryLabel
// is a category name or heading from the reply.
func newFactEdit(text, categoryLabel, citedDay string, batch []noteChunk) factEdit {
	text, _ = notetext.StripListMarkup(text)
	edit := factEdit{category: categoryFact, text: notetext.EscapeMarkup(notetext.SanitizeLine(text, maxFactLength)), day: citedDay}
	if !slices.ContainsFunc(batch, func(chunk noteChunk) bool { return chunk.day == citedDay }) {
		edit.day, _ = findBestMatchingNote(text, batch)
	}
	for i, category := range categories {
		chineseName := strings.TrimPrefix(category.chineseHeading, "## ")
		if strings.Contains(strings.ToLower(categoryLabel), category.name) || strings.Contains(categoryLabel, chineseName) {
			edit.category = factCategory(i)
		}
	}
	return edit
}

// findBestMatchingNote returns the day of the chunk that contains the largest share of the terms of
// text. The latest chunk wins a tie.
func findBestMatchingNote(text string, batch []noteChunk) (day string, bestOverlap float64) {
	terms := extractTerms(text)
	for _, chunk := range batch {
		if overlap := computeTermOverlap(terms, chunk.text); overlap >= bestOverlap {
			day, bestOverlap = chunk.day, overlap
		}
	}
	return day, bestOverlap
}

// computeTermOverlap returns the share of terms that occur in text. A single term scores at most 0.5.
func computeTermOverlap(terms []string, text string) float64 {
	text = strings.ToLower(text)
	matchCount := 0
	for _, term := range terms {
		if strings.Contains(text, term) {
			matchCount++
		}
	}
	return float64(matchCount) / float64(max(len(terms), 2))
}

func extractTerms(text string) []string {
	terms := factTermExtractor.ExtractTerms(text)
	return terms[:min(len(terms), maxTermsPerFact)]
}
