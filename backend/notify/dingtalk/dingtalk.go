// Package dingtalk sends notifications through a DingTalk custom robot.
package dingtalk

import (
	"context"
	"net/url"
	"strconv"
	"time"

	"systole/backend/notify"
)

const (
	maxTextBytes = 4000
	// banDuration is how long DingTalk blocks a robot that exceeds the rate limit.
	banDuration = 10 * time.Minute
)

// NewProvider returns the DingTalk provider.
func NewProvider() notify.Provider {
	return notify.Provider{
		Kind:    "dingtalk",
		Aliases: []string{"dingding"},
		Label:   "DingTalk",
		LabelZh: "钉钉",
		Help:    "In a group's settings, add a custom robot and copy its address. Copy its signing secret too, or give it the keyword Systole.",
		HelpZh:  "在群设置中添加自定义机器人，复制 Webhook 地址和加签密钥；也可改用关键词 Systole。",
		Fields: []notify.Field{
			notify.NewWebhookURLField("https://oapi.dingtalk.com/robot/send?access_token=…", notify.ValidateHTTPSURL),
			notify.NewSigningSecretField("SEC…"),
		},
		RateLimits:  []notify.RateLimit{{Count: 20, Window: time.Minute}},
		SendRequest: sendRequest,
	}
}

func sendRequest(ctx context.Context, request notify.Request) error {
	endpoint, err := buildSignedURL(request)
	if err != nil {
		return err
	}
	text := notify.TruncateToBytes(notify.DisableMarkup(request.FormatChatText()), maxTextBytes)
	payload := notify.Object{"msgtype": "text", "text": notify.Object{"content": text}, "at": notify.Object{"isAtAll": false}}
	response, err := request.PostJSON(ctx, endpoint, notify.EncodeJSON(payload), nil)
	if err != nil {
		return err
	}
	return response.CheckErrorCode("errcode", "errmsg", map[int64]notify.KnownError{
		130101: notify.NewRateLimitError(banDuration),
		410100: notify.NewRateLimitError(banDuration),
		310000: {Message: "the robot's security settings refuse it; check the signing secret, keyword and IP list", MessageZh: "未通过机器人的安全设置；请检查加签密钥、关键词和 IP 白名单"},
	})
}

// buildSignedURL returns the webhook URL, with a signature if the channel has a signing secret.
func buildSignedURL(request notify.Request) (string, error) {
	endpoint, err := url.Parse(request.Values[notify.WebhookURLKey])
	if err != nil {
		return "", err
	}
	if signingSecret := request.Values[notify.SigningSecretKey]; signingSecret != "" {
		timestamp := strconv.FormatInt(request.SentAt.UnixMilli(), 10)
		query := endpoint.Query()
		query.Set("timestamp", timestamp)
		query.Set("sign", notify.ComputeSignature(signingSecret, timestamp+"\n"+signingSecret))
		endpoint.RawQuery = query.Encode()
	}
	return endpoint.String(), nil
}
