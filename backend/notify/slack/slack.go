// Package slack sends notifications through a Slack incoming webhook.
package slack

import (
	"context"
	"strings"
	"time"

	"systole/backend/notify"
)

// NewProvider returns the Slack provider.
func NewProvider() notify.Provider {
	return notify.Provider{
		Kind:        "slack",
		Label:       "Slack",
		LabelZh:     "Slack",
		Help:        "Turn on Incoming Webhooks for a Slack app, add one to a channel, and copy its address.",
		HelpZh:      "为 Slack 应用开启 Incoming Webhooks，添加到某个频道后复制其地址。",
		Fields:      []notify.Field{notify.NewWebhookURLField("https://hooks.slack.com/services/…", notify.ValidateHTTPSURL)},
		RateLimits:  []notify.RateLimit{{Count: 1, Window: time.Second}},
		SendRequest: sendRequest,
	}
}

func sendRequest(ctx context.Context, request notify.Request) error {
	// Slack decodes exactly these three entities.
	text := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(request.FormatChatText())
	// Unfurling would make Slack fetch any URL in the text.
	payload := notify.Object{"text": text, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false}
	response, err := request.PostJSON(ctx, request.Values[notify.WebhookURLKey], notify.EncodeJSON(payload), nil)
	if err != nil {
		return err
	}
	if response.HasSuccessStatus() && response.Body == "ok" {
		return nil
	}
	return response.BuildFailure("")
}
