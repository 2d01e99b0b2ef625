package reflection

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"systole/backend/api/reflectionapi"
	"systole/backend/base/redact"
	"systole/backend/base/textmatch"
	"systole/backend/base/textutil"
	"systole/backend/parser/checklistfile"
	"systole/backend/platform/workspace"
	"systole/backend/service/memory"
)

const (
	// Limits on what one reflection gives the user to review.
	maxProposals  = 5
	maxQuotes     = 5
	maxPatchBytes = 2000
	// Limits on how much of a model reply is examined.
	maxCandidates      = 10 * maxProposals
	maxCandidateQuotes = 4 * maxQuotes
)

// referencePattern matches a code span, a URL, an email address or a probe.
var referencePattern = textmatch.CompileLazily("(?i)`[^`]+`|(?:[a-z]+://|www\\.)[!-(*-~]*[\\w/]|[\\w.+-]+@[\\w-]+\\.[\\w.]*\\w|(?:probe|探测)\\s*[:：].*")

// validateProposals returns the candidates that have evidence, apply to their file, and are not duplicates.
func (in *reflectionInput) validateProposals(candidates []gjson.Result) []reflectionapi.Proposal {
	var proposals []reflectionapi.Proposal
	for _, candidate := range candidates[:min(len(candidates), maxCandidates)] {
		proposal, ok := in.buildProposal(candidate)
		if !ok || isRepeatedProposal(proposal, in.previousProposals) {
			continue
		}
		if slices.ContainsFunc(proposals, func(accepted reflectionapi.Proposal) bool { return areSimilar(proposal, accepted) }) {
			continue
		}
		proposals = append(proposals, proposal)
		if len(proposals) == maxProposals {
			break
		}
	}
	return proposals
}

// buildProposal converts one element of the model's reply, and reports whether it is valid.
func (in *reflectionInput) buildProposal(candidate gjson.Result) (proposal reflectionapi.Proposal, ok bool) {
	fileName := normalizeFileName(candidate.Get("file").Str)
	file, isTarget := in.files[fileName]
	if !isTarget {
		return proposal, false
	}
	proposal.File = file.name
	proposal.Reason = textutil.Truncate(collapseWhitespace(sanitizeModelText(candidate.Get("reason").Str)), maxExcerptLength)
	proposal.Replaces, proposal.Text, ok = buildPatch(file.Text, candidate.Get("replace").Str, sanitizeModelText(candidate.Get("text").Str))
	if !ok || proposal.Reason == "" {
		return proposal, false
	}
	proposal.Quotes = in.verifyQuotations(candidate.Get("quotes").Array())
	if fileName == workspace.ChecklistFileName {
		proposal.Dismissals = in.verifyDismissals(candidate.Get("dismissed").Array(), proposal.Replaces)
		proposal.Text = in.addHeadingIfIgnored(file.Text, proposal)
	}
	hasEvidence := len(proposal.Quotes) > 0 || len(proposal.Dismissals) > 0
	if !hasEvidence || len(proposal.Text)+len(proposal.Replaces) > maxPatchBytes {
		return proposal, false
	}
	if containsBlockMarkup(proposal) || in.hasUnsupportedReference(proposal) {
		return proposal, false
	}
	ok = rebaseProposal(&proposal, file.File)
	return proposal, ok
}

// normalizeFileName converts "soul" or "Soul.MD" to "SOUL.md".
func normalizeFileName(name string) string {
	stem := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(name)), ".md")
	return strings.ToUpper(stem) + ".md"
}

// verifyQuotations returns up to maxQuotes distinct sentences of the user that contain a quotation.
func (in *reflectionInput) verifyQuotations(quotations []gjson.Result) []reflectionapi.Quote {
	var quotes []reflectionapi.Quote
	for _, quotation := range quotations[:min(len(quotations), maxCandidateQuotes)] {
		quote, found := in.verifyQuotation(quotation.Str)
		isDuplicate := slices.ContainsFunc(quotes, func(existing reflectionapi.Quote) bool { return existing.Text == quote.Text })
		if found && !isDuplicate && len(quotes) < maxQuotes {
			quotes = append(quotes, quote)
		}
	}
	return quotes
}

// verifyDismissals returns the dismissed items with the 1-based itemNumbers. An item is evidence only
// for a change to its own lines, so it must contain replacedText.
func (in *reflectionInput) verifyDismissals(itemNumbers []gjson.Result, replacedText string) []reflectionapi.Dismissal {
	replacedKey := normalizeListItem(replacedText)
	if replacedKey == "" {
		return nil
	}
	var dismissals []reflectionapi.Dismissal
	for i, item := range in.dismissedItems {
		isCited := slices.ContainsFunc(itemNumbers, func(number gjson.Result) bool { return number.Int() == int64(i+1) })
		if isCited && strings.Contains(memory.NormalizeText(item.Text), replacedKey) {
			dismissals = append(dismissals, reflectionapi.Dismissal{Item: redact.MaskSecrets(item.Title), Count: item.dismissalCount})
		}
	}
	return dismissals
}

// addHeadingIfIgnored returns proposal.Text, with a heading before it if the parser would ignore the
// appended line, as it does after a "Done" heading.
func (in *reflectionInput) addHeadingIfIgnored(checklistText string, proposal reflectionapi.Proposal) string {
	if proposal.Replaces != "" {
		return proposal.Text
	}
	countParsedEntries := func(text string) int {
		checklist := checklistfile.Parse(text, in.now.In(in.location))
		return len(checklist.Items) + len(checklist.Guidance)
	}
	if patchedText, _ := applyPatch(checklistText, proposal); countParsedEntries(patchedText) > countParsedEntries(checklistText) {
		return proposal.Text
	}
	return in.lang.Sprintf("## Checks", "## 检查") + "\n\n" + proposal.Text
}

// containsBlockMarkup reports whether proposal adds or replaces a comment delimiter, or adds a code
// fence. Either could hide text or alter a managed section.
func containsBlockMarkup(proposal reflectionapi.Proposal) bool {
	patchText := proposal.Text + proposal.Replaces
	hasCommentDelimiter := strings.Contains(patchText, "<!--") || strings.Contains(patchText, "-->")
	hasFence := strings.Contains(proposal.Text, "```") || strings.Contains(proposal.Text, "~~~")
	return hasCommentDelimiter || hasFence
}

// hasUnsupportedReference reports whether proposal.Text has a command or address that is in neither
// the replaced text nor a statement. A real quotation must not lend credibility to an injected command.
func (in *reflectionInput) hasUnsupportedReference(proposal reflectionapi.Proposal) bool {
	for _, match := range referencePattern().FindAllString(proposal.Text, -1) {
		reference := strings.ToLower(strings.Trim(match, "`"))
		containsReference := func(text string) bool { return strings.Contains(strings.ToLower(text), reference) }
		isInStatement := slices.ContainsFunc(in.statements, func(statement *userStatement) bool { return containsReference(statement.text) })
		if !isInStatement && !containsReference(proposal.Replaces) {
			return true
		}
	}
	return false
}

// sanitizeModelText masks secrets, and removes the control and format characters that a diff would not show.
func sanitizeModelText(text string) string {
	return strings.Map(func(char rune) rune {
		if char != '\n' && char != '\t' && unicode.In(char, unicode.Cc, unicode.Cf) {
			return -1
		}
		return char
	}, redact.MaskSecrets(text))
}
