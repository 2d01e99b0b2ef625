// Package feishu sends notifications through a Feishu or Lark custom bot.
package feishu

import (
	"context"
	"strconv"
	"time"

	"systole/backend/notify"
)

// maxTextBytes keeps the request under Feishu's 20 KB even if JSON escaping doubles the text.
const maxTextBytes = 9500

// NewProvider returns the Feishu provider.
func NewProvider() notify.Provider {
	return notify.Provider{
		Kind:    "feishu",
		Aliases: []string{"lark"},
		Label:   "Feishu / Lark",
		LabelZh: "飞书",
		Help:    "In a group's settings, add a custom bot and copy its address, and its secret if signing is on.",
		HelpZh:  "在群设置中添加自定义机器人，复制 Webhook 地址；若开启了签名校验，再复制密钥。",
		Fields: []notify.Field{
			notify.NewWebhookURLField("https://open.feishu.cn/open-apis/bot/v2/hook/…", notify.ValidateHTTPSURL),
			notify.NewSigningSecretField(""),
		},
		RateLimits:  []notify.RateLimit{{Count: 5, Window: time.Second}, {Count: 100, Window: time.Minute}},
		SendRequest: sendRequest,
	}
}

func sendRequest(ctx context.Context, request notify.Request) error {
	text := notify.TruncateToBytes(notify.DisableMarkup(request.FormatChatText()), maxTextBytes)
	payload := notify.Object{"msg_type": "text", "content": notify.Object{"text": text}}
	if signingSecret := request.Values[notify.SigningSecretKey]; signingSecret != "" {
		timestamp := strconv.FormatInt(request.SentAt.Unix(), 10)
		payload["timestamp"] = timestamp
		// Feishu signs an empty message, with the timestamp and the secret as the key.
		payload["sign"] = notify.ComputeSignature(timestamp+"\n"+signingSecret, "")
	}
	response, err := request.PostJSON(ctx, request.Values[notify.WebhookURLKey], notify.EncodeJSON(payload), nil)
	if err != nil {
		return err
	}
	return response.CheckErrorCode("code", "msg", map[int64]notify.KnownError{
		11232: notify.NewRateLimitError(time.Minute),
		19021: {Message: "the signing secret is wrong, or this machine's clock is an hour off", MessageZh: "签名密钥有误，或本机时钟偏差超过一小时"},
		19022: {Message: "the bot does not allow this machine's IP address", MessageZh: "本机 IP 不在机器人的白名单中"},
		19024: {Message: "the bot requires a keyword; add Systole to its keywords", MessageZh: "机器人设置了关键词；请把 Systole 加入关键词"},
	})
}
