package setting

import (
	"net/url"
	"path/filepath"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"systole/backend/base/apperror"
	"systole/backend/base/textutil"
)

const (
	maxLineLength        = 200
	maxVariableNameBytes = 64
)

// ValidateSingleLine rejects text that is longer than maxLineLength or contains a control character.
func ValidateSingleLine(text string) *apperror.Error {
	if utf8.RuneCountInString(text) > maxLineLength || strings.ContainsFunc(text, unicode.IsControl) {
		return apperror.CodeInvalid.Errorf("must be one line of at most %d characters", "必须是不超过 %d 个字符的一行文本", maxLineLength)
	}
	return nil
}

// ValidateAbsolutePath rejects a relative or empty path.
func ValidateAbsolutePath(path string) *apperror.Error {
	if !filepath.IsAbs(path) {
		return apperror.CodeInvalid.Errorf("must be the full path of a directory", "必须是文件夹的完整路径")
	}
	return nil
}

// ValidateZoneName rejects a name that is not an IANA time zone.
func ValidateZoneName(name string) *apperror.Error {
	isImplicitZone := name == "" || name == "Local" // time.LoadLocation accepts both.
	if _, err := time.LoadLocation(name); err != nil || isImplicitZone {
		return apperror.CodeInvalid.Errorf("must be an IANA zone such as Asia/Shanghai, not %q",
			"必须是 Asia/Shanghai 这样的 IANA 时区名，而不是 %q", textutil.Truncate(name, maxQuotedRunes))
	}
	return nil
}

// ValidateHTTPURL accepts "" or an http or https URL without credentials. The error never quotes address, which
// may be an API key that was pasted into the wrong field.
func ValidateHTTPURL(address string) *apperror.Error {
	if address == "" {
		return nil
	}
	parsed, err := url.Parse(address)
	if err != nil || !isHTTPURL(parsed) {
		return apperror.CodeInvalid.Errorf("must be an address that starts with http:// or https://", "必须是以 http:// 或 https:// 开头的地址")
	}
	if parsed.User != nil {
		return apperror.CodeInvalid.Errorf("must not contain a user name or password", "不能包含用户名或密码")
	}
	return nil
}

func isHTTPURL(address *url.URL) bool {
	hasHTTPScheme := address.Scheme == "http" || address.Scheme == "https"
	return hasHTTPScheme && address.Hostname() != ""
}

// ValidateVariableName accepts "" or the name of an environment variable. The error never quotes name, which may
// be the API key itself.
func ValidateVariableName(name string) *apperror.Error {
	if len(name) > maxVariableNameBytes || strings.ContainsFunc(name, isInvalidInVariableName) {
		return apperror.CodeInvalid.Errorf("must be the name of an environment variable, not the key itself", "必须是环境变量的名称，而不是密钥本身")
	}
	return nil
}

func isInvalidInVariableName(char rune) bool {
	isAlphanumeric := unicode.IsLetter(char) || unicode.IsDigit(char)
	isASCIIAlphanumeric := isAlphanumeric && char <= unicode.MaxASCII
	return !isASCIIAlphanumeric && char != '_'
}
