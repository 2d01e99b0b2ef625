package notes

import (
	"slices"
	"strings"
	"testing"
)

// findUnsafeTag returns the first tag in html that could run code or load a resource, or "".
func findUnsafeTag(html string) string {
	allowedNames := strings.Fields("p h1 h2 h3 h4 h5 h6 ul ol li em strong del code pre blockquote hr br table thead tbody tr th td a")
	for _, fragment := range strings.Split(html, "<")[1:] {
		tag, _, _ := strings.Cut(fragment, ">")
		name, attributes, _ := strings.Cut(strings.TrimPrefix(tag, "/"), " ")
		hasExternalLink := strings.Contains(attributes, `href="`) && !strings.HasPrefix(attributes, `href="#note-`)
		if !slices.Contains(allowedNames, name) || hasExternalLink || strings.Contains(attributes, `src="`) {
			return tag
		}
	}
	return ""
}

func FuzzRenderHTML(f *testing.F) {
	f.Add("<script>alert(1)</script>\n\n![a](http://example.com/a.png) [b](javascript:alert(1)) <http://example.com> <img src=x>\n\n[c]: http://example.com\n\n[c] [d](daily/2026-03-01.md)")
	f.Fuzz(func(t *testing.T, markdown string) {
		if tag := findUnsafeTag(renderHTML(markdown)); tag != "" {
			t.Fatalf("rendered <%s>", tag)
		}
	})
}

func TestRenderHTML_EscapesTagsAndLinksNotes(t *testing.T) {
	actual := renderHTML("<!-- systole:memory -->\n- a <b> ([day](memory/daily/2026-03-01.md))\n")
	if expected := "<ul>\n<li>a &lt;b&gt; (<a href=\"#note-2026-03-01\">day</a>)</li>\n</ul>\n"; actual != expected {
		t.Errorf("actual %q", actual)
	}
}
