package notify

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Response is a provider's HTTP response.
type Response struct {
	StatusCode int
	Body       string
	// RetryAfter is the parsed Retry-After header, or 0.
	RetryAfter time.Duration
}

// GetField returns the value at jsonPath, in gjson syntax, of the body.
func (r Response) GetField(jsonPath string) gjson.Result { return gjson.Get(r.Body, jsonPath) }

// HasSuccessStatus reports whether the status is 2xx. That alone does not prove delivery: a captive
// portal also responds with 200.
func (r Response) HasSuccessStatus() bool { return r.StatusCode/100 == 2 }

// BuildFailure returns the Failure for a response that lacks the provider's success marker.
// serverMessage is the provider's error text; if it is empty, the body is quoted unless it is HTML.
func (r Response) BuildFailure(serverMessage string) *Failure {
	if serverMessage == "" && !strings.HasPrefix(r.Body, "<") {
		serverMessage = r.Body
	}
	detail := strings.TrimSuffix("HTTP "+strconv.Itoa(r.StatusCode)+": "+serverMessage, ": ")
	var failure *Failure
	switch {
	case r.StatusCode == http.StatusTooManyRequests:
		failure = NewRejection("the service's rate limit was exceeded (%s)", "服务要求降低发送频率（%s）", detail)
	case r.StatusCode/100 == 3:
		failure = NewRejection("the address redirects (HTTP %d); give the final one", "该地址发生了重定向（HTTP %d）；请填写最终地址", r.StatusCode)
	case r.HasSuccessStatus():
		failure = NewRejection("the response is not from this service; check the address (%s)", "返回内容不像该服务的应答；请检查地址（%s）", detail)
	default:
		failure = NewRejection("the service refused the message (%s)", "服务拒绝了该消息（%s）", detail)
	}
	failure.RetryAfter = r.RetryAfter
	return failure
}

// KnownError explains one of a provider's numeric error codes.
type KnownError struct {
	Message, MessageZh string
	RetryAfter         time.Duration
}

// NewRateLimitError explains a code with which the provider blocks messages for retryAfter.
func NewRateLimitError(retryAfter time.Duration) KnownError {
	return KnownError{Message: "the service's rate limit was exceeded", MessageZh: "服务要求降低发送频率", RetryAfter: retryAfter}
}

// CheckErrorCode is for providers that report the result as a number in the body's codeField, with
// any HTTP status. It returns nil for code 0 with a 2xx status.
func (r Response) CheckErrorCode(codeField, messageField string, knownErrors map[int64]KnownError) error {
	code := r.GetField(codeField)
	if code.Type != gjson.Number {
		return r.BuildFailure("")
	}
	if code.Int() == 0 {
		if r.HasSuccessStatus() {
			return nil
		}
		return r.BuildFailure("")
	}
	known, ok := knownErrors[code.Int()]
	if !ok {
		known = KnownError{Message: "the service refused the message", MessageZh: "服务拒绝了该消息"}
	}
	failure := NewRejection(known.Message+" (code %d: %s)", known.MessageZh+"（错误码 %d：%s）", code.Int(), r.GetField(messageField).String())
	failure.RetryAfter = max(known.RetryAfter, r.RetryAfter)
	return failure
}
