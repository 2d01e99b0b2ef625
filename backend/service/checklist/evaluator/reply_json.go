package evaluator

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"systole/backend/base/textmatch"
)

// maxJSONDocuments limits the JSON values that are extracted from one reply.
const maxJSONDocuments = 100

var (
	jsonStartPattern        = textmatch.CompileLazily(`(?:\[\s*)?\{\s*"`)
	verdictJSONStartPattern = textmatch.CompileLazily(`(?:\[\s*)?\{\s*"(?:items|id|message|status)"`)
	jsonStringPattern       = textmatch.CompileLazily(`(?s)"(?:[^"\\]|\\.)*(?:"|$)`)
	// boilerplatePattern matches what small models put around JSON: tags, and echoes of the request.
	boilerplatePattern = textmatch.CompileLazily(`(?s)<evidence .*?(?:</evidence>|$)|(?m:^Now: \w{3} \d{4}-[^\n]*)|<[/?]?\w+(?: [^<>\n]*=[^<>\n]*)?>|\[systole]`)
	xmlFieldPattern    = textmatch.CompileLazily(`<(id|message|status|subject|urgency)>([^<]*)</\w+>`)
	fieldLinePattern   = textmatch.CompileLazily(`(?i)^[-*\s"]*(id|message|status|subject|urgency|recheck_minutes)[*"]*\s*[:：][*\s]*(.*)`)
)

// convertFieldsToJSON converts a reply that has the requested keys as "key: value" lines or XML
// elements. Any other content is returned unchanged.
func convertFieldsToJSON(content string) string {
	fieldLines := xmlFieldPattern().ReplaceAllString(stripCodeFences(content), "\n$1: $2\n")
	fieldLines = boilerplatePattern().ReplaceAllString(fieldLines, "")
	var entries []map[string]string
	for line := range strings.Lines(fieldLines) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		match := fieldLinePattern().FindStringSubmatch(line)
		if match == nil {
			return content
		}
		key, value := strings.ToLower(match[1]), strings.Trim(match[2], "\", \r")
		if key == "id" {
			entries = append(entries, map[string]string{})
		}
		if len(entries) == 0 {
			return content
		}
		entries[len(entries)-1][key] = value
	}
	lacksStatus := func(entry map[string]string) bool { return entry["status"] == "" }
	if len(entries) == 0 || slices.ContainsFunc(entries, lacksStatus) {
		return content
	}
	encoded, _ := json.Marshal(entries) // Maps of strings always encode.
	return string(encoded)
}

// extractEntries returns the verdict entries in content and the prose around them. If content has
// no verdict JSON, isStructured is false and prose is content.
func extractEntries(content string) (entries []gjson.Result, prose string, isStructured bool) {
	trimmedContent := strings.TrimSpace(stripCodeFences(content))
	remaining := content
	for range maxJSONDocuments {
		location := jsonStartPattern().FindStringIndex(remaining)
		if location == nil {
			return entries, prose + remaining, isStructured
		}
		start := location[0]
		// Reading the first element of an array makes gjson stop at the end of the document.
		document := gjson.Get("["+remaining[start:]+"]", "0")
		if documentEntries, ok := listDocumentEntries(document, document.Raw == trimmedContent); ok {
			entries = append(entries, documentEntries...)
			prose += remaining[:start] + joinExtraArrays(document)
			isStructured = true
		} else if !isStructured {
			return nil, content, false
		}
		end := min(start+max(len(document.Raw), 1), len(remaining))
		remaining = remaining[end:]
	}
	return entries, prose, isStructured
}

// listDocumentEntries returns the entries of document, which is an array, an object with an "items"
// array, or a single entry. ok is false for other JSON, such as a {"status": …} quoted in prose.
func listDocumentEntries(document gjson.Result, isWholeReply bool) (entries []gjson.Result, ok bool) {
	list := document
	if items := document.Get("items"); items.IsArray() {
		list = items
	} else if values := document.Get("@values").Array(); isWholeReply && isArrayWrapper(document, values) {
		list = values[0]
	}
	isVerdictEntry := func(entry gjson.Result) bool {
		hasID := entry.Get("id").Exists()
		if entry.Get("status").Exists() {
			return hasID || list.IsArray() || isWholeReply
		}
		return hasID && list.IsArray() && entry.Get("message").Exists()
	}
	entries = list.Array() // A single object yields a slice of one element.
	return entries, len(entries) == 0 || slices.ContainsFunc(entries, isVerdictEntry)
}

// isArrayWrapper reports whether document is an object whose only value is an array of entries, as
// in JSON mode, where the model chooses the key.
func isArrayWrapper(document gjson.Result, values []gjson.Result) bool {
	return document.IsObject() && len(values) == 1 && values[0].Get("0.id").Exists()
}

// hasUnclosedVerdictJSON reports whether content ends inside JSON verdicts. Some servers report a
// normal finish reason for such a reply.
func hasUnclosedVerdictJSON(content string) bool {
	location := verdictJSONStartPattern().FindStringIndex(content)
	if location == nil {
		return false
	}
	depth := 0
	for _, character := range jsonStringPattern().ReplaceAllString(content[location[0]:], "") {
		switch character {
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		}
		if depth == 0 {
			return false
		}
	}
	return true
}

// joinExtraArrays returns the elements of the arrays in document that were not requested, such as
// "alerts", each preceded by a newline.
func joinExtraArrays(document gjson.Result) string {
	if document.Get("id").Exists() || isArrayWrapper(document, document.Get("@values").Array()) {
		return ""
	}
	var text strings.Builder
	for key, value := range document.ForEach {
		isExtraKey := key.Str != "" && key.Str != "items" && key.Str != "used"
		if !isExtraKey || !value.IsArray() {
			continue
		}
		for _, element := range value.Array() {
			text.WriteString("\n" + element.String())
		}
	}
	return text.String()
}
