// Package telegram sends notifications through the Telegram Bot API.
package telegram

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"systole/backend/base/apperror"
	"systole/backend/notify"
)

const (
	tokenKey          = "token"
	chatIDKey         = "chat_id"
	maxTextUTF16Units = 4096
)

// NewProvider returns the Telegram provider.
func NewProvider() notify.Provider {
	return notify.Provider{
		Kind:    "telegram",
		Label:   "Telegram",
		LabelZh: "Telegram",
		Help:    "Make a bot with @BotFather and send it a message. The chat is your user ID, a group's ID or a channel's @name.",
		HelpZh:  "通过 @BotFather 创建机器人并给它发一条消息。会话可填你的用户 ID、群组 ID 或频道的 @名称。",
		Fields: []notify.Field{
			{Key: tokenKey, Label: "Bot token", LabelZh: "机器人令牌", Secret: true, Required: true, Example: "123456:ABC…", Validate: validateBotToken},
			{Key: chatIDKey, Label: "Chat", LabelZh: "会话", Required: true, Example: "123456789", Validate: validateChatID},
			notify.NewServerField("https://api.telegram.org"),
		},
		RecipientKey: chatIDKey,
		RateLimits:   []notify.RateLimit{{Count: 1, Window: time.Second}, {Count: 20, Window: time.Minute}},
		SendRequest:  sendRequest,
	}
}

func validateBotToken(value string) *apperror.Error {
	botID, key, _ := strings.Cut(value, ":")
	if _, err := strconv.ParseUint(botID, 10, 64); err != nil || !notify.IsIdentifier(key, "-_") {
		return apperror.CodeInvalid.Errorf("must be as @BotFather gave it: a number, a colon and a key", "必须与 @BotFather 给出的一致：数字、冒号加密钥")
	}
	return nil
}

func validateChatID(value string) *apperror.Error {
	if _, err := strconv.ParseInt(value, 10, 64); err == nil {
		return nil
	}
	if name, isPublicName := strings.CutPrefix(value, "@"); isPublicName && notify.IsIdentifier(name, "_") {
		return nil
	}
	return apperror.CodeInvalid.Errorf("must be a chat's number or a channel's @name", "必须是会话的数字 ID 或频道的 @名称")
}

func sendRequest(ctx context.Context, request notify.Request) error {
	// Without parse_mode, Telegram parses no markup. A link preview would make it fetch any URL in the text.
	payload := notify.Object{
		"chat_id":              request.Values[chatIDKey],
		"text":                 notify.TruncateToSize(request.FormatChatText(), maxTextUTF16Units, utf16.RuneLen),
		"link_preview_options": notify.Object{"is_disabled": true},
	}
	endpoint := strings.TrimRight(request.Values[notify.ServerKey], "/") + "/bot" + request.Values[tokenKey] + "/sendMessage"
	response, err := request.PostJSON(ctx, endpoint, notify.EncodeJSON(payload), nil)
	if err != nil {
		return err
	}
	if response.HasSuccessStatus() && response.GetField("ok").Bool() {
		return nil
	}
	return parseFailure(response, request.SentAt)
}

// parseFailure prefers the status and delay in the response body to those in the HTTP header.
func parseFailure(response notify.Response, now time.Time) *notify.Failure {
	if newChatID := response.GetField("parameters.migrate_to_chat_id"); newChatID.Exists() {
		return notify.NewRejection("the group has become a supergroup; set chat_id to %d", "该群组已升级为超级群组；请将 chat_id 设为 %d", newChatID.Int())
	}
	if code := response.GetField("error_code").Int(); code >= http.StatusBadRequest {
		response.StatusCode = int(code)
	}
	retryAfter := notify.ParseRetryAfter(response.GetField("parameters.retry_after").String(), now)
	response.RetryAfter = max(response.RetryAfter, retryAfter)
	return response.BuildFailure(response.GetField("description").String())
}
