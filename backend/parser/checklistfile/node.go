package checklistfile

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"systole/backend/base/textmatch"
)

type nodeKind int

const (
	nodeProse nodeKind = iota
	nodeBullet
	nodeHeading
	nodeCode
	nodeDivider
	nodeTable
)

type checkboxState int

const (
	checkboxNone checkboxState = iota
	checkboxUnchecked
	checkboxChecked
	checkboxCancelled
)

// node is a heading, line or block of the outline.
type node struct {
	kind nodeKind
	// line and endLine exclude the children.
	line, endLine int
	// raw is the source, text is raw without formatting, and key is text normalized for matching.
	raw, text, key string
	// field and value are set for a line such as "Schedule: daily".
	field                fieldKind
	value                string
	checkbox             checkboxState
	level                int
	language             string
	isNumbered, isQuoted bool
	// presetRole is a role assigned while the outline is built, as for a table of results.
	presetRole roleDecision
	children   []*node
	// now is the reference time for schedules, and timing caches getTiming.
	now    time.Time
	timing *lineTiming
}

var checkboxPattern = textmatch.CompileLazily(`^(?:[\[［]\s*([xXｘＸ✓✔√－-]?)\s*[\]］]|☐|(☑))(?:[^(]|\([^h]|$)`)

func newNode(kind nodeKind, raw string, line int) *node {
	n := &node{kind: kind, line: line, endLine: line}
	n.raw, n.checkbox = cutCheckbox(strings.TrimSpace(raw))
	n.text = stripFormatting(n.raw)
	n.key, n.isNumbered = cutEnumerator(buildKey(n.text))
	n.field, n.value = parseField(n.text)
	return n
}

func cutCheckbox(raw string) (string, checkboxState) {
	match := checkboxPattern().FindStringSubmatch(raw)
	if match == nil {
		return raw, checkboxNone
	}
	index := strings.IndexAny(raw, "]］☐☑")
	_, size := utf8.DecodeRuneInString(raw[index:])
	rest := strings.TrimSpace(raw[index+size:])
	switch normalizeText(match[1] + match[2]) {
	case "":
		return rest, checkboxUnchecked
	case "-":
		return rest, checkboxCancelled
	default:
		return rest, checkboxChecked
	}
}

// walk yields n and its descendants in source order.
func (n *node) walk(yield func(*node) bool) { n.visitTree(yield) }

func (n *node) visitTree(yield func(*node) bool) bool {
	return yield(n) && !n.hasChild(func(child *node) bool { return !child.visitTree(yield) })
}

func (n *node) hasChild(matches func(*node) bool) bool {
	return slices.ContainsFunc(n.children, matches)
}

func (n *node) hasField(fields ...fieldKind) bool { return slices.Contains(fields, n.field) }

func (n *node) isLeaf() bool { return len(n.children) == 0 }

func (n *node) isHeading() bool { return n.kind == nodeHeading }

// isParagraph reports whether n is prose that introduces no list.
func (n *node) isParagraph() bool { return n.kind == nodeProse && n.isLeaf() }

func (n *node) isLong() bool { return len(n.key) > maxRuleBytes }

// findLeadParagraph returns the paragraph directly under a subheading or label, or nil.
func (n *node) findLeadParagraph() *node {
	if n.level == 1 || n.isLeaf() || !n.children[0].isParagraph() {
		return nil
	}
	return n.children[0]
}

func (n *node) findEndLine() int {
	endLine := n.line
	for descendant := range n.walk {
		endLine = max(endLine, descendant.endLine)
	}
	return endLine
}
