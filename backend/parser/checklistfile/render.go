package checklistfile

import (
	"cmp"
	"strings"

	"systole/backend/base/textmatch"
)

const maxTitleLength = 100

var titleNumberPattern = textmatch.CompileLazily(`^(?:\d{1,2}[.)] |[\d一二三四五六七八九十甲乙丙丁戊]{1,2}、)`)

func (j job) buildTitle() string {
	head := j.head
	if terms.DetailTitles.matchesExactly(head.key) {
		head = j.findInstruction()
	}
	title := cmp.Or(head.text, head.raw)
	if timing := head.getTiming(); timing.isLeading {
		title = cmp.Or(timing.remainder, title)
	}
	if head.hasField(fieldName, fieldAction) {
		title = cmp.Or(head.value, title)
	}
	if label, _, found := cutProbe(title); found && hasWords(label) {
		title = strings.TrimRight(label, " :：,，-–—(（`")
	}
	if number := titleNumberPattern().FindString(title); head.isHeading() && len(number) < len(title) {
		title = title[len(number):]
	}
	return formatTitle(strings.TrimRight(title, ":："))
}

func formatTitle(text string) string {
	return truncateText(flattenMarkdown(truncateText(text, 10*maxTitleLength)), maxTitleLength)
}

// flattenMarkdown returns text on one line, without backticks or link targets.
func flattenMarkdown(text string) string {
	if strings.Contains(text, "](") {
		text = linkPattern().ReplaceAllString(text, "$1")
	}
	return strings.Join(strings.Fields(strings.ReplaceAll(text, "`", "")), " ")
}

// renderMarkdown formats n and its descendants. Its result is an input of item IDs.
func renderMarkdown(n *node) string {
	var output strings.Builder
	n.writeMarkdown(&output, -1)
	return strings.TrimSpace(output.String())
}

func (n *node) writeMarkdown(output *strings.Builder, depth int) {
	output.WriteString(strings.Repeat("  ", max(depth, 0)))
	switch {
	case n.kind == nodeCode:
		output.WriteString("```" + n.language + "\n" + n.raw + "\n```\n")
	case n.kind == nodeBullet && depth >= 0:
		output.WriteString("- " + n.raw + "\n")
	default:
		output.WriteString(n.raw + "\n")
	}
	for _, child := range n.children {
		child.writeMarkdown(output, depth+1)
	}
}
