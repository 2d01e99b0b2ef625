package llm

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"systole/backend/base/locale"
	"systole/backend/platform/proxy"
)

// ErrorKind classifies a failed model call. The values are stored.
type ErrorKind string

// The error kinds.
const (
	Unreachable    ErrorKind = "unreachable"
	TimedOut       ErrorKind = "timed_out"
	Unauthorized   ErrorKind = "refused"
	KeyUnavailable ErrorKind = "no_key"
	// Forbidden is a denial for which the server does not blame the key, such as an unsupported region.
	Forbidden ErrorKind = "forbidden"
	// NotFound is an unknown model name or a wrong base URL.
	NotFound       ErrorKind = "not_found"
	RateLimited    ErrorKind = "rate_limited"
	QuotaExhausted ErrorKind = "no_quota"
	ServerError    ErrorKind = "server_error"
	// ContextOverflow is a prompt that the server rejected or truncated because of its size.
	ContextOverflow ErrorKind = "context_overflow"
	// RejectedRequest is a request that the server rejected because of its content or form.
	RejectedRequest ErrorKind = "rejected_request"
	InvalidReply    ErrorKind = "bad_reply"
	// TruncatedReply is a reply that an output limit, a filter or a failure ended early.
	TruncatedReply ErrorKind = "cut_off"
	ReplyTooLarge  ErrorKind = "too_long"
	// ToolRoundLimit is a turn in which the model was still calling tools after the last round.
	ToolRoundLimit ErrorKind = "looping"
)

// ErrorCause refines an ErrorKind. The values are stored.
type ErrorCause string

// The error causes.
const (
	CauseContentFilter     ErrorCause = "content_filter"
	CauseSilentTruncation  ErrorCause = "silent_truncation"
	CauseUnclosedReasoning ErrorCause = "unclosed_reasoning"
	CauseToolMarkup        ErrorCause = "tool_markup"
	// CauseInterrupted is a reply that ended without a finish reason.
	CauseInterrupted ErrorCause = "interrupted"
	// CauseNotACompletion is a successful response of another type, such as a login page.
	CauseNotACompletion ErrorCause = "not_a_completion"
)

// Error is a failed model call. It contains no secrets.
type Error struct {
	Kind   ErrorKind  `json:"kind"`
	Cause  ErrorCause `json:"cause,omitempty"`
	Status int        `json:"status,omitempty"`
	// Detail is the message of the server or of the operating system.
	Detail     string        `json:"detail,omitempty"`
	RetryAfter time.Duration `json:"retry_after,omitempty"`
	// ContextTokens is the server's context size in a ContextOverflow, or 0 if it is unknown.
	ContextTokens int `json:"context_tokens,omitempty"`
	// Provider is the ID of the provider in a ContextOverflow, which selects the advice.
	Provider string `json:"provider,omitempty"`
	// Proxy is the URL, without credentials, of the proxy through which the server is Unreachable.
	Proxy string `json:"proxy,omitempty"`

	// serverText is the server's message and error codes, which the negotiation matches.
	serverText string
}

func (e *Error) Error() string { return e.Localize(locale.English) }

// Localize returns the error message in lang.
func (e *Error) Localize(lang locale.Language) string {
	message := e.describeKind(lang)
	if cause := e.describeCause(lang); cause != "" {
		message += lang.Sprintf(", ", "，") + cause
	}
	if e.Status != 0 && e.Status != http.StatusOK {
		message += fmt.Sprintf(" (HTTP %d)", e.Status)
	}
	if e.Detail != "" {
		message += lang.Sprintf(": ", "：") + lang.FormatError(errors.New(e.Detail))
	}
	if provider, _ := FindProviderByID(e.Provider); provider.contextAdvice != "" {
		message += lang.Sprintf("; ", "；") + lang.Sprintf(provider.contextAdvice, provider.contextAdviceZh)
	}
	return message
}

