package reflection

import (
	"slices"
	"strings"

	"systole/backend/api/reflectionapi"
	"systole/backend/base/textmatch"
	"systole/backend/service/memory"
	"systole/backend/service/memory/notetext"
)

// minSimilarityPercent is the Dice coefficient of two term sets from which proposals are duplicates.
const minSimilarityPercent = 80

// isRepeatedProposal reports whether proposal is similar to one of previousProposals, in any file, or
// cites only evidence that they already cited. A stale proposal may be made again.
func isRepeatedProposal(proposal reflectionapi.Proposal, previousProposals []reflectionapi.Proposal) bool {
	var citedKeys []string
	renewsStaleProposal := false
	for _, previous := range previousProposals {
		switch {
		case previous.State == reflectionapi.ProposalStale:
			renewsStaleProposal = renewsStaleProposal || areSimilar(proposal, previous)
		case areSimilar(proposal, previous):
			return true
		default:
			citedKeys = append(citedKeys, listEvidenceKeys(previous)...)
		}
	}
	// Other proposals from the same reflection may have cited the evidence of a stale one.
	if renewsStaleProposal {
		return false
	}
	for _, key := range listEvidenceKeys(proposal) {
		wasCited := slices.ContainsFunc(citedKeys, func(citedKey string) bool {
			return strings.Contains(citedKey, key) || strings.Contains(key, citedKey)
		})
		if !wasCited {
			return false
		}
	}
	return true
}

// listEvidenceKeys returns the normalized quotations and dismissed items of proposal. An item is
// enclosed in NUL bytes, so that it is not a substring of another key.
func listEvidenceKeys(proposal reflectionapi.Proposal) []string {
	var keys []string
	for _, quote := range proposal.Quotes {
		keys = append(keys, memory.NormalizeText(quote.Text))
	}
	for _, dismissal := range proposal.Dismissals {
		keys = append(keys, "\x00"+memory.NormalizeText(dismissal.Item)+"\x00")
	}
	return keys
}

func areSimilar(left, right reflectionapi.Proposal) bool {
	leftTerms, rightTerms := extractTermSet(left), extractTermSet(right)
	sharedCount := 0
	for term := range leftTerms {
		if rightTerms[term] {
			sharedCount++
		}
	}
	return sharedCount > 0 && 2*sharedCount*100 >= minSimilarityPercent*(len(leftTerms)+len(rightTerms))
}

func extractTermSet(proposal reflectionapi.Proposal) map[string]bool {
	foldedText := notetext.AppendFolded(nil, []byte(describeChange(proposal)))
	return textmatch.TermExtractor{}.ExtractTermSet(string(foldedText))
}
