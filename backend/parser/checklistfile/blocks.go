package checklistfile

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"
	markdown "github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// blockConverter converts goldmark's blocks to nodes. Inline text is not parsed.
type blockConverter struct {
	source      []byte
	lineOffsets []int
	// lazyLines are unindented lines that Markdown would append to the preceding bullet.
	lazyLines []*node
}

// parseBlocks returns the top-level nodes of normalized lines.
func parseBlocks(lines []string) []*node {
	c := blockConverter{source: []byte(strings.Join(lines, "\n") + "\n")}
	offset := 0
	for _, line := range lines {
		c.lineOffsets = append(c.lineOffsets, offset)
		offset += len(line) + 1
	}
	blockParser := markdown.New(markdown.WithDefaultParsers(false), markdown.WithBlockParsers(
		util.Prioritized(markdown.NewThematicBreakParser(), 200),
		util.Prioritized(markdown.NewListParser(), 300),
		util.Prioritized(markdown.NewListItemParser(), 400),
		util.Prioritized(markdown.NewCodeBlockParser(), 500),
		util.Prioritized(markdown.NewATXHeadingParser(), 600),
		util.Prioritized(markdown.NewFencedCodeBlockParser(), 700),
		util.Prioritized(markdown.NewBlockquoteParser(), 800),
		util.Prioritized(markdown.NewParagraphParser(), 1000),
	))
	return c.convertChildren(blockParser.Parse(c.source), false)
}

func (c *blockConverter) convertChildren(parent ast.Node, isInList bool) []*node {
	var nodes []*node
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		nodes = append(nodes, c.convertBlock(child, isInList)...)
	}
	return nodes
}

func (c *blockConverter) convertBlock(block ast.Node, isInList bool) []*node {
	switch block := block.(type) {
	case *ast.ThematicBreak:
		return []*node{{kind: nodeDivider}}
	case *ast.Heading:
		return c.convertHeading(block, isInList)
	case *ast.CodeBlock:
		if block.CodeBlockKind == ast.CodeBlockKindFenced {
			return c.convertFencedCode(block)
		}
		return c.convertParagraph(block.Value.Segments(), true, isInList)
	case *ast.List:
		return c.convertList(block, isInList)
	case *ast.Blockquote:
		nodes := c.convertChildren(block, isInList)
		for _, n := range nodes {
			n.isQuoted = true
		}
		return nodes
	default:
		return c.convertParagraph(block.(ast.BlockNode).Source(), false, isInList)
	}
}

func (c *blockConverter) convertHeading(block *ast.Heading, isInList bool) []*node {
	lines := block.Source()
	if len(lines) == 0 {
		return nil
	}
	n := newNode(nodeHeading, lines[0].Str(c.source), c.findLineNumber(lines[0]))
	n.level = block.Level
	if isInList {
		n.kind = nodeProse
	}
	return []*node{n}
}

func (c *blockConverter) convertFencedCode(block *ast.CodeBlock) []*node {
	lines := block.Value.Segments()
	if len(lines) == 0 {
		return nil
	}
	language, _ := block.Language(c.source)
	return []*node{{
		kind: nodeCode, raw: strings.TrimRight(block.Value.Str(c.source), "\n"), language: normalizeText(language),
		line: c.findLineNumber(lines[0]) - 1, endLine: min(c.findLineNumber(lines[len(lines)-1])+1, len(c.lineOffsets)),
	}}
}

func (c *blockConverter) convertList(list *ast.List, isInList bool) []*node {
	var nodes []*node
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		parts := c.convertChildren(item, true)
		if len(parts) > 0 && parts[0].kind == nodeProse {
			parts[0].kind, parts[0].isNumbered = nodeBullet, list.IsOrdered()
			parts[0].children, parts = parts[1:], parts[:1]
		}
		nodes = append(nodes, parts...)
		if !isInList {
			nodes = append(nodes, c.lazyLines...)
			c.lazyLines = nil
		}
	}
	return nodes
}

// convertParagraph returns one node per unwrapped line, because users write one job per line.
func (c *blockConverter) convertParagraph(lines []text.Segment, isIndentedCode, isInList bool) []*node {
	readLine := func(i int) string { return strings.TrimSpace(lines[i].Str(c.source)) }
	var nodes []*node
	isLazy := false
	for i := 0; i < len(lines); {
		first, parts := lines[i], []string{readLine(i)}
		for i++; i < len(lines) && isWrappedLine(parts[len(parts)-1], readLine(i)); i++ {
			parts = append(parts, readLine(i))
		}
		n := newNode(nodeProse, strings.Join(parts, " "), c.findLineNumber(first))
		if isIndentedCode {
			n = convertIndentedLine(n)
		}
		n.endLine = n.line + len(parts) - 1
		isUnindentedText := first.Start == c.lineOffsets[n.line-1] && n.field == fieldNone
		if isInList && len(nodes) > 0 && isUnindentedText {
			isLazy = true
		}
		if isLazy {
			c.lazyLines = append(c.lazyLines, n)
		} else if n.raw != "" {
			nodes = append(nodes, n)
		}
	}
	return groupTableRows(nodes)
}

// convertIndentedLine handles Markdown's indented code, which in a checklist is usually an over-indented bullet.
func convertIndentedLine(n *node) *node {
	if rest, found := strings.CutPrefix(n.raw, "- "); found {
		return newNode(nodeBullet, rest, n.line)
	}
	if hasCommandSyntax(n.raw) {
		return &node{kind: nodeCode, raw: n.raw, line: n.line}
	}
	return n
}

// isWrappedLine reports whether next continues the sentence in previous.
func isWrappedLine(previous, next string) bool {
	const minWrapWidth = 60
	isComplete := strings.Contains(previous, "|") || endsWithAny(previous, ".!?:。！？：．")
	if isComplete || next == "" || strings.HasPrefix(next, "- ") {
		return false
	}
	if field, _ := parseField(stripFormatting(next)); field != fieldNone {
		return false
	}
	first, _ := utf8.DecodeRuneInString(next)
	isHardWrapped := utf8.RuneCountInString(previous) >= minWrapWidth && unicode.IsLower(first)
	return endsWithAny(previous, ",，、") || isHardWrapped && !isInstruction(buildKey(next))
}

func (c *blockConverter) findLineNumber(line text.Segment) int {
	lineNumber, _ := slices.BinarySearch(c.lineOffsets, line.Start+1)
	return lineNumber
}
