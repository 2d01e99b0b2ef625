package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/openai/openai-go/v4/packages/ssestream"
	"github.com/tidwall/gjson"
)

// completion is a server's reply, decoded from either API and not yet validated.
type completion struct {
	// content may contain reasoning blocks and tool-call markup.
	content      string
	reasoning    string
	refusal      string
	toolCalls    []ToolCall
	finishReason string
	usage        gjson.Result
	providerData ProviderData
	// isInterrupted is true for a stream that ended before its final event.
	isInterrupted bool
}

// decoder builds a completion from one API's JSON document or stream events.
type decoder interface {
	// addDocument reads a whole reply, and reports whether document is one.
	addDocument(document gjson.Result) bool
	// addEvent reads one stream event, and returns its new content.
	addEvent(event gjson.Result) string
	// countBytes returns the size of what has been accumulated.
	countBytes() int
	buildCompletion() completion
}

// readCompletion decodes the response to the attempt's request. requestErr is openai-go's error.
func (a *attempt) readCompletion(ctx context.Context, requestErr error, decoder decoder) (completion, *Error) {
	exchange := &a.exchange
	if exchange.stream != nil {
		defer exchange.stream.Close()
	}
	if requestErr != nil || exchange.status != http.StatusOK {
		return completion{}, exchange.classifyFailure(ctx, requestErr)
	}
	if exchange.stream != nil {
		return a.readStream(ctx, exchange.stream, decoder)
	}
	document, isValid := parseJSON(a.client.redactKeyInJSON(exchange.body))
	if !isValid {
		// Some servers label a stream as JSON, or stream without being asked to.
		return a.readStream(ctx, bytes.NewReader(exchange.body), decoder)
	}
	if findErrorObject(document).Exists() || !decoder.addDocument(document) {
		return completion{}, exchange.classifyFailure(ctx, nil)
	}
	result := decoder.buildCompletion()
	a.emitText(result.content)
	return result, nil
}

func (a *attempt) readStream(ctx context.Context, body io.Reader, decoder decoder) (completion, *Error) {
	// The appended blank line terminates a last event that the server left unterminated.
	terminatedBody := io.MultiReader(body, strings.NewReader("\n\n"))
	events := ssestream.NewDecoder(&http.Response{Body: io.NopCloser(terminatedBody)})
	eventCount := 0
	for events.Next() {
		data := bytes.TrimSpace(events.Event().Data)
		if bytes.Equal(data, []byte("[DONE]")) {
			break
		}
		if len(data) == 0 {
			continue
		}
		event, isValid := parseJSON(a.client.redactKeyInJSON(data))
		if !isValid {
			return completion{}, &Error{Kind: TruncatedReply, Cause: CauseInterrupted}
		}
		if findErrorObject(event).Exists() {
			a.exchange.body = data
			return completion{}, a.exchange.classifyFailure(ctx, nil)
		}
		eventCount++
		chunk := decoder.addEvent(event)
		if decoder.countBytes() > maxReplyBytes {
			return completion{}, &Error{Kind: ReplyTooLarge}
		}
		a.emitText(chunk)
	}
	if err := events.Err(); err != nil || eventCount == 0 {
		return completion{}, a.exchange.classifyFailure(ctx, err)
	}
	result := decoder.buildCompletion()
	result.isInterrupted = result.finishReason == ""
	return result, nil
}

// parseJSON parses data if it is valid JSON. It validates with encoding/json, which limits nesting depth.
func parseJSON(data []byte) (gjson.Result, bool) {
	if !json.Valid(data) {
		return gjson.Result{}, false
	}
	return gjson.ParseBytes(data), true
}

// hasValue reports whether value exists and is not null.
func hasValue(value gjson.Result) bool { return value.Type != gjson.Null }

// encodeJSON encodes a value that consists of strings, maps, slices and valid raw JSON.
func encodeJSON(value any) json.RawMessage {
	encoded, _ := json.Marshal(value)
	return encoded
}
