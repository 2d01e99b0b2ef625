// Package wecom sends notifications through a WeCom group bot.
package wecom

import (
	"context"
	"time"

	"systole/backend/notify"
)

const maxTextBytes = 2048

// NewProvider returns the WeCom provider.
func NewProvider() notify.Provider {
	return notify.Provider{
		Kind:        "wecom",
		Aliases:     []string{"wework"},
		Label:       "WeCom",
		LabelZh:     "企业微信",
		Help:        "In a group's settings, add a group bot (message push) and copy its address.",
		HelpZh:      "在群设置中添加群机器人（消息推送），复制 Webhook 地址。",
		Fields:      []notify.Field{notify.NewWebhookURLField("https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=…", notify.ValidateHTTPSURL)},
		RateLimits:  []notify.RateLimit{{Count: 20, Window: time.Minute}},
		SendRequest: sendRequest,
	}
}

func sendRequest(ctx context.Context, request notify.Request) error {
	text := notify.TruncateToBytes(notify.DisableMarkup(request.FormatChatText()), maxTextBytes)
	payload := notify.Object{"msgtype": "text", "text": notify.Object{"content": text}}
	response, err := request.PostJSON(ctx, request.Values[notify.WebhookURLKey], notify.EncodeJSON(payload), nil)
	if err != nil {
		return err
	}
	return response.CheckErrorCode("errcode", "errmsg", map[int64]notify.KnownError{
		45009: notify.NewRateLimitError(time.Minute),
		93000: {Message: "the address is wrong, or the bot has been removed", MessageZh: "地址有误，或机器人已被移除"},
	})
}
