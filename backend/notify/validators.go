package notify

import (
	"net"
	"net/url"
	"strings"
	"unicode"

	"systole/backend/base/apperror"
	"systole/backend/base/redact"
)

// ValidateASCIIToken rejects spaces and non-ASCII characters, which come from a bad copy and paste.
func ValidateASCIIToken(value string) *apperror.Error {
	if strings.ContainsFunc(value, func(char rune) bool { return char == ' ' || char > unicode.MaxASCII }) {
		return apperror.CodeInvalid.Errorf("must be plain ASCII with no spaces; copy it again", "只能包含 ASCII 字符且不能有空格；请重新复制")
	}
	return nil
}

// ValidateHTTPURL accepts an http or https URL with a host.
func ValidateHTTPURL(value string) *apperror.Error {
	parsed, err := url.Parse(value)
	hasHTTPScheme := err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https")
	if !hasHTTPScheme || parsed.Hostname() == "" {
		return apperror.CodeInvalid.Errorf("must be an address that starts with https:// or http://", "必须是以 https:// 或 http:// 开头的地址")
	}
	return ValidateASCIIToken(value)
}

// ValidateHTTPSURL accepts http only for a loopback host. It is for the webhook URLs of hosted
// services, which all support TLS, so that the credential in the URL is never sent in clear text.
func ValidateHTTPSURL(value string) *apperror.Error {
	if err := ValidateHTTPURL(value); err != nil {
		return err
	}
	parsed, _ := url.Parse(value)
	isLoopback := parsed.Hostname() == "localhost" || net.ParseIP(parsed.Hostname()).IsLoopback()
	if parsed.Scheme != "https" && !isLoopback {
		return apperror.CodeInvalid.Errorf("must start with https://, since the address is a secret", "必须以 https:// 开头，因为该地址本身就是密钥")
	}
	return nil
}

// validateServerURL rejects every URL component that could hold a secret, because the server field
// is stored in the database and displayed.
func validateServerURL(value string) *apperror.Error {
	if err := ValidateHTTPURL(value); err != nil {
		return err
	}
	parsed, _ := url.Parse(value)
	hasExtraComponents := parsed.User != nil || parsed.RawQuery+parsed.Fragment+strings.Trim(parsed.Path, "/") != ""
	if hasExtraComponents || redact.MaskSecrets(value) != value {
		return apperror.CodeInvalid.Errorf("must be only the scheme, host and port, with no path, topic or token", "只能包含协议、主机和端口，不能带路径、主题或令牌")
	}
	return nil
}

// IsIdentifier reports whether value is non-empty and has only ASCII letters, digits and extraChars.
func IsIdentifier(value, extraChars string) bool {
	isDisallowed := func(char rune) bool { return !isASCIIAlphanumeric(char) && !strings.ContainsRune(extraChars, char) }
	return value != "" && !strings.ContainsFunc(value, isDisallowed)
}

func isASCIIAlphanumeric(char rune) bool {
	return char <= unicode.MaxASCII && (unicode.IsLetter(char) || unicode.IsDigit(char))
}
