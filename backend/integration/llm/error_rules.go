package llm

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"systole/backend/base/redact"
	"systole/backend/base/textmatch"
	"systole/backend/base/textutil"
	"systole/backend/platform/proxy"
)

const maxDetailLength = 300

// classifyFailure returns the reason why the exchange produced no result. err is the transport's
// or openai-go's error, if there was one.
func (e *exchange) classifyFailure(ctx context.Context, err error) *Error {
	proxyURL := ""
	if proxyErr, ok := errors.AsType[*proxy.Error](err); ok {
		proxyURL = proxyErr.Route.URL
		err = proxyErr.Err
	}
	_, isTooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case isTooLarge:
		return &Error{Kind: ReplyTooLarge, Status: e.status}
	case ctx.Err() != nil:
		return &Error{Kind: TimedOut, Status: e.status, Proxy: proxyURL}
	case e.status == 0:
		return &Error{Kind: Unreachable, Detail: e.client.sanitizeDetail(DescribeNetworkError(err)), Proxy: proxyURL}
	case e.status == http.StatusOK && err != nil:
		return &Error{Kind: TruncatedReply, Cause: CauseInterrupted, Detail: e.client.sanitizeDetail(DescribeNetworkError(err))}
	}
	return e.classifyResponse()
}

// classifyResponse classifies a complete response that is not a result.
func (e *exchange) classifyResponse() *Error {
	// The key is removed first, because truncating the message could leave a part of it.
	body := parseErrorBody([]byte(e.client.redactKey(string(e.body))))
	response := errorResponse{status: e.status, text: body.joinText(), provider: e.client.findProvider()}
	failure := &Error{
		Kind:       ServerError,
		Detail:     e.client.sanitizeDetail(body.message),
		RetryAfter: cmp.Or(parseRetryAfter(e.header), body.retryDelay),
		serverText: e.client.redactKey(response.text),
	}
	if e.status == http.StatusOK {
		if document, _ := parseJSON(e.body); !findErrorObject(document).Exists() {
			return &Error{Kind: InvalidReply, Cause: CauseNotACompletion, Detail: failure.Detail}
		}
		response.status = response.provider.convertErrorCode(body.code)
	}
	failure.Status = response.status
	for _, rule := range listErrorRules() {
		if rule.matches(response) {
			failure.Kind = rule.kind
			failure.Cause = rule.cause
			break
		}
	}
	if failure.Kind == ContextOverflow {
		failure.ContextTokens = parseContextLimit(body.message)
		if isPlausibleContextSize(body.contextTokens) {
			failure.ContextTokens = body.contextTokens
		}
	}
	return failure
}

// convertErrorCode returns the HTTP status for an error code that arrived with status 200. It
// returns 200 if the code implies no status.
func (p Provider) convertErrorCode(code string) int {
	if status, ok := p.statusByErrorCode[code]; ok {
		return status
	}
	status, err := strconv.Atoi(code)
	isErrorStatus := status >= http.StatusBadRequest && status <= 599
	if err != nil || !isErrorStatus {
		return http.StatusOK
	}
	return status
}

// sanitizeDetail converts a server's message to one short line without secrets.
func (c Client) sanitizeDetail(message string) string {
	redacted := redact.MaskSecrets(textutil.Truncate(c.redactKey(message), maxErrorTextLength))
	return textutil.Truncate(strings.Join(strings.Fields(redacted), " "), maxDetailLength)
}

// errorResponse is the input of the error rules.
type errorResponse struct {
	// status is 200 for an error without a status inside a successful response.
	status   int
	text     string
	provider Provider
}

// errorRule maps the responses that it matches to a kind and a cause.
type errorRule struct {
	kind    ErrorKind
	cause   ErrorCause
	matches func(errorResponse) bool
}

// listErrorRules returns the rules in order. The first match decides; the default is ServerError.
func listErrorRules() []errorRule {
	return []errorRule{
		{kind: QuotaExhausted, matches: errorResponse.isBalanceEmpty},
		{kind: RejectedRequest, matches: errorResponse.isLargerThanRateLimit},
		{kind: RateLimited, matches: errorResponse.isTransientQuota},
		{kind: QuotaExhausted, matches: errorResponse.isQuotaExceeded},
		{kind: Unauthorized, matches: errorResponse.isKeyRejected},
		{kind: RateLimited, matches: errorResponse.isRateLimited},
		{kind: ContextOverflow, matches: errorResponse.isContextOverflow},
		{kind: RejectedRequest, cause: CauseContentFilter, matches: errorResponse.isContentFiltered},
		{kind: Forbidden, matches: errorResponse.isForbidden},
		{kind: NotFound, matches: errorResponse.isNotFound},
		{kind: RejectedRequest, matches: errorResponse.isBadRequest},
	}
}

