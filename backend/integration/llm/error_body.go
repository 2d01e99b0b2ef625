package llm

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"systole/backend/base/textmatch"
	"systole/backend/base/textutil"
)

const (
	// maxErrorTextLength limits the part of an error message that is matched and redacted.
	maxErrorTextLength = 2000
	maxRetryAfter      = 24 * time.Hour
)

// errorBody is the content of an error response, in a form that is the same for all providers.
type errorBody struct {
	message string
	// code is the provider's error code, which may be an HTTP status.
	code string
	// identifiers are machine-readable values that name the cause, such as the type and quota IDs.
	identifiers []string
	// contextTokens is the context size that llama.cpp reports beside the message.
	contextTokens int
	retryDelay    time.Duration
}

// findErrorObject returns the error in a response document or a stream event, if there is one.
func findErrorObject(document gjson.Result) gjson.Result {
	// Gemini wraps the error in an array. OpenRouter puts a late error in the choice.
	for _, path := range []string{"error", "0.error", "choices.0.error", "response.error"} {
		object := document.Get(path)
		hasFields := object.IsObject() && (object.Get("message").String() != "" || object.Get("code").Int() != 0 || object.Get("code").Str != "")
		if hasFields || object.Str != "" {
			return object
		}
	}
	if document.Get("base_resp.status_code").Int() != 0 { // MiniMax
		return document.Get("base_resp")
	}
	if document.Get("type").Str == "error" || document.Get("object").Str == "error" { // Responses API streams; vLLM
		return document
	}
	return gjson.Result{}
}

// parseErrorBody extracts the cause from body. It ignores other fields, because some servers echo
// the request, whose evidence could contain any phrase.
func parseErrorBody(body []byte) errorBody {
	document, isValid := parseJSON(body)
	if !isValid {
		return errorBody{message: textutil.Truncate(string(body), maxErrorTextLength)}
	}
	object := findErrorObject(document)
	if !object.Exists() {
		object = document
	}
	parsed := errorBody{
		message:       cmp.Or(extractErrorMessage(object), string(body)),
		code:          cmp.Or(object.Get("code").String(), object.Get("status_code").String()),
		contextTokens: readTokenCount(object, "n_ctx"),
	}
	// OpenRouter's own message is "Provider returned error"; the upstream response is in metadata.raw.
	if upstream := object.Get("metadata.raw").String(); upstream != "" {
		parsed.message += ": " + extractUpstreamMessage(upstream)
	}
	parsed.message = textutil.Truncate(parsed.message, maxErrorTextLength)
	parsed.identifiers = []string{parsed.code, object.Get("type").Str, object.Get("param").Str}
	for _, detail := range object.Get("details").Array() { // Gemini
		parsed.identifiers = append(parsed.identifiers, detail.Get("reason").Str, detail.Get("violations.#.quotaId").Raw)
		if delay, err := time.ParseDuration(detail.Get("retryDelay").Str); err == nil {
			parsed.retryDelay = min(max(delay, 0), maxRetryAfter)
		}
	}
	return parsed
}

func extractErrorMessage(object gjson.Result) string {
	message := cmp.Or(object.Str, object.Get("message").Str, object.Get("status_msg").Str, object.Get("detail").Str)
	if message != "" {
		return message
	}
	// Servers built on FastAPI, and Mistral, list validation errors with their locations.
	var descriptions []string
	for _, path := range []string{"detail", "message.detail"} {
		for _, entry := range object.Get(path).Array() {
			descriptions = append(descriptions, entry.Get("loc").Raw+" "+entry.Get("msg").Str)
		}
	}
	return strings.Join(descriptions, "; ")
}

func extractUpstreamMessage(upstream string) string {
	document, isValid := parseJSON([]byte(upstream))
	if !isValid {
		return upstream
	}
	return cmp.Or(extractErrorMessage(findErrorObject(document)), extractErrorMessage(document), upstream)
}

// joinText returns the message and the identifiers, for pattern matching.
func (b errorBody) joinText() string {
	identifiers := textutil.Truncate(strings.Join(b.identifiers, " "), maxErrorTextLength)
	return strings.Join(strings.Fields(b.message+" "+identifiers), " ")
}

// contextLimitPattern captures the context size in an overflow message. Each alternative has one group.
var contextLimitPattern = textmatch.CompileLazily(`(?i)` + strings.Join([]string{
	`(?:maximum (?:context|prompt|allowed input|model) length|context (?:length|size|window)|token limit|tokens allowed|configured limit|exceeds the limit)` +
		`(?: is| of)?(?: only)?:? \(?(\d[\d,]*)`,
	`> (\d[\d,]*) maximum`,                          // Anthropic
	`with (\d[\d,]*) maximum context`,               // Mistral
	`range of input length should be \[\d+, ?(\d+)`, // DashScope
	`n_ctx(?:_slot)?[:= (]+(\d+)`,                   // LM Studio
}, "|"))

// parseContextLimit returns the context size that message states, or 0.
func parseContextLimit(message string) int {
	match := contextLimitPattern().FindStringSubmatch(message)
	if match == nil {
		return 0
	}
	tokens, err := strconv.Atoi(strings.ReplaceAll(cmp.Or(match[1:]...), ",", ""))
	if err != nil || !isPlausibleContextSize(tokens) {
		return 0
	}
	return tokens
}

// parseRetryAfter reads the Retry-After header, which is a number of seconds or a date.
func parseRetryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, maxRetryAfter.Seconds()) * float64(time.Second))
	}
	retryAt, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	// The server's own clock is the reference, because the local clock may differ from it.
	sentAt, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		sentAt = time.Now()
	}
	return min(max(retryAt.Sub(sentAt), 0), maxRetryAfter)
}
