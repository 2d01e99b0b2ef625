package checklistfile

import (
	"slices"
	"strings"
)

// boldHeadingLevel ranks an all-bold line below every Markdown heading.
const boldHeadingLevel = 7

// buildOutline nests nodes under their headings, and lists under the lines that introduce them.
func buildOutline(nodes []*node) *node {
	root := &node{kind: nodeHeading}
	stack := []*node{root}
	nodes = nestIntroducedBlocks(nodes)
	for i, n := range nodes {
		var next *node
		if i+1 < len(nodes) {
			next = nodes[i+1]
		}
		precedesContent := next != nil && !next.isHeading()
		if precedesContent && isBoldTitle(n) && !isBoldTitle(next) {
			n.kind, n.level = nodeHeading, boldHeadingLevel
		}
		if isHashComment(nodes, i) {
			n.kind, n.presetRole = nodeProse, roleDecision{"hash-comment", roleComment}
		}
		for len(stack) > 1 && closesSection(n, stack[len(stack)-1], precedesContent) {
			stack = stack[:len(stack)-1]
		}
		if parent := stack[len(stack)-1]; n.kind != nodeDivider {
			parent.children = append(parent.children, n)
		}
		if n.isHeading() {
			stack = append(stack, n)
		}
	}
	return root
}

func closesSection(n, section *node, precedesContent bool) bool {
	switch n.kind {
	case nodeHeading:
		return n.level <= section.level
	case nodeDivider:
		// A divider directly under a heading is decoration, except under an empty "Completed".
		isComplete := !section.isLeaf() || terms.DoneNames.matchesName(section.key)
		return precedesContent && isComplete && section.level > 1
	default:
		return n.presetRole.result != roleComment && isTemplateMarker(n)
	}
}

// isTemplateMarker matches "add your tasks below this line".
func isTemplateMarker(n *node) bool {
	isShortProse := n.kind == nodeProse && !n.isLong()
	if !isShortProse || !terms.TemplateMarkers.occursIn(n.key) {
		return false
	}
	return !terms.CheckVerbs.matchesPrefix(n.key) && !isCronNotice(n)
}

func isBoldTitle(n *node) bool {
	inner, isBold := strings.CutPrefix(strings.TrimLeftFunc(strings.TrimRight(n.raw, ":："), isDecoration), "**")
	if !isBold || !n.isParagraph() || n.field != fieldNone {
		return false
	}
	title, after, _ := strings.Cut(inner, "**")
	isParenthesized := endsWithAny(after, ")）") && startsWithAny(strings.TrimSpace(after), "(（")
	return !endsWithAny(title, ".!。！") && (isBlank(after) || isParenthesized)
}

// isHashComment matches a level 1 heading that is a sentence, a list item, or one of several consecutive lines.
func isHashComment(nodes []*node, i int) bool {
	n := nodes[i]
	if !n.isHeading() || n.level != 1 {
		return false
	}
	isListItem := strings.HasPrefix(normalizeText(n.raw), "- ") || strings.HasPrefix(n.raw, "* ")
	introducesExample := endsWithAny(n.key, ":") && terms.ExampleNames.occursIn(n.key)
	isSentence := endsWithAny(n.key, ".。") || introducesExample || terms.TemplateMarkers.occursIn(n.key)
	followsHashLine := i > 0 && nodes[i-1].level == 1 && nodes[i-1].line == n.line-1
	isListTitle := i+1 < len(nodes) && nodes[i+1].kind == nodeBullet && !isInstruction(n.key)
	continuesComment := followsHashLine && !isListTitle
	return isListItem || isSentence || continuesComment
}

// nestIntroducedBlocks moves the list, table or code after a line that ends in a colon under that line.
func nestIntroducedBlocks(nodes []*node) []*node {
	var result []*node
	for i := 0; i < len(nodes); {
		lead := nodes[i]
		result = append(result, lead)
		i++
		introducesBlock := lead.kind == nodeProse && endsWithAny(lead.key, ":") && !isTemplateMarker(lead)
		if !introducesBlock || i == len(nodes) || !slices.Contains([]nodeKind{nodeBullet, nodeCode, nodeTable}, nodes[i].kind) {
			continue
		}
		for kind := nodes[i].kind; i < len(nodes) && nodes[i].kind == kind; i++ {
			lead.children = append(lead.children, nodes[i])
		}
	}
	return result
}
