package evaluator

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"systole/backend/base/textmatch"
	"systole/backend/evidence"
)

const (
	// maxObservedBytes limits the evidence that an alert quotes in full.
	maxObservedBytes = 300
	// maxSubjectKeyBytes is the length above which a normalized subject is replaced by its digest.
	maxSubjectKeyBytes = 48
)

// hasModelSubject reports whether the model supplied p.Subject.
func (p Problem) hasModelSubject() bool {
	return !p.Shared && p.Subject != "" && p.Subject != p.LineDigest
}

// assignSubjects fills in, in place, the subjects that the model omitted, as small models do. A
// problem without a subject continues an open problem of job, regardless of its wording, unless it
// cites a different line of evidence. So does a problem with a new subject that cites the same line.
func (b *batchEvaluation) assignSubjects(job *DueJob, problems []Problem) []Problem {
	openProblems := listUnmatchedProblems(job.Verdict.Problems, problems)
	snapshots := slices.Concat(job.attachments, b.fetchedEvidence)
	for i := range problems {
		problem := &problems[i]
		problem.LineDigest = findCitedLineDigest(problem.Message, job.Text, snapshots)
		if problem.LineDigest == "" {
			problem.ObservedText = job.getObservedText()
		}
		index := slices.IndexFunc(openProblems, problem.continuesProblem)
		if index < 0 {
			problem.Subject = cmp.Or(problem.Subject, problem.LineDigest)
			continue
		}
		problem.Subject, problem.LineDigest = openProblems[index].Subject, openProblems[index].LineDigest
	}
	return problems
}

// continuesProblem reports whether p is openProblem in other words.
func (p Problem) continuesProblem(openProblem Problem) bool {
	if p.LineDigest == "" {
		return p.Subject == ""
	}
	return p.LineDigest == openProblem.LineDigest
}

// listUnmatchedProblems returns the item-specific problems in previous whose subject the model did
// not repeat in current.
func listUnmatchedProblems(previous, current []Problem) (unmatched []Problem) {
	for _, previousProblem := range previous {
		isRepeated := previousProblem.hasModelSubject() && slices.ContainsFunc(current, func(problem Problem) bool {
			return normalizeSubject(problem.Subject) == normalizeSubject(previousProblem.Subject)
		})
		if !previousProblem.Shared && !isRepeated {
			unmatched = append(unmatched, previousProblem)
		}
	}
	return unmatched
}

// getObservedText returns the item's only evidence if it is short enough to quote in an alert, or "".
func (job *DueJob) getObservedText() string {
	hasSingleSource := len(job.namedRefs) == 1 && len(job.attachments) == 1
	if job.AlwaysNotifies() || !hasSingleSource || len(job.attachments[0].Text) > maxObservedBytes {
		return ""
	}
	return sanitizeText(job.attachments[0].Text)
}

// findCitedLineDigest returns the digest of the line in snapshots that shares the most terms with
// message, or "" if no line shares any. The last line wins a tie. Terms of itemText are ignored,
// because any message may repeat them.
func findCitedLineDigest(message, itemText string, snapshots []evidence.Snapshot) string {
	messageTerms := extractCitationTerms(message)
	for term := range extractCitationTerms(itemText) {
		delete(messageTerms, term)
	}
	bestLine, bestMatchCount := "", 1
	for _, snapshot := range snapshots {
		for line := range strings.Lines(snapshot.Text) {
			sharedTerms := extractCitationTerms(line)
			maps.DeleteFunc(sharedTerms, func(term string, _ bool) bool { return !messageTerms[term] })
			if len(sharedTerms) >= bestMatchCount {
				bestLine, bestMatchCount = line, len(sharedTerms)
			}
		}
	}
	if bestLine == "" {
		return ""
	}
	return evidence.ComputeDigest(normalizeSubject(bestLine))
}

var (
	// citationTermExtractor omits words under four letters, most of which are function words.
	citationTermExtractor = textmatch.TermExtractor{MinWordLength: 4, KeepShortNumbers: true, SplitHanCharacters: true}
	// termBoundaryPattern matches a number, or non-ASCII text that is neither Latin nor Han.
	termBoundaryPattern = textmatch.CompileLazily(`(\d+)|[^\p{Latin}\p{Han}[:ascii:]]+`)
)

// extractCitationTerms returns the numbers, Latin words and Han characters of text. A number is
// separated from adjacent letters, so that "95GB" matches "95 GB".
func extractCitationTerms(text string) map[string]bool {
	return citationTermExtractor.ExtractTermSet(termBoundaryPattern().ReplaceAllString(text, " $1 "))
}

// normalizeSubject removes case, spacing and punctuation from subject. It keeps decimal points, so
// that 9.5 differs from 95.
func normalizeSubject(subject string) string {
	runes := []rune(strings.ToLower(norm.NFKC.String(subject)))
	var key strings.Builder
	for i, character := range runes {
		if isAlphanumeric(character) || isDecimalPoint(runes, i) {
			key.WriteRune(character)
		}
	}
	if key.Len() > maxSubjectKeyBytes {
		return evidence.ComputeDigest(key.String())
	}
	return key.String()
}

func isDecimalPoint(runes []rune, index int) bool {
	if index == 0 || index == len(runes)-1 {
		return false
	}
	return runes[index] == '.' && unicode.IsDigit(runes[index-1]) && unicode.IsDigit(runes[index+1])
}
