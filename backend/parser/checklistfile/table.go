package checklistfile

import (
	"slices"
	"strings"
)

// groupTableRows replaces rows by table nodes. Goldmark's table extension is not used, because it
// discards surplus cells and splits a command at its pipe.
func groupTableRows(lines []*node) []*node {
	isRow := func(i int) bool { return i < len(lines) && strings.ContainsAny(lines[i].raw, "|｜") }
	var result []*node
	for i := 0; i < len(lines); {
		if !isRow(i) || !isRow(i+1) || strings.Trim(normalizeText(lines[i+1].raw), "|-: ") != "" {
			result = append(result, lines[i])
			i++
			continue
		}
		end := i + 2
		for isRow(end) {
			end++
		}
		result = append(result, convertTable(lines[i], lines[i+2:end])...)
		i = end
	}
	return result
}

// convertTable converts each row to a bullet. A table that only lists fields is replaced by those fields.
func convertTable(header *node, rows []*node) []*node {
	labels := splitCells(header.raw)
	columns := tableFeatures{firstLabel: buildKey(stripFormatting(labels[0])), allLabels: buildKey(strings.Join(labels, ","))}
	for _, label := range labels {
		columns.fields = append(columns.fields, classifyLabel(stripFormatting(label)))
	}
	table := &node{kind: nodeTable, line: header.line, raw: header.raw, text: header.raw, presetRole: applyRules(tableRules, columns)}
	subjectIndex := max(0, slices.IndexFunc(labels, isSubjectColumn))
	for _, row := range rows {
		cells := splitCells(row.raw)
		switch {
		case table.presetRole.result != roleJob:
			table.children = append(table.children, newNode(nodeBullet, strings.Join(cells, " → "), row.line))
		case len(cells) == 2 && classifyLabel(stripFormatting(cells[0])) != fieldNone && columns.fields[0] != fieldAction:
			table.children = append(table.children, newNode(nodeBullet, cells[0]+": "+cells[1], row.line))
		default:
			table.children = append(table.children, convertRow(labels, cells, subjectIndex, row.line))
		}
	}
	if len(rows) > 0 && !table.hasChild(func(n *node) bool { return n.field == fieldNone || !n.isLeaf() }) {
		return table.children
	}
	return []*node{table}
}

// convertRow returns the cell at subjectIndex as a bullet, with the other cells as its fields.
func convertRow(labels, cells []string, subjectIndex, line int) *node {
	if subjectIndex >= len(cells) || !hasWords(cells[subjectIndex]) {
		subjectIndex = max(0, slices.IndexFunc(cells, hasWords))
	}
	row := newNode(nodeBullet, cells[subjectIndex], line)
	for i, cell := range cells {
		label := ""
		if i < len(labels) {
			label = labels[i]
		}
		if i == subjectIndex || strings.Trim(cell, "-—– ") == "" || isIndexColumn(label) {
			continue
		}
		if label != "" {
			cell = truncateText(stripFormatting(label), maxLabelBytes) + ": " + cell
		}
		row.children = append(row.children, newNode(nodeProse, cell, line))
	}
	return row
}

func isSubjectColumn(label string) bool {
	subjectFields := []fieldKind{fieldNone, fieldName, fieldAction, fieldDetail}
	return !isIndexColumn(label) && slices.Contains(subjectFields, classifyLabel(stripFormatting(label)))
}

func isIndexColumn(label string) bool {
	return label == "#" || terms.IndexColumns.matchesExactly(normalizeText(label))
}

// splitCells splits row at the unescaped pipes outside code spans.
func splitCells(row string) []string {
	var cells []string
	var cell strings.Builder
	isInCode, hasPairedBackticks := false, strings.Count(row, "`")%2 == 0
	for _, r := range strings.ReplaceAll(strings.Trim(row, "|｜"), `\|`, "\x00") + "|" {
		if r == '`' && hasPairedBackticks {
			isInCode = !isInCode
		}
		switch {
		case (r == '|' || r == '｜') && !isInCode:
			cells = append(cells, strings.TrimSpace(cell.String()))
			cell.Reset()
		case r == 0:
			cell.WriteByte('|')
		default:
			cell.WriteRune(r)
		}
	}
	return cells
}

// tableFeatures describes a table's header.
type tableFeatures struct {
	firstLabel, allLabels string
	fields                []fieldKind
}

func (f tableFeatures) hasField(field fieldKind) bool { return slices.Contains(f.fields, field) }

var tableRules = []rule[tableFeatures, role]{
	{"result-table", roleLog, isResultTable},
	{"schedule-table", roleJob, func(f tableFeatures) bool { return f.hasField(fieldSchedule) }},
	{"state-table", roleState, func(f tableFeatures) bool { return f.hasField(fieldState) && !f.hasField(fieldAction) }},
	{"policy-table", roleGuidance, func(f tableFeatures) bool { return terms.PolicyColumns.matchesExactly(f.firstLabel) }},
	{"reference-table", roleReference, func(f tableFeatures) bool { return terms.ReferenceColumns.matchesExactly(f.firstLabel) }},
}

func isResultTable(f tableFeatures) bool {
	hasResults := terms.ResultColumns.occursIn(f.allLabels) && !terms.ExpectationWords.occursIn(f.allLabels)
	listsJobs := f.hasField(fieldState) || f.hasField(fieldSchedule) && f.fields[0] != fieldSchedule
	return hasResults && !listsJobs && !terms.PolicyColumns.matchesExactly(f.firstLabel)
}
