package notes

import (
	"bytes"
	"html"
	"io"
	"path"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer"
	htmlrenderer "github.com/yuin/goldmark/v2/renderer/html"
)

// maxMarkdownBytes is the size above which a note is rendered as preformatted text, without parsing.
const maxMarkdownBytes = 512 << 10

// renderHTML converts markdown to HTML that has no active content and no URL that a browser would load.
func renderHTML(markdown string) string {
	if len(markdown) <= maxMarkdownBytes {
		source := []byte(markdown)
		tree := parser.New(parser.WithExtensions(extension.NewTableParser(), extension.NewStrikethroughParser())).Parse(source)
		safeRenderer := htmlrenderer.New(htmlrenderer.WithExtensions(
			extension.NewTableHTMLRenderer(), extension.NewStrikethroughHTMLRenderer(), sanitizingExtension{}))
		var output bytes.Buffer
		if safeRenderer.Render(&output, source, tree) == nil {
			return output.String()
		}
	}
	return "<pre>" + html.EscapeString(markdown) + "</pre>"
}

// sanitizingExtension renders links, images and raw HTML as text.
type sanitizingExtension struct{}

// RendererOptions implements goldmark's extension interface.
func (sanitizingExtension) RendererOptions(*htmlrenderer.Config) []htmlrenderer.Option {
	var options []htmlrenderer.Option
	for _, kind := range []ast.NodeKind{ast.KindLink, ast.KindImage, ast.KindAutoLink, ast.KindRawHTML, ast.KindHTMLBlock} {
		options = append(options, htmlrenderer.WithNodeRenderer(kind, htmlrenderer.NodeRendererFunc(renderSanitizedNode)))
	}
	return options
}

func renderSanitizedNode(w io.Writer, source []byte, node ast.Node, isEntering bool, _ renderer.Context) (ast.WalkStatus, error) {
	prefix, suffix := formatEnclosingHTML(node, source)
	fragment := suffix
	if isEntering {
		fragment = prefix
	}
	_, err := io.WriteString(w, fragment)
	return ast.WalkContinue, err
}

// formatEnclosingHTML returns the HTML before and after the children of node. Only a link to a daily
// note remains a link, as a fragment identifier.
func formatEnclosingHTML(node ast.Node, source []byte) (prefix, suffix string) {
	switch typedNode := node.(type) {
	case *ast.Link:
		destination := typedNode.Destination.Value(source)
		if day, ok := parseNoteFileName(path.Base(destination)); ok {
			return `<a href="#note-` + day + `">`, "</a>"
		}
		return "", formatDestination(destination)
	case *ast.Image:
		return "", formatDestination(typedNode.Destination.Value(source))
	case *ast.AutoLink:
		return html.EscapeString(typedNode.Label.Value(source)), ""
	case *ast.RawHTML:
		return escapeRawHTML(typedNode.Value.Str(source)), ""
	case *ast.HTMLBlock:
		if text := escapeRawHTML(typedNode.Value.Str(source)); text != "" {
			return "<p>" + text, "</p>\n"
		}
	}
	return "", ""
}

func formatDestination(url string) string { return " (" + html.EscapeString(url) + ")" }

// escapeRawHTML drops a leading comment, such as a section marker, and escapes the rest of rawHTML.
func escapeRawHTML(rawHTML string) string {
	text := strings.TrimSpace(rawHTML)
	if strings.HasPrefix(text, "<!--") {
		_, text, _ = strings.Cut(text, "-->")
	}
	return html.EscapeString(text)
}
