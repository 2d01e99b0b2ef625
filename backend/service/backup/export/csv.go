package export

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"

	"systole/backend/api/heartbeat"
	"systole/backend/base/textutil"
)

const columnNames = "id agent timestamp trigger outcome status reason checked_items requests input_tokens output_tokens duration_ms alerts alert_content suppressed failures"

// maxCellLength keeps a cell under Excel's limit of 32,767 UTF-16 units, beyond which it overflows into new rows.
const maxCellLength = 16_000

// byteOrderMark stops Excel from decoding Chinese text with the system code page.
const byteOrderMark = "\uFEFF"

func writeCSV(output io.Writer, forEachResult resultVisitor, zone *time.Location) error {
	if _, err := io.WriteString(output, byteOrderMark); err != nil {
		return err
	}
	writer := csv.NewWriter(output)
	writer.UseCRLF = true
	if err := writer.Write(strings.Fields(columnNames)); err != nil {
		return err
	}
	if err := forEachResult(func(result heartbeat.Result) error { return writer.Write(formatRow(result, zone)) }); err != nil {
		return err
	}
	writer.Flush()
	return writer.Error()
}

// formatRow returns the cells in the order of columnNames.
func formatRow(result heartbeat.Result, zone *time.Location) []string {
	var titles, contents, suppressions, failures []string
	for _, alert := range result.Alerts {
		titles = append(titles, alert.Title)
		contents = append(contents, alert.Content)
	}
	for _, suppressed := range result.Suppressed {
		suppressions = append(suppressions, string(suppressed.Reason)+": "+suppressed.Title)
	}
	for _, check := range result.Checks {
		if check.State == heartbeat.CheckFailed {
			failures = append(failures, check.Name+": "+check.Detail)
		}
	}
	return []string{
		strconv.FormatInt(result.ID, 10),
		result.AgentID,
		result.Timestamp.In(zone).Format(time.RFC3339),
		string(result.Trigger),
		string(result.Outcome),
		result.Status,
		string(result.Reason),
		strconv.Itoa(result.CheckedItems),
		strconv.Itoa(result.Usage.Requests),
		strconv.Itoa(result.Usage.InputTokens),
		strconv.Itoa(result.Usage.OutputTokens),
		strconv.FormatInt(result.DurationMS, 10),
		formatCell(titles),
		formatCell(contents),
		formatCell(suppressions),
		formatCell(failures),
	}
}

// formatCell joins lines and prevents formula injection: it puts an apostrophe before a formula
// character at the start of the cell. It does the same after a semicolon, tab or newline, which
// start a new cell in spreadsheets with other locale settings.
func formatCell(lines []string) string {
	var cell strings.Builder
	isAtCellStart := true
	for _, char := range strings.Join(lines, "\n") {
		isTabOrNewline := char == '\t' || char == '\n'
		if unicode.IsControl(char) && !isTabOrNewline {
			continue
		}
		startsFormula := isAtCellStart && strings.ContainsRune("=+-@＝＋－＠", char)
		isLeadingControl := cell.Len() == 0 && isTabOrNewline
		if startsFormula || isLeadingControl {
			cell.WriteByte('\'')
		}
		cell.WriteRune(char)
		isSeparator := isTabOrNewline || char == ';'
		isAtCellStart = isSeparator || isAtCellStart && isSkippedBeforeFormula(char)
	}
	return textutil.Truncate(cell.String(), maxCellLength)
}

// isSkippedBeforeFormula reports whether a spreadsheet may ignore char at the start of a cell.
func isSkippedBeforeFormula(char rune) bool {
	return char == '"' || unicode.IsSpace(char) || unicode.Is(unicode.Cf, char)
}
