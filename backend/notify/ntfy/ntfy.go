// Package ntfy publishes notifications to an ntfy topic.
package ntfy

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/notify"
)

const (
	topicKey      = "topic"
	tokenKey      = "token"
	maxTopicBytes = 64
	// ntfy turns a message over 4096 bytes into an attachment, and rejects a JSON body over 8192.
	maxTitleBytes   = 500
	maxMessageBytes = 3500
)

// NewProvider returns the ntfy provider.
func NewProvider() notify.Provider {
	return notify.Provider{
		Kind:    "ntfy",
		Label:   "ntfy",
		LabelZh: "ntfy",
		Help:    "Subscribe to a topic in the ntfy app. Anyone who knows an open topic can read it, so choose one that is hard to guess.",
		HelpZh:  "在 ntfy 应用中订阅一个主题。知道公开主题名的人都能读到消息，请选用难以猜到的名称。",
		Fields: []notify.Field{
			{Key: topicKey, Label: "Topic", LabelZh: "主题", Secret: true, Required: true, Validate: validateTopic},
			{Key: tokenKey, Label: "Access token", LabelZh: "访问令牌", Secret: true, Example: "tk_…", Validate: notify.ValidateASCIIToken},
			notify.NewServerField("https://ntfy.sh"),
		},
		// The server's token bucket refills by one request every five seconds.
		RateLimits:  []notify.RateLimit{{Count: 12, Window: time.Minute}},
		SendRequest: sendRequest,
	}
}

func validateTopic(value string) *apperror.Error {
	if len(value) > maxTopicBytes || !notify.IsIdentifier(value, "-_") {
		return apperror.CodeInvalid.Errorf("must be the topic's name alone: up to 64 letters, digits, '-' or '_'", "只能填主题名：至多 64 个字母、数字、“-”或“_”")
	}
	return nil
}

func sendRequest(ctx context.Context, request notify.Request) error {
	header := http.Header{}
	if token := request.Values[tokenKey]; token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	payload := notify.Object{
		"topic":    request.Values[topicKey],
		"title":    notify.TruncateToBytes(request.FormatSubject(), maxTitleBytes),
		"message":  notify.TruncateToBytes(cmp.Or(request.Body, request.Title), maxMessageBytes),
		"priority": getPriority(request.Urgency),
	}
	response, err := request.PostJSON(ctx, request.Values[notify.ServerKey], notify.EncodeJSON(payload), header)
	if err != nil {
		return err
	}
	if response.HasSuccessStatus() && response.GetField("id").Exists() {
		return nil
	}
	return response.BuildFailure(response.GetField("error").String())
}

// getPriority maps low (or unset), medium and high to ntfy's priorities 2, 3 and 4.
func getPriority(urgency heartbeat.Urgency) int { return 1 + max(urgency.GetRank(), 1) }
