package redact

import (
	"slices"
	"strings"
)

// findSecretsInTables finds the Markdown table cells that are below a password column header, or
// next to a password label in the first column.
func findSecretsInTables(lowercaseText string) []byteRange {
	// The text before a row's leading "|" is cell 0.
	const labelCellIndex = 1
	var secrets []byteRange
	var passwordColumns []int
	lineOffset, rowCount := 0, 0
	for line := range strings.Lines(lowercaseText) {
		cellOffset := lineOffset
		lineOffset += len(line)
		if !strings.HasPrefix(strings.TrimSpace(line), "|") {
			passwordColumns, rowCount = nil, 0
			continue
		}
		rowCount++
		isHeaderRow := rowCount == 1
		cells := strings.Split(line, "|")
		hasPasswordLabel := !isHeaderRow && isPasswordLabel(strings.Trim(cells[labelCellIndex], " *"))
		for i, cell := range cells {
			value := strings.Trim(cell, " \t\r\n*`")
			_, isBelowHeader := slices.BinarySearch(passwordColumns, i)
			isNextToLabel := hasPasswordLabel && i == labelCellIndex+1
			if isHeaderRow && isPasswordLabel(value) {
				passwordColumns = append(passwordColumns, i)
			} else if (isBelowHeader || isNextToLabel) && canBePassword(value) {
				start := cellOffset + strings.Index(cell, value)
				secrets = append(secrets, byteRange{start, start + len(value)})
			}
			cellOffset += len(cell) + len("|")
		}
	}
	return secrets
}

func isPasswordLabel(cell string) bool {
	return len(cell) <= maxNameBytes && hasAnySuffix(cell, listPasswordKeywords()...)
}

// canBePassword excludes the delimiter row, and the cells of a table that only describes a field.
func canBePassword(cell string) bool {
	if len(cell) < minUnquotedLength || containsOnly(cell, "-:") || strings.ContainsAny(cell, " \t") {
		return false
	}
	return !isReferenceOrPlaceholder(cell) && !isCommonWord(cell)
}
