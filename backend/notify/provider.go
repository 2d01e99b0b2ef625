// Package notify holds what all remote notification channels share: the Provider type, channel
// validation, secret redaction, rate limits and HTTP helpers. It keeps no state.
//
// Each subpackage implements one Provider, and package catalog lists them.
package notify

import (
	"context"
	"net/http"
	"time"

	"systole/backend/api/channelapi"
	"systole/backend/api/heartbeat"
)

// SendTimeout limits one attempt to send one message.
const SendTimeout = 20 * time.Second

// Values holds a channel's field values by Field.Key.
type Values = map[string]string

// Provider is one kind of channel, such as Telegram or email.
type Provider struct {
	// Kind is the identifier stored in Channel.Kind.
	Kind string
	// Aliases are the names that other tools use for this kind.
	Aliases        []string
	Label, LabelZh string
	// Help tells the user how to obtain the field values.
	Help, HelpZh string
	Fields       []Field
	// RecipientKey is the key of the non-secret field that names the recipient, if there is one.
	RecipientKey string
	RateLimits   []RateLimit
	// SendRequest makes one attempt to send. It returns a *Failure if the server rejects the
	// message; Send reports any other error as a connection failure.
	SendRequest func(ctx context.Context, request Request) error
}

// Message is an outgoing notification.
type Message struct {
	heartbeat.Notification
	// ID is the same in every retry of a message, so that a receiver can deduplicate.
	ID     string
	SentAt time.Time
}

// Request is the input of Provider.SendRequest.
type Request struct {
	// Message is already redacted and truncated.
	Message
	// Values includes the channel's secrets and the default of each unset field.
	Values    Values
	transport http.RoundTripper
}

// Describe returns the provider's API description, from which clients build the settings form.
func (p Provider) Describe() channelapi.ChannelKind {
	description := channelapi.ChannelKind{Kind: p.Kind, Label: p.Label, LabelZh: p.LabelZh, Help: p.Help, HelpZh: p.HelpZh, Aliases: p.Aliases}
	for _, field := range p.Fields {
		description.Fields = append(description.Fields, field.ChannelField)
	}
	return description
}

// Send makes one attempt to send message to channel. Its error is a *Failure that contains no
// value from secrets.
func (p Provider) Send(ctx context.Context, transport http.RoundTripper, channel Channel, secrets Values, message Message) error {
	ctx, cancel := context.WithTimeout(ctx, SendTimeout)
	defer cancel()
	message.Title, message.Body = sanitizeMessage(message.Title, message.Body, secrets)
	request := Request{Message: message, Values: p.mergeWithDefaults(channel.Values, secrets), transport: transport}
	if err := p.SendRequest(ctx, request); err != nil {
		return newRedactedFailure(ctx, err, secrets)
	}
	return nil
}
