package systemcheck

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"systole/backend/api/heartbeat"
	"systole/backend/base/locale"
	"systole/backend/base/redact"
	"systole/backend/base/textutil"
	"systole/backend/evidence"
)

const (
	gatewayScope = "gateway"
	// maxRedactedRunes limits how much of a response body is scanned for secrets. It far exceeds maxExcerptRunes, so
	// that a secret that crosses the end of the excerpt is still recognized.
	maxRedactedRunes = 4000
	maxExcerptRunes  = 160
)

// healthyStatuses lists the accepted values of a health response's "status" field.
var healthyStatuses = []string{"ok", "healthy", "up", "pass", "live"}

// NewGatewayCheck returns the check of gateway.url. It requires a JSON health response, because older gateways
// respond to every path with an HTML page and status 200.
func NewGatewayCheck(config heartbeat.Config, transport http.RoundTripper) Check {
	return Check{Name: "gateway", Run: func(ctx context.Context) (heartbeat.Report, error) {
		if config.Gateway.URL == "" {
			return heartbeat.NewNotConfiguredReport(config.Language, gatewayScope), nil
		}
		address, err := url.Parse(config.Gateway.URL)
		if err != nil {
			return heartbeat.Report{}, err
		}
		if strings.Trim(address.Path, "/") == "" {
			address.Path = "/healthz"
		}
		response := evidence.FetchURL(ctx, transport, address.String())
		report := newGatewayReport(response, config.Language)
		return heartbeat.RecordReachability(report, heartbeat.GetRemoteHost(config.Gateway.URL), HasServerResponded(response)), nil
	}}
}

func newGatewayReport(response evidence.Snapshot, lang locale.Language) heartbeat.Report {
	detail := describeResponse(response, lang)
	hasSuccessStatus := response.Code/100 == 2
	if response.Err == nil && hasSuccessStatus && isHealthyBody(response.Text) {
		return heartbeat.NewOKReport(detail, gatewayScope)
	}
	if hasSuccessStatus && !gjson.Valid(response.Text) {
		detail = lang.Sprintf("not a health reply: %s", "不是健康检查的回复：%s", detail)
	}
	return heartbeat.NewProblemReport(heartbeat.CheckProblem, heartbeat.SourceGateway, gatewayScope, heartbeat.UrgencyHigh,
		lang.Sprintf("The gateway is not healthy", "网关状态异常"), detail)
}

// isHealthyBody reports whether body is JSON whose "ok" field is true or, without that field, whose "status" field
// is one of healthyStatuses.
func isHealthyBody(body string) bool {
	if !gjson.Valid(body) {
		return false
	}
	if okField := gjson.Get(body, "ok"); okField.Exists() {
		return okField.Type == gjson.True
	}
	return slices.Contains(healthyStatuses, strings.ToLower(gjson.Get(body, "status").String()))
}

// HasServerResponded reports whether the request for response reached its server, whatever the HTTP status.
func HasServerResponded(response evidence.Snapshot) bool {
	_, isUnreachable := errors.AsType[evidence.UnreachableError](response.Err)
	return !isUnreachable
}

// describeResponse returns the status or error of response and a redacted excerpt of its body, on one line.
func describeResponse(response evidence.Snapshot, lang locale.Language) string {
	summary := response.Status
	if response.Err != nil {
		summary = lang.FormatError(response.Err)
	}
	body := redact.MaskSecrets(textutil.Truncate(response.Text, maxRedactedRunes))
	excerpt := textutil.Truncate(strings.Join(strings.Fields(body), " "), maxExcerptRunes)
	return strings.TrimSuffix(summary+": "+excerpt, ": ")
}
