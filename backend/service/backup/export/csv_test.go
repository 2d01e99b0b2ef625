package export

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"
)

func TestFormatCell_EscapesFormulas(t *testing.T) {
	for text, expected := range map[string]string{
		"磁盘已满, \"3%\"\na-b": "磁盘已满, \"3%\"\na-b", "=1+1": "'=1+1", "＝1": "'＝1", "@me": "'@me", "-5": "'-5", " +1": " '+1",
		"\t=1": "'\t'=1", "\r=1": "'=1", "a;=1": "a;'=1", "a\r\n=1": "a\n'=1", "\x00=1": "'=1", "": "",
	} {
		if actual := formatCell([]string{text}); actual != expected {
			t.Errorf("%q: actual %q, expected %q", text, actual, expected)
		}
	}
}

func TestFormatCell_StaysWithinExcelLimit(t *testing.T) {
	cell := formatCell([]string{strings.Repeat("😀", 40_000)})
	if unitCount := len(utf16.Encode([]rune(cell))); unitCount > 32_767 {
		t.Errorf("the cell has %d UTF-16 units", unitCount)
	}
}

func TestFormatCell_EscapesFormulaAfterAnySeparator(t *testing.T) {
	formulaPattern := regexp.MustCompile(`(^|[;\t\r\n])[\s"]*[=+@-]`)
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("=+-@;,\t\r\n\x00 \"'a中")))).Draw(t, "lines")
		if actual := formatCell(lines); formulaPattern.MatchString(actual) {
			t.Fatalf("%q contains a formula", actual)
		}
	})
}
