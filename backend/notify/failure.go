package notify

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"time"

	"systole/backend/base/apperror"
	"systole/backend/base/redact"
	"systole/backend/base/textutil"
)

const (
	maxRetryAfter           = 24 * time.Hour
	maxFailureMessageLength = 300
	// minSecretSegmentBytes is the shortest path or query segment of a secret that is masked in errors.
	minSecretSegmentBytes = 8
	// minMaskedBytes keeps very short secrets from masking parts of unrelated words.
	minMaskedBytes = 3
)

// Failure is the error of a failed attempt to send.
type Failure struct {
	Cause *apperror.Error
	// ServerResponded means that the server was reached, so a different message may succeed.
	ServerResponded bool
	// RetryAfter is the delay that the server asked for before the next attempt.
	RetryAfter time.Duration
}

func (f *Failure) Error() string { return f.Cause.Error() }
func (f *Failure) Unwrap() error { return f.Cause }

// NewRejection returns the Failure for a message that the server received and rejected.
func NewRejection(format, formatZh string, args ...any) *Failure {
	return &Failure{Cause: apperror.CodeFailed.Errorf(format, formatZh, args...), ServerResponded: true}
}

// newRedactedFailure converts err to a Failure and masks secrets in its messages, because servers
// and libraries quote the request in their errors.
func newRedactedFailure(ctx context.Context, err error, secrets Values) *Failure {
	failure := convertToFailure(ctx, err)
	fragments := listSecretFragments(secrets)
	sanitizeText := func(text string) string {
		masked := redact.MaskSecrets(maskValues(text, fragments))
		return textutil.Truncate(collapseWhitespace(removeControlChars(masked)), maxFailureMessageLength)
	}
	failure.Cause.Message = sanitizeText(failure.Cause.Message)
	failure.Cause.MessageZh = sanitizeText(failure.Cause.MessageZh)
	failure.RetryAfter = min(failure.RetryAfter, maxRetryAfter)
	return failure
}

func convertToFailure(ctx context.Context, err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return &Failure{Cause: apperror.CodeFailed.Errorf("no response within %.0f s", "%.0f 秒内没有响应", SendTimeout.Seconds())}
	}
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err // The outer message quotes the URL.
	}
	return &Failure{Cause: apperror.CodeFailed.Errorf("cannot reach the service: %v", "无法连接该服务：%v", err)}
}

// listSecretFragments returns each secret and the substrings of it that an error might quote.
func listSecretFragments(secrets Values) []string {
	var fragments []string
	for _, value := range secrets {
		fragments = append(fragments, value, url.QueryEscape(value))
		if parsed, err := url.Parse(value); err == nil && parsed.Host != "" {
			fragments = append(fragments, parsed.Host, parsed.Hostname(), parsed.RequestURI())
		}
		for _, segment := range splitAtAny(value, "/?&=:@") {
			if len(segment) >= minSecretSegmentBytes && segment != "access_token" {
				fragments = append(fragments, segment)
			}
		}
	}
	return slices.DeleteFunc(fragments, func(fragment string) bool { return len(fragment) < minMaskedBytes })
}
