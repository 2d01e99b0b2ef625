package refine

import (
	"slices"

	"systole/backend/service/memory/notes"
	"systole/backend/service/memory/notetext"
)

// minRestatementOverlap is the term overlap from which two facts that cite one note are the same.
const minRestatementOverlap = 0.75

// listUserDeletedFacts returns the facts that a refinement added, that no refinement removed, and
// that currentText lacks. The user must have deleted, edited or undone them.
func listUserDeletedFacts(files *notes.Files, currentText string) ([]fact, error) {
	changes, err := files.Store.ListFileChanges(files.GetOwnerKey(), files.ResolveMemoryFile(), 0)
	addedLines := map[string]bool{}
	for _, change := range slices.Backward(changes) {
		if change.Reason != notes.ReasonRefine {
			continue
		}
		for _, line := range notetext.DiffLines(change.OldText, change.NewText) {
			switch line.Op {
			case notetext.OpInsert:
				addedLines[line.Text] = true
			case notetext.OpDelete:
				delete(addedLines, line.Text)
			}
		}
	}
	for _, line := range notetext.SplitTrimmedLines(currentText) {
		delete(addedLines, line)
	}
	var facts []fact
	for line := range addedLines {
		if deletedFact, ok := parseFactLine(line); ok {
			facts = append(facts, deletedFact)
		}
	}
	return facts, err
}

// isRestatementOf reports whether f has the same normalized text as other, or cites the same note
// and contains most of its terms.
func (f fact) isRestatementOf(other fact) bool {
	if notetext.NormalizeFact(f.text) == notetext.NormalizeFact(other.text) {
		return true
	}
	return f.day == other.day && computeTermOverlap(extractTerms(other.text), f.text) >= minRestatementOverlap
}
