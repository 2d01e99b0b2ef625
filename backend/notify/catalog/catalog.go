// Package catalog lists the notification providers and dispatches to them by channel kind.
package catalog

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"systole/backend/api/channelapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/notify"
	"systole/backend/notify/dingtalk"
	"systole/backend/notify/email"
	"systole/backend/notify/feishu"
	"systole/backend/notify/ntfy"
	"systole/backend/notify/signedwebhook"
	"systole/backend/notify/slack"
	"systole/backend/notify/telegram"
	"systole/backend/notify/wecom"
)

// listProviders returns every provider in display order. To add a channel, add its line here.
func listProviders() []notify.Provider {
	return []notify.Provider{
		feishu.NewProvider(),
		wecom.NewProvider(),
		dingtalk.NewProvider(),
		telegram.NewProvider(),
		slack.NewProvider(),
		ntfy.NewProvider(),
		email.NewProvider(),
		signedwebhook.NewProvider(),
	}
}

// findProvider returns the provider whose kind, label or alias is name.
func findProvider(name string) (notify.Provider, *apperror.Error) {
	var kinds []string
	for _, provider := range listProviders() {
		if provider.Describe().MatchesName(name) {
			return provider, nil
		}
		kinds = append(kinds, provider.Kind)
	}
	// name is not quoted: it may be a secret that was passed as the wrong argument.
	return notify.Provider{}, apperror.CodeInvalid.Errorf("must be one of %s", "必须是 %s 之一", strings.Join(kinds, ", "))
}

// ListKinds describes every provider and its fields.
func ListKinds() []channelapi.ChannelKind {
	var kinds []channelapi.ChannelKind
	for _, provider := range listProviders() {
		kinds = append(kinds, provider.Describe())
	}
	return kinds
}

// ResolveChannelName returns request.Name in lower case or, if it is blank, the canonical kind.
func ResolveChannelName(request channelapi.ChannelRequest) (string, error) {
	name := strings.TrimSpace(request.Name)
	if name == "" {
		provider, err := findProvider(request.Kind)
		if err != nil {
			return "", notify.NewValidationError(notify.NewFieldError("kind", err))
		}
		return provider.Kind, nil
	}
	if heartbeat.ValidateName(name) != nil {
		err := apperror.CodeInvalid.Errorf("must be up to 64 letters, digits, '-', '_' or '.'", "必须是至多 64 个字母、数字、“-”、“_”或“.”")
		return "", notify.NewValidationError(notify.NewFieldError("name", err))
	}
	return strings.ToLower(name), nil
}

// ApplyRequest calls [notify.Provider.ApplyRequest] for request.Kind, or else for current.Kind.
func ApplyRequest(current notify.Channel, secrets notify.Values, request channelapi.ChannelRequest) (notify.Channel, notify.Values, error) {
	provider, err := findProvider(cmp.Or(request.Kind, current.Kind))
	if err != nil {
		return current, nil, notify.NewValidationError(notify.NewFieldError("kind", err))
	}
	return provider.ApplyRequest(current, secrets, request)
}

// DescribeTarget calls [notify.Provider.DescribeTarget]. It returns "" for an unknown kind.
func DescribeTarget(channel notify.Channel) string {
	provider, _ := findProvider(channel.Kind)
	return provider.DescribeTarget(channel)
}

// FindNextAllowedTime returns the earliest time, not before now, at which state and the rate limits
// of channel's provider allow a message. An unknown kind has no rate limits.
func FindNextAllowedTime(channel notify.Channel, state notify.ChannelState, now instant.Time) instant.Time {
	provider, _ := findProvider(channel.Kind)
	return state.FindNextAllowedTime(provider.RateLimits, now)
}

// Send calls [notify.Provider.Send] for channel.Kind. Its error is a *notify.Failure.
func Send(ctx context.Context, transport http.RoundTripper, channel notify.Channel, secrets notify.Values, message notify.Message) error {
	provider, err := findProvider(channel.Kind)
	if err != nil {
		return &notify.Failure{Cause: err}
	}
	return provider.Send(ctx, transport, channel, secrets, message)
}
