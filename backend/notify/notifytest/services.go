package notifytest

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"regexp"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// computeHMAC is independent of notify.ComputeSignature, so that the tests check that function.
func computeHMAC(key, text string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(text))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func matchesPattern(pattern, text string) bool { return regexp.MustCompile(pattern).MatchString(text) }

func handleFeishu(r serviceRequest) {
	text := r.getField("content.text")
	timestamp := r.getField("timestamp")
	switch {
	case !strings.HasSuffix(r.URL.Path, "/"+Key):
		r.writeResponse(200, `{"code":19001,"msg":"param invalid: incoming webhook access token invalid"}`)
	case len(r.body) > 20_000 || r.getField("msg_type") != "text" || text == "":
		r.writeResponse(400, `{"code":9499,"msg":"Bad Request"}`)
	case r.getField("sign") != computeHMAC(timestamp+"\n"+Secret, "") || r.isTimestampStale(timestamp, time.Second, time.Hour):
		r.writeResponse(200, `{"code":19021,"msg":"sign match fail or timestamp is not within one hour from current time"}`)
	case r.exceedsRateLimit(5, time.Second) || r.exceedsRateLimit(100, time.Minute):
		r.writeResponse(200, `{"code":11232,"msg":"frequency limited"}`)
	default:
		r.acceptMessage(Message{Text: text, HasActiveContent: matchesPattern(`<(at|[bius])\b|\]\(`, text)}, `{"code":0,"data":{},"msg":"success"}`)
	}
}

func handleWeCom(r serviceRequest) {
	text := r.getField("text.content")
	isValidText := text != "" && len(text) <= 2048 && utf8.ValidString(r.body)
	switch {
	case r.URL.Query().Get("key") != Key:
		r.writeResponse(200, `{"errcode":93000,"errmsg":"invalid webhook url"}`)
	case !isValidText || r.getField("msgtype") != "text":
		r.writeResponse(200, `{"errcode":40058,"errmsg":"text.content exceed max length 2048"}`)
	case r.exceedsRateLimit(20, time.Minute):
		r.writeResponse(200, `{"errcode":45009,"errmsg":"api freq out of limit"}`)
	default:
		r.acceptMessage(Message{Text: text, HasActiveContent: matchesPattern(`<@|<a\b|\B@all`, text) || r.getField("text.mentioned_list") != ""}, `{"errcode":0,"errmsg":"ok"}`)
	}
}

func handleDingTalk(r serviceRequest) {
	query := r.URL.Query()
	text := r.getField("text.content")
	timestamp := query.Get("timestamp")
	switch {
	case query.Get("access_token") != Key:
		r.writeResponse(200, `{"errcode":300005,"errmsg":"token is not exist"}`)
	case query.Get("sign") != computeHMAC(Secret, timestamp+"\n"+Secret) || r.isTimestampStale(timestamp, time.Millisecond, time.Hour):
		r.writeResponse(200, `{"errcode":310000,"errmsg":"sign not match"}`)
	case len(r.body) > 20_000 || text == "" || r.getField("msgtype") != "text":
		r.writeResponse(200, `{"errcode":40035,"errmsg":"bad message"}`)
	case r.exceedsRateLimit(20, time.Minute):
		r.server.dingTalkBannedUntil = r.now.Add(10 * time.Minute)
		fallthrough
	case r.now.Before(r.server.dingTalkBannedUntil):
		r.writeResponse(200, `{"errcode":130101,"errmsg":"send too fast, exceed 20 times per minute"}`)
	default:
		r.acceptMessage(Message{Text: text, HasActiveContent: r.hasFieldType("at.isAtAll", gjson.True)}, `{"errcode":0,"errmsg":"ok"}`)
	}
}

func handleTelegram(r serviceRequest) {
	text := r.getField("text")
	switch {
	case r.URL.Path != "/bot42:"+Key+"/sendMessage":
		r.writeResponse(401, `{"ok":false,"error_code":401,"description":"Unauthorized"}`)
	case r.getField("chat_id") != "123":
		r.writeResponse(400, `{"ok":false,"error_code":400,"description":"Bad Request: chat not found"}`)
	case text == "" || len(utf16.Encode([]rune(text))) > 4096:
		r.writeResponse(400, `{"ok":false,"error_code":400,"description":"Bad Request: message is too long"}`)
	case r.exceedsRateLimit(1, time.Second) || r.exceedsRateLimit(20, time.Minute):
		r.writeResponse(429, `{"ok":false,"error_code":429,"description":"Too Many Requests: retry after 34","parameters":{"retry_after":34}}`)
	default:
		hasActiveContent := r.getField("parse_mode") != "" || matchesPattern(`\B@\w`, text) || !r.hasFieldType("link_preview_options.is_disabled", gjson.True)
		r.acceptMessage(Message{Text: text, HasActiveContent: hasActiveContent}, `{"ok":true,"result":{"message_id":1}}`)
	}
}

func handleSlack(r serviceRequest) {
	text := r.getField("text")
	switch {
	case !strings.HasSuffix(r.URL.Path, "/"+Key):
		r.writeResponse(403, "invalid_token")
	case text == "" || utf8.RuneCountInString(text) > 40_000:
		r.writeResponse(400, "no_text")
	case r.exceedsRateLimit(1, time.Second):
		r.writer.Header().Set("Retry-After", "30")
		r.writeResponse(429, "rate_limited")
	default:
		hasActiveContent := matchesPattern(`<|\B@(here|channel|everyone)`, text) || !r.hasFieldType("mrkdwn", gjson.False) || !r.hasFieldType("unfurl_media", gjson.False)
		r.acceptMessage(Message{Text: strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">").Replace(text), HasActiveContent: hasActiveContent}, "ok")
	}
}

func handleNtfy(r serviceRequest) {
	text := r.getField("message")
	switch {
	case r.Header.Get("Authorization") != "Bearer "+Secret || r.getField("topic") != Key:
		r.writeResponse(403, `{"code":40301,"http":403,"error":"forbidden"}`)
	case len(text) > 4096 || len(r.body) > 8192 || len(r.getField("title")) > 1024:
		r.writeResponse(413, `{"code":41303,"http":413,"error":"JSON body too large"}`)
	case r.exceedsRateLimit(60, time.Minute):
		r.writeResponse(429, `{"code":42901,"http":429,"error":"limit reached: too many requests"}`)
	default:
		r.acceptMessage(Message{Text: r.getField("title") + "\n" + text, HasActiveContent: r.hasFieldType("markdown", gjson.True)}, `{"id":"sPs71M8A2T","event":"message"}`)
	}
}

func handleWebhook(r serviceRequest) {
	header := r.Header
	id, timestamp := header.Get("webhook-id"), header.Get("webhook-timestamp")
	key, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(WebhookSecret, "whsec_"))
	switch {
	case !strings.HasSuffix(r.URL.Path, "/"+Key):
		r.writeResponse(http.StatusNotFound, "Cannot POST "+r.URL.Path)
	case id == "" || header.Get("webhook-signature") != "v1,"+computeHMAC(string(key), id+"."+timestamp+"."+r.body) || r.isTimestampStale(timestamp, time.Second, 5*time.Minute):
		r.writeResponse(http.StatusUnauthorized, "bad signature")
	default:
		r.acceptMessage(Message{Text: r.getField("data.title") + "\n" + r.getField("data.body"), ID: id}, "")
	}
}
