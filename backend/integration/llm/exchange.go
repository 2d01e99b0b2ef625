package llm

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/openai/openai-go/v4/option"
	"github.com/tidwall/gjson"

	"systole/backend/api/heartbeat"
)

const (
	// maxReplyBytes limits a reply's JSON document, and the content accumulated from a stream.
	maxReplyBytes = 1 << 20
	// maxTransferBytes limits a stream, which wraps every few characters in JSON, and a model list.
	maxTransferBytes = 64 << 20
	maxRedirects     = 5
)

// exchange performs one HTTP request, for openai-go or directly, and keeps the response.
type exchange struct {
	client       Client
	maxBodyBytes int64
	isStreamed   bool

	status     int
	header     http.Header
	rateLimits []RateLimit
	// body is the whole response body, unless stream is set.
	body []byte
	// stream is the unread body of a successful streaming response. Its reader must close it.
	stream io.ReadCloser
}

// buildServiceOptions returns the options of an openai-go service. Services are constructed
// directly because openai.NewClient would send OPENAI_API_KEY and other OPENAI_* variables from
// the environment to any server. The response is left undecoded, because the library's types drop
// providers' fields and its errors omit the server's message.
func (e *exchange) buildServiceOptions() []option.RequestOption {
	options := []option.RequestOption{
		option.WithBaseURL(e.client.getBaseURL() + "/"),
		option.WithMaxRetries(0),
		option.WithHTTPClient(e),
		option.WithResponseBodyInto(new(*http.Response)),
	}
	if e.isStreamed {
		options = append(options, option.WithJSONSet("stream", true))
	}
	return options
}

// Do implements option.HTTPClient. The returned response has no body: see body and stream.
func (e *exchange) Do(request *http.Request) (*http.Response, error) {
	if e.client.Key != "" {
		request.Header.Set("Authorization", "Bearer "+e.client.Key)
	}
	httpClient := http.Client{Transport: e.client.Transport, CheckRedirect: e.checkRedirect}
	response, err := httpClient.Do(request)
	if err != nil {
		return nil, err
	}
	e.status = response.StatusCode
	e.header = response.Header
	e.rateLimits = parseRateLimits(response.Header)
	body := response.Body
	response.Body = http.NoBody

	// A server that cannot stream answers a streaming request with one JSON document.
	isJSON := strings.HasPrefix(response.Header.Get("Content-Type"), "application/json")
	isStream := e.isStreamed && e.status == http.StatusOK
	if isStream && !isJSON {
		e.stream = http.MaxBytesReader(nil, body, maxTransferBytes)
		return response, nil
	}
	defer body.Close()
	if e.body, err = io.ReadAll(http.MaxBytesReader(nil, body, e.maxBodyBytes)); err != nil {
		return nil, err
	}
	return response, nil
}

// checkRedirect follows redirects only within the configured origin, so that the key and the
// user's files reach no other server.
func (e *exchange) checkRedirect(next *http.Request, previous []*http.Request) error {
	isSameOrigin := heartbeat.ExtractOrigin(next.URL.String()) == heartbeat.ExtractOrigin(e.client.Model.BaseURL)
	if !isSameOrigin || len(previous) > maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

// requestJSON sends a request that is not a completion to address and returns the JSON response.
func (c Client) requestJSON(ctx context.Context, method, address string, body []byte) (gjson.Result, *Error) {
	exchange := &exchange{client: c, maxBodyBytes: maxTransferBytes}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return gjson.Result{}, exchange.classifyFailure(ctx, err)
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	provider := c.findProvider()
	for name, value := range provider.nativeHeaders {
		request.Header.Set(name, value)
	}
	if provider.keyHeader != "" && c.Key != "" {
		request.Header.Set(provider.keyHeader, c.Key)
	}
	response, err := exchange.Do(request)
	if err != nil {
		return gjson.Result{}, exchange.classifyFailure(ctx, err)
	}
	defer response.Body.Close()
	document, isValid := parseJSON(exchange.body)
	if exchange.status != http.StatusOK || !isValid {
		return gjson.Result{}, exchange.classifyFailure(ctx, nil)
	}
	return document, nil
}

// parseRateLimits reads the X-Ratelimit-* headers. A header with no suffix counts requests.
func parseRateLimits(header http.Header) []RateLimit {
	var limits []RateLimit
	for _, suffix := range []string{"-requests", "-tokens", ""} {
		remaining, err := strconv.Atoi(header.Get("X-Ratelimit-Remaining" + suffix))
		if err != nil || remaining < 0 {
			continue
		}
		total, _ := strconv.Atoi(header.Get("X-Ratelimit-Limit" + suffix))
		resource := cmp.Or(strings.TrimPrefix(suffix, "-"), "requests")
		limits = append(limits, RateLimit{Resource: resource, Remaining: remaining, Total: total})
	}
	return limits
}