func (e *Error) describeKind(lang locale.Language) string {
	switch {
	case e.Kind == Unreachable && e.Proxy != "":
		return lang.Sprintf("the model server cannot be reached through the proxy %s", "无法通过代理 %s 连接模型服务器", e.Proxy)
	case e.Kind == TimedOut && e.Proxy != "":
		return lang.Sprintf("the model did not answer in time through the proxy %s", "模型未在时限内通过代理 %s 回答", e.Proxy)
	case e.Kind == ContextOverflow && e.ContextTokens > 0:
		return lang.Sprintf("the request exceeds the model's context size of %d tokens", "请求超过了模型的上下文长度（%d 个 token）", e.ContextTokens)
	}
	return map[ErrorKind]string{
		Unreachable:     lang.Sprintf("the model server cannot be reached", "无法连接模型服务器"),
		TimedOut:        lang.Sprintf("the model did not answer in time", "模型未在时限内回答"),
		Unauthorized:    lang.Sprintf("the model server refused the key", "模型服务器拒绝了密钥"),
		KeyUnavailable:  lang.Sprintf("the model's key is not available", "无法取得模型的密钥"),
		Forbidden:       lang.Sprintf("the model server denied access", "模型服务器拒绝访问"),
		NotFound:        lang.Sprintf("the model server has no such model or endpoint; check model.name and model.base_url", "模型服务器上没有该模型或接口，请检查 model.name 和 model.base_url"),
		RateLimited:     lang.Sprintf("the model server is limiting requests", "模型服务器正在限流"),
		QuotaExhausted:  lang.Sprintf("the model's quota or balance is used up", "模型的配额或余额已用完"),
		ServerError:     lang.Sprintf("the model server answered with an error", "模型服务器返回了错误"),
		ContextOverflow: lang.Sprintf("the request exceeds the model's context size", "请求超过了模型的上下文长度"),
		RejectedRequest: lang.Sprintf("the model server rejected the request", "模型服务器拒绝了该请求"),
		InvalidReply:    lang.Sprintf("the model server sent no usable reply", "模型服务器没有返回可用的回复"),
		TruncatedReply:  lang.Sprintf("the model's reply was cut off", "模型的回复被截断"),
		ReplyTooLarge:   lang.Sprintf("the model's reply is over the limit of 1 MiB", "模型的回复超过 1 MiB 的上限"),
		ToolRoundLimit:  lang.Sprintf("the model was still calling tools at the limit of 8 rounds", "模型调用工具已达 8 轮上限，仍未给出结论"),
	}[e.Kind]
}

func (e *Error) describeCause(lang locale.Language) string {
	return map[ErrorCause]string{
		CauseContentFilter:     lang.Sprintf("because of a content filter", "原因是内容过滤"),
		CauseSilentTruncation:  lang.Sprintf("so the server truncated the prompt and its reply was discarded", "服务器截断了提示词，其回复已被丢弃"),
		CauseUnclosedReasoning: lang.Sprintf("inside a reasoning block", "推理块没有结束"),
		CauseToolMarkup:        lang.Sprintf("only tool-call markup that cannot be executed", "只有无法执行的工具调用标记"),
		CauseInterrupted:       lang.Sprintf("with no finish reason", "且没有结束原因"),
	}[e.Cause]
}

// IsBillable reports whether the server probably did the work and charged for it.
func (e *Error) IsBillable() bool {
	return e.Kind == TimedOut || e.Kind == TruncatedReply || e.Kind == ReplyTooLarge
}

// IsRequestSpecific reports whether the size or content of this request may have caused the error,
// so that a smaller or different request can succeed at once.
func (e *Error) IsRequestSpecific() bool {
	switch e.Kind {
	case ContextOverflow, RejectedRequest, ReplyTooLarge:
		return true
	case TruncatedReply, InvalidReply:
		return e.Cause != CauseInterrupted && e.Cause != CauseNotACompletion
	default:
		return false
	}
}

// NeedsUserAction reports whether the error persists until the user changes a setting or an account.
func (e *Error) NeedsUserAction() bool {
	switch e.Kind {
	case Unauthorized, KeyUnavailable, Forbidden, NotFound, QuotaExhausted:
		return true
	default:
		return false
	}
}

// DescribeNetworkError returns the cause of a failed HTTP request. It omits the URL, which may
// contain a token, and the local port, which changes on every attempt.
func DescribeNetworkError(err error) string {
	if proxyErr, ok := errors.AsType[*proxy.Error](err); ok {
		return "proxy " + proxyErr.Route.URL + ": " + DescribeNetworkError(proxyErr.Err)
	}
	if dnsErr, ok := errors.AsType[*net.DNSError](err); ok {
		// The last segment of the message excludes the resolver's address.
		segments := strings.Split(dnsErr.Err, ": ")
		return "lookup " + dnsErr.Name + ": " + segments[len(segments)-1]
	}
	if operationErr, ok := errors.AsType[*net.OpError](err); ok {
		return operationErr.Err.Error()
	}
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return urlErr.Err.Error()
	}
	return err.Error()
}
