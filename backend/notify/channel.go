package notify

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"systole/backend/api/channelapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
)

// Channel is a configured channel without its secret values. Its JSON is a stored format.
type Channel struct {
	Kind       string            `json:"kind"`
	MinUrgency heartbeat.Urgency `json:"min_urgency"`
	Values     Values            `json:"values"`
	// Secrets lists the keys of the secret fields that are set.
	Secrets []string `json:"secrets"`
}

// HasSameSettings reports whether c and other are equal apart from their secrets.
func (c Channel) HasSameSettings(other Channel) bool {
	return c.Kind == other.Kind && c.MinUrgency == other.MinUrgency && maps.Equal(c.Values, other.Values)
}

// AcceptsUrgency reports whether urgency reaches c.MinUrgency. An unset urgency counts as low.
func (c Channel) AcceptsUrgency(urgency heartbeat.Urgency) bool {
	return max(urgency.GetRank(), heartbeat.UrgencyLow.GetRank()) >= c.MinUrgency.GetRank()
}

// ApplyRequest returns current and its secrets with the changes in request. current is zero for a
// new channel. The error names every invalid field and quotes no value, since any may be a secret.
func (p Provider) ApplyRequest(current Channel, secrets Values, request channelapi.ChannelRequest) (Channel, Values, error) {
	if current.Kind != p.Kind {
		current = Channel{MinUrgency: current.MinUrgency}
		secrets = nil
	}
	values := Values{}
	maps.Copy(values, current.Values)
	maps.Copy(values, secrets)
	for key, value := range request.Values {
		values[key] = strings.TrimSpace(value)
	}
	requestedUrgency := heartbeat.Urgency(strings.ToLower(string(request.MinUrgency)))
	minUrgency := cmp.Or(requestedUrgency, current.MinUrgency, heartbeat.UrgencyLow)

	fieldErrors := slices.Concat(p.validateValues(values), p.validateServerChange(current, values, request.Values))
	if minUrgency.GetRank() == 0 {
		fieldErrors = append(fieldErrors, NewFieldError("min_urgency", apperror.CodeInvalid.Errorf("must be low, medium or high", "必须是 low、medium 或 high")))
	}
	if fieldErrors != nil {
		return current, nil, NewValidationError(fieldErrors...)
	}
	updated, updatedSecrets := p.separateSecrets(values)
	updated.MinUrgency = minUrgency
	return updated, updatedSecrets, nil
}

// separateSecrets divides the non-empty values between a channel and its secrets.
func (p Provider) separateSecrets(values Values) (Channel, Values) {
	channel := Channel{Kind: p.Kind, Values: Values{}}
	secrets := Values{}
	for _, field := range p.Fields {
		value := values[field.Key]
		if value == "" {
			continue
		}
		if field.Secret {
			secrets[field.Key] = value
			channel.Secrets = append(channel.Secrets, field.Key)
		} else {
			channel.Values[field.Key] = value
		}
	}
	return channel, secrets
}

// validateServerChange requires every stored secret to be in requested if the server changes.
// Otherwise an edit of the server field alone would send the stored secrets to another host.
func (p Provider) validateServerChange(current Channel, merged, requested Values) []apperror.FieldError {
	if p.mergeWithDefaults(current.Values)[ServerKey] == p.mergeWithDefaults(merged)[ServerKey] {
		return nil
	}
	var fieldErrors []apperror.FieldError
	for _, key := range current.Secrets {
		if _, isRequested := requested[key]; !isRequested {
			fieldErrors = append(fieldErrors, NewFieldError(key, apperror.CodeInvalid.Errorf("must be given again, since the server changes", "服务器已更改，须重新填写")))
		}
	}
	return fieldErrors
}

// DescribeTarget returns channel's recipient or else its server, or "" if both are secret.
func (p Provider) DescribeTarget(channel Channel) string {
	values := p.mergeWithDefaults(channel.Values)
	return cmp.Or(values[p.RecipientKey], values[ServerKey])
}

// NewFieldError attributes err to the field with the given key.
func NewFieldError(key string, err *apperror.Error) apperror.FieldError {
	return apperror.FieldError{Field: key, Message: err.Message, MessageZh: err.MessageZh}
}

// NewValidationError returns the error for a channel that fieldErrors prevent from being saved.
func NewValidationError(fieldErrors ...apperror.FieldError) *apperror.Error {
	err := apperror.CodeInvalid.Errorf("the channel was not saved", "渠道未保存")
	err.Fields = fieldErrors
	return err
}
