package reflection

import (
	"slices"
	"strings"

	"systole/backend/api/reflectionapi"
	"systole/backend/base/textmatch"
	"systole/backend/evidence"
	"systole/backend/platform/workspace"
	"systole/backend/service/memory"
)

var (
	bulletPattern         = textmatch.CompileLazily(`^\s*(?:[-*+]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?`)
	managedSectionPattern = textmatch.CompileLazily(`(?is)\s*<!--\s*systole:[\w.-]+\s*-->.*?<!--\s*/systole:[\w.-]+\s*-->`)
)

// findBullet returns the list marker of line with its indentation and checkbox, or "".
func findBullet(line string) string { return bulletPattern().FindString(line) }

func stripBullet(line string) string { return line[len(findBullet(line)):] }

// normalizeListItem returns the normalized text of line without its bullet.
func normalizeListItem(line string) string { return memory.NormalizeText(stripBullet(line)) }

// buildPatch expands the model's replacement of oldText by newText to whole lines of fileText. An
// empty oldText adds a line. ok is false if oldText does not occur exactly once, or if an added line
// is empty or already present.
func buildPatch(fileText, oldText, newText string) (oldLines, newLines string, ok bool) {
	oldText, newText = strings.TrimSpace(oldText), strings.TrimSpace(newText)
	if oldText == "" {
		newLines, ok = buildAddition(fileText, newText)
		return "", newLines, ok
	}
	index := strings.Index(fileText, oldText)
	if index < 0 || index != strings.LastIndex(fileText, oldText) {
		return "", "", false
	}
	linePrefix := fileText[strings.LastIndexByte(fileText[:index], '\n')+1 : index]
	lineSuffix, _, _ := strings.Cut(fileText[index+len(oldText):], "\n")
	lineSuffix = strings.TrimSuffix(lineSuffix, "\r")
	oldLines = linePrefix + oldText + lineSuffix
	// The line keeps its original bullet, whether or not the model repeated it.
	if findBullet(oldLines) != "" {
		newText = findBullet(oldText) + stripBullet(newText)
	}
	newLines = linePrefix + newText + lineSuffix
	if normalizeListItem(newLines) == "" {
		newLines = ""
	}
	return oldLines, newLines, true
}

// buildAddition makes text a list item unless it is one or is a heading.
func buildAddition(fileText, text string) (newLines string, ok bool) {
	if findBullet(text) == "" && !strings.HasPrefix(text, "#") {
		text = "- " + text
	}
	key := normalizeListItem(text)
	isPresent := slices.ContainsFunc(strings.Split(fileText, "\n"), func(line string) bool { return normalizeListItem(line) == key })
	return text, key != "" && !isPresent
}

// applyPatch returns fileText with proposal applied. ok is false if proposal.Replaces is not empty and
// does not occur exactly once.
func applyPatch(fileText string, proposal reflectionapi.Proposal) (newText string, ok bool) {
	if proposal.Replaces == "" {
		return fileText + computeSeparator(fileText, proposal.Text) + proposal.Text + "\n", true
	}
	prefix, suffix, found := strings.Cut(fileText, proposal.Replaces)
	if !found || strings.Contains(suffix, proposal.Replaces) {
		return fileText, false
	}
	if proposal.Text == "" {
		suffix = strings.TrimPrefix(strings.TrimPrefix(suffix, "\r"), "\n")
	}
	return prefix + proposal.Text + suffix, true
}

// computeSeparator returns the line feeds that end the last line of fileText and add a blank line,
// or no blank line if addedText continues a list.
func computeSeparator(fileText, addedText string) string {
	trimmedText := strings.TrimRight(fileText, "\r\n")
	if trimmedText == "" {
		return ""
	}
	lastLine := trimmedText[strings.LastIndexByte(trimmedText, '\n')+1:]
	requiredCount := 2
	if findBullet(lastLine) != "" && findBullet(addedText) != "" {
		requiredCount = 1
	}
	existingCount := strings.Count(fileText[len(trimmedText):], "\n")
	return strings.Repeat("\n", max(requiredCount-existingCount, 0))
}

// computeUserTextVersion hashes file without Systole's managed sections, so that rewriting one does
// not make a proposal stale.
func computeUserTextVersion(file workspace.File) string {
	return evidence.ComputeDigest(strings.TrimSpace(managedSectionPattern().ReplaceAllString(file.Text, "")))
}

// rebaseProposal updates the Version and Diff of proposal for file. It returns false, and changes
// nothing, if proposal does not apply to file or would not change it.
func rebaseProposal(proposal *reflectionapi.Proposal, file workspace.File) bool {
	newText, ok := applyPatch(file.Text, *proposal)
	if !ok || newText == file.Text {
		return false
	}
	proposal.Version = computeUserTextVersion(file)
	proposal.Diff = memory.DiffLines(file.Text, newText)
	return true
}
