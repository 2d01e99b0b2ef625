package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/rivo/uniseg"

	"systole/backend/api/agentapi"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
)

const (
	indentation = "    "
	columnGap   = 2
)

// printer writes replies as human-readable text. It escapes control characters in all of its output.
type printer struct {
	locale.Language
	output io.Writer
	// now is the current time, in the time zone in which times are printed.
	now time.Time
}

// printReply prints reply as JSON if --json is set, and otherwise with printText, in the agent's
// language and time zone.
func printReply[Reply any](a *app, reply Reply, printText func(*printer, Reply)) error {
	if a.jsonOutput {
		return writeJSON(&a.bufferedOutput, reply)
	}
	printText(a.newPrinter(), reply)
	return nil
}

// newPrinter uses the agent's language and time zone, or the terminal's if the agent cannot be read.
func (a *app) newPrinter() *printer {
	p := &printer{Language: a.locale.Language, output: &a.bufferedOutput, now: cmp.Or(a.now, time.Now()).Local()}
	if a.client == nil {
		return p
	}
	if config, err := callEngine(a, agentapi.GetConfig, a.newAgentRequest()); err == nil {
		p.Language = config.Language
		p.now = p.now.In(config.GetLocation())
	}
	return p
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func (p *printer) printLine(text string) { fmt.Fprintln(p.output, escapeControlCharacters(text)) }

// printLocalized prints one line, with the format string of the printer's language.
func (p *printer) printLocalized(english, chinese string, args ...any) {
	p.printLine(p.Sprintf(english, chinese, args...))
}

// printIndented prints multi-line text with indentation, so that untrusted text cannot imitate
// Systole's own output. It prints nothing if text is blank.
func (p *printer) printIndented(text string) {
	for line := range strings.Lines(escapeMultilineText(strings.TrimSpace(text))) {
		p.printLine(indentation + strings.TrimSuffix(line, "\n"))
	}
}

// printTable aligns the cells of rows by display width, which text/tabwriter miscalculates for Chinese.
func (p *printer) printTable(rows [][]string) {
	columnWidths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			columnWidths[i] = max(columnWidths[i], measureWidth(cell))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		lastIndex := len(row) - 1
		for i, cell := range row[:lastIndex] {
			padding := columnWidths[i] - measureWidth(cell) + columnGap
			line.WriteString(cell + strings.Repeat(" ", padding))
		}
		line.WriteString(row[lastIndex])
		p.printLine(strings.TrimRight(line.String(), " "))
	}
}

func measureWidth(text string) int { return uniseg.StringWidth(escapeControlCharacters(text)) }

// printList prints a table with one row per item, or emptyMessage if there are no items. headings are separated by "|".
func printList[Item any](p *printer, items []Item, emptyMessage, headings string, formatRow func(Item) []string) {
	if len(items) == 0 {
		p.printLine(emptyMessage)
		return
	}
	rows := [][]string{strings.Split(headings, "|")}
	for _, item := range items {
		rows = append(rows, formatRow(item))
	}
	p.printTable(rows)
}

// formatInstant returns "-" for a zero timestamp. It appends the time zone if that differs from the terminal's.
func (p *printer) formatInstant(timestamp instant.Time) string {
	if timestamp == 0 {
		return "-"
	}
	agentTime := timestamp.In(p.now.Location())
	_, agentOffset := agentTime.Zone()
	_, terminalOffset := agentTime.Local().Zone()
	if agentOffset != terminalOffset {
		return p.FormatTime(agentTime, p.now) + agentTime.Format(" MST")
	}
	return p.FormatTime(agentTime, p.now)
}

func (p *printer) formatMinutes(minutes int) string {
	return p.FormatDuration(time.Duration(minutes) * time.Minute)
}

func formatInteger[Integer int | int64](value Integer) string {
	return strconv.FormatInt(int64(value), 10)
}

// escapeControlCharacters replaces the characters that could control a terminal or reorder a line
// with Go escape sequences.
func escapeControlCharacters(text string) string {
	var escaped strings.Builder
	for _, character := range text {
		if unicode.In(character, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			escaped.WriteString(strings.Trim(strconv.QuoteRuneToASCII(character), "'"))
		} else {
			escaped.WriteRune(character)
		}
	}
	return escaped.String()
}

// escapeMultilineText is escapeControlCharacters, except that it keeps line breaks and expands tabs.
func escapeMultilineText(text string) string {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\t", indentation).Replace(text), "\n")
	for i, line := range lines {
		lines[i] = escapeControlCharacters(line)
	}
	return strings.Join(lines, "\n")
}
