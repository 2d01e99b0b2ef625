package notify

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"systole/backend/api/heartbeat"
)

const maxResponseBytes = 64 << 10

// Object is a JSON object in a request body.
type Object = map[string]any

// EncodeJSON does not escape "<" and "&", whose six-byte escapes would count against size limits.
func EncodeJSON(payload Object) []byte {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(payload) // Encoding strings, numbers and maps cannot fail.
	return body.Bytes()
}

// ComputeSignature returns the Base64-encoded HMAC-SHA256 of text under key.
func ComputeSignature(key, text string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(text))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// PostJSON sends body to endpoint. header may be nil. If only reading the response body fails, both
// the response and the error are returned.
func (r Request) PostJSON(ctx context.Context, endpoint string, body []byte, header http.Header) (Response, error) {
	httpRequest, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, bytes.NewReader(body))
	if err != nil {
		return Response{}, err
	}
	if header != nil {
		httpRequest.Header = header
	}
	httpRequest.Header.Set("Content-Type", "application/json; charset=utf-8")
	// A redirect would turn the POST into a GET that appears to succeed, or leak the message to another host.
	rejectRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return sendHTTPRequest(&http.Client{Transport: r.transport, CheckRedirect: rejectRedirect}, httpRequest, r.SentAt)
}

func sendHTTPRequest(client *http.Client, request *http.Request, now time.Time) (Response, error) {
	request.Header.Set("User-Agent", "Systole/"+heartbeat.Version)
	response, err := client.Do(request)
	if err != nil {
		return Response{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes))
	return Response{
		StatusCode: response.StatusCode,
		Body:       strings.TrimSpace(string(body)),
		RetryAfter: ParseRetryAfter(response.Header.Get("Retry-After"), now),
	}, err
}

// ParseRetryAfter parses a number of seconds or an HTTP date. It returns 0 for any other value.
func ParseRetryAfter(value string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if retryAt, err := http.ParseTime(value); err == nil {
		return max(retryAt.Sub(now), 0)
	}
	return 0
}
