// Package signedwebhook posts notifications to the user's own server, signed as the Standard
// Webhooks specification defines.
package signedwebhook

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"systole/backend/base/apperror"
	"systole/backend/notify"
)

// base64SecretPrefix marks a Base64-encoded secret. Any other secret is used as raw bytes.
const base64SecretPrefix = "whsec_"

// NewProvider returns the provider of kind "webhook".
func NewProvider() notify.Provider {
	secretField := notify.NewSigningSecretField("whsec_…")
	secretField.Required = true
	secretField.Validate = validateSecret
	return notify.Provider{
		Kind:        "webhook",
		Label:       "Signed webhook",
		LabelZh:     "签名 Webhook",
		Help:        "Posts JSON to your own server, signed as Standard Webhooks specifies with a secret that you choose.",
		HelpZh:      "向你自己的服务器发送 JSON，并用你设定的密钥按 Standard Webhooks 规范签名。",
		Fields:      []notify.Field{notify.NewWebhookURLField("https://example.com/hooks/systole", notify.ValidateHTTPURL), secretField},
		SendRequest: sendRequest,
	}
}

func validateSecret(value string) *apperror.Error {
	if _, err := newSigner(value); err != nil {
		return apperror.CodeInvalid.Errorf("must be Base64 after whsec_", "whsec_ 之后必须是 Base64")
	}
	return nil
}

func newSigner(signingSecret string) (*webhooks.Webhook, error) {
	if strings.HasPrefix(signingSecret, base64SecretPrefix) {
		return webhooks.NewWebhook(signingSecret)
	}
	return webhooks.NewWebhookRaw([]byte(signingSecret))
}

func sendRequest(ctx context.Context, request notify.Request) error {
	body := notify.EncodeJSON(notify.Object{"type": "systole.notice", "timestamp": request.SentAt.UTC().Format(time.RFC3339), "data": request.Notification})
	header, err := buildSignatureHeader(request, body)
	if err != nil {
		return err
	}
	response, err := request.PostJSON(ctx, request.Values[notify.WebhookURLKey], body, header)
	if response.HasSuccessStatus() {
		return nil // A 2xx status confirms delivery, even if reading the response body failed.
	}
	if err != nil {
		return err
	}
	return response.BuildFailure("")
}

func buildSignatureHeader(request notify.Request, body []byte) (http.Header, error) {
	signer, err := newSigner(request.Values[notify.SigningSecretKey])
	if err != nil {
		return nil, err
	}
	signature, err := signer.Sign(request.ID, request.SentAt, body)
	if err != nil {
		return nil, err
	}
	header := http.Header{}
	header.Set(webhooks.HeaderWebhookID, request.ID)
	header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(request.SentAt.Unix(), 10))
	header.Set(webhooks.HeaderWebhookSignature, signature)
	return header, nil
}
