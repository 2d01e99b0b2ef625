package notify

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"systole/backend/api/channelapi"
	"systole/backend/base/apperror"
	"systole/backend/base/textutil"
)

// Keys of the fields that several providers have.
const (
	// ServerKey is the non-secret field that names the host to which the secrets are sent.
	ServerKey        = "server"
	WebhookURLKey    = "url"
	SigningSecretKey = "secret"
)

const (
	maxValueBytes = 2048
	// maxQuotedKeyLength limits how much of an unknown key an error quotes; it may be a secret.
	maxQuotedKeyLength = 12
)

// Validator checks a non-empty field value. Its error must not quote the value.
type Validator func(value string) *apperror.Error

// Field is one setting of a provider.
type Field struct {
	channelapi.ChannelField
	// Validate is optional.
	Validate Validator
	// RequiresKey is the key of a field that must be set whenever this one is.
	RequiresKey string
}

// NewWebhookURLField returns the field for a URL that is itself the credential.
func NewWebhookURLField(example string, validate Validator) Field {
	return Field{Key: WebhookURLKey, Label: "Webhook address", LabelZh: "Webhook 地址", Secret: true, Required: true, Example: example, Validate: validate}
}

// NewSigningSecretField returns the field for an optional request signing key.
func NewSigningSecretField(example string) Field {
	return Field{Key: SigningSecretKey, Label: "Signing secret", LabelZh: "签名密钥", Secret: true, Example: example, Validate: ValidateASCIIToken}
}

// NewServerField returns the field for the base URL of an API that can be self-hosted.
func NewServerField(defaultURL string) Field {
	return Field{Key: ServerKey, Label: "Server", LabelZh: "服务器", Default: defaultURL, Validate: validateServerURL}
}

// mergeWithDefaults returns, for each field, its last non-empty value in layers, or its default.
func (p Provider) mergeWithDefaults(layers ...Values) Values {
	merged := Values{}
	for _, field := range p.Fields {
		merged[field.Key] = field.Default
		for _, layer := range layers {
			merged[field.Key] = cmp.Or(layer[field.Key], merged[field.Key])
		}
	}
	return merged
}

// validateValues returns an error for each invalid field and then for each unknown key.
func (p Provider) validateValues(values Values) []apperror.FieldError {
	var fieldErrors []apperror.FieldError
	var knownKeys []string
	for _, field := range p.Fields {
		if err := field.validateValue(values); err != nil {
			fieldErrors = append(fieldErrors, NewFieldError(field.Key, err))
		}
		knownKeys = append(knownKeys, field.Key)
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(knownKeys, key) {
			err := apperror.CodeInvalid.Errorf("is not a field of %s, which has %s", "不是 %s 的字段；可用字段为 %s", p.Kind, strings.Join(knownKeys, ", "))
			fieldErrors = append(fieldErrors, NewFieldError(textutil.Truncate(key, maxQuotedKeyLength), err))
		}
	}
	return fieldErrors
}

func (f Field) validateValue(values Values) *apperror.Error {
	value := values[f.Key]
	switch {
	case value == "" && f.Required:
		return apperror.CodeInvalid.Errorf("is required", "必须填写")
	case value == "":
		return nil
	case len(value) > maxValueBytes || strings.ContainsFunc(value, unicode.IsControl):
		return apperror.CodeInvalid.Errorf("must be one line of at most %d bytes", "必须是不超过 %d 字节的一行文本", maxValueBytes)
	case f.Choices != nil && !slices.Contains(f.Choices, value):
		return apperror.CodeInvalid.Errorf("must be one of %s", "必须是 %s 之一", strings.Join(f.Choices, ", "))
	case f.RequiresKey != "" && values[f.RequiresKey] == "":
		return apperror.CodeInvalid.Errorf("needs %s as well", "须同时填写 %s", f.RequiresKey)
	case f.Validate != nil:
		return f.Validate(value)
	}
	return nil
}
