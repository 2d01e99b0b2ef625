package proxy

import (
	"net/url"
	"strings"
)

// passwordMask replaces the password in a stored or displayed address, as in url.URL.Redacted.
const passwordMask = "xxxxx"

// MaskPassword returns address with its password masked, and that password. It returns an address
// without a password unchanged.
func MaskPassword(address string) (maskedAddress, password string) {
	proxyURL, ok := parseProxyURL(strings.TrimSpace(address))
	if !ok {
		return address, ""
	}
	if password, _ = proxyURL.User.Password(); password == "" {
		return address, ""
	}
	return ReplacePassword(address, passwordMask), password
}

// HasMaskedPassword reports whether address is a result of MaskPassword that had a password.
func HasMaskedPassword(address string) bool {
	_, password := MaskPassword(address)
	return password == passwordMask
}

// ReplacePassword returns address with password as its password.
func ReplacePassword(address, password string) string {
	proxyURL, ok := parseProxyURL(strings.TrimSpace(address))
	if !ok {
		return address
	}
	proxyURL.User = url.UserPassword(proxyURL.User.Username(), password)
	return proxyURL.String()
}

// ListPersistableVariables returns the environment's proxy variables as NAME=VALUE, for a login
// entry. It returns nil if one is invalid or has credentials, since other users can read an entry.
func ListPersistableVariables() []string {
	var assignments []string
	for _, name := range []string{"http_proxy", "https_proxy", "all_proxy"} {
		value := readVariable(name)
		if value == "" {
			continue
		}
		if proxyURL, ok := parseProxyURL(value); !ok || proxyURL.User != nil {
			return nil
		}
		assignments = append(assignments, strings.ToUpper(name)+"="+value)
	}
	if bypassList := splitHostList(readVariable("no_proxy")); len(assignments) > 0 && len(bypassList) > 0 {
		assignments = append(assignments, "NO_PROXY="+strings.Join(bypassList, ","))
	}
	return assignments
}