var (
	emptyBalancePattern  = textmatch.CompileLazily(`(?i)insufficient.(?:balance|credit)|credit balance is too low|arrearage|free (?:allocated quota|tier.*exhausted)|余额不足|欠费`)
	quotaPattern         = textmatch.CompileLazily(`(?i)insufficient.quota|exceeded.(?:your.)?current.quota|PerDay`)
	perMinutePattern     = textmatch.CompileLazily(`(?i)PerMinute|allocated quota exceeded|Throttling\.|aliyun\.com|alibabacloud\.com`)
	oversizedPattern     = textmatch.CompileLazily(`(?i)request too large.*tokens per min`)
	invalidKeyPattern    = textmatch.CompileLazily(`(?i)api.?key.(?:is.)?(?:not.valid|invalid|expired|was reported as leaked)|(?:invalid|incorrect|valid).(?:x-)?api.?key`)
	keyMentionPattern    = textmatch.CompileLazily(`(?i)\bkey\b|api.?key|credential|authenticat|令牌|密钥`)
	rateLimitPattern     = textmatch.CompileLazily(`(?i)rate.?limit|too many requests`)
	regionPattern        = textmatch.CompileLazily(`(?i)unsupported_country|location is not supported|not available in your (?:region|country)`)
	unknownModelPattern  = textmatch.CompileLazily(`(?i)model.not.(?:found|exist)|model \S+ (?:does not exist|not found)|(?:unknown|invalid) model|not a valid model|模型不存在`)
	contentFilterPattern = textmatch.CompileLazily(`(?i)content.?(?:filter|policy|management)|data.?inspection.?failed|inappropriate content|moderation|flagged` +
		`|content exists risk|considered high risk|new_sensitive|(?:unsafe or )?sensitive content|invalid_prompt|policy_violation|bio_policy|敏感内容`)
	contextOverflowPattern = textmatch.CompileLazily(`(?i)` + strings.Join([]string{
		`context.(?:length|window|size).(?:has been |is )?exceed`,
		`exceed\w*.{0,30}context.(?:length|window|size)`,
		`(?:longer|larger|greater) than.{0,30}(?:context|model) (?:length|size)`,
		`maximum (?:context|prompt|allowed input) length`,
		`context (?:length of only|size is)`,
		`(?:prompt|input)(?: is)? too long|prompt exceeds max|prompt ?超长`,
		`(?:input|prompt) token(?:s| count).{0,30}exceed`,
		`exceeded model token limit`,
		`range of input length should be`,
		`reduce the length of the messages`,
		`n_keep.{0,20}n_ctx`,
	}, "|"))
)

func (r errorResponse) isBalanceEmpty() bool {
	return r.status == http.StatusPaymentRequired || emptyBalancePattern().MatchString(r.text)
}

// isLargerThanRateLimit matches a request that alone exceeds the tokens-per-minute limit, and
// therefore cannot succeed later.
func (r errorResponse) isLargerThanRateLimit() bool { return oversizedPattern().MatchString(r.text) }

// isTransientQuota matches Gemini's and DashScope's per-minute limits, which use the wording that
// OpenAI uses for an empty balance.
func (r errorResponse) isTransientQuota() bool {
	if strings.Contains(r.text, "PerDay") {
		return false
	}
	if r.provider.isQuotaErrorTransient && r.isQuotaExceeded() {
		return true
	}
	isLimit := r.status == http.StatusTooManyRequests || r.isQuotaExceeded()
	return isLimit && perMinutePattern().MatchString(r.text)
}

func (r errorResponse) isQuotaExceeded() bool { return quotaPattern().MatchString(r.text) }

// isKeyRejected matches status 401, and other statuses only if the message blames the key. Gemini
// and xAI report an invalid key with status 400.
func (r errorResponse) isKeyRejected() bool {
	if r.status == http.StatusUnauthorized || invalidKeyPattern().MatchString(r.text) {
		return true
	}
	return r.status == http.StatusForbidden && keyMentionPattern().MatchString(r.text)
}

func (r errorResponse) isRateLimited() bool {
	return r.status == http.StatusTooManyRequests || (r.status == http.StatusOK && rateLimitPattern().MatchString(r.text))
}

func (r errorResponse) isContextOverflow() bool { return contextOverflowPattern().MatchString(r.text) }

func (r errorResponse) isContentFiltered() bool { return contentFilterPattern().MatchString(r.text) }

func (r errorResponse) isForbidden() bool {
	return r.status == http.StatusForbidden || regionPattern().MatchString(r.text)
}

func (r errorResponse) isNotFound() bool {
	return r.status == http.StatusNotFound || (r.isBadRequest() && unknownModelPattern().MatchString(r.text))
}

func (r errorResponse) isBadRequest() bool {
	return slices.Contains([]int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}, r.status)
}
