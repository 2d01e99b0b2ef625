// Package proxy selects the proxy for outgoing HTTP requests: from the proxy.url setting, else from
// the environment, else from the operating system's settings. Loopback is never proxied.
package proxy

import (
	"cmp"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"systole/backend/base/apperror"
	"systole/backend/base/locale"
)

// Direct is the value of the setting that disables the environment's and the system's proxy.
const Direct = "direct"

// Source is where a proxy is configured.
type Source string

// The sources, in order of precedence.
const (
	SourceSetting     Source = "setting"
	SourceEnvironment Source = "environment"
	SourceSystem      Source = "system"
)

// Route describes how requests reach one URL. The zero value is a direct connection.
type Route struct {
	// URL is the proxy without its credentials, or "" for a direct connection.
	URL string `json:"url,omitempty"`
	// Source is "" if no proxy is configured, or if the target is loopback.
	Source Source `json:"source,omitempty"`
	// HasUnsupportedScript is true if the system uses a proxy auto-configuration (PAC) script that
	// cannot be evaluated on this platform.
	HasUnsupportedScript bool `json:"has_unsupported_script,omitempty"`
}

// Localize describes the route in lang.
func (r Route) Localize(lang locale.Language) string {
	if r.HasUnsupportedScript {
		return lang.Sprintf("no proxy: the system uses an automatic proxy script (PAC), which is not supported here; set proxy.url",
			"未使用代理：系统使用自动代理脚本（PAC），此平台不支持；请设置 proxy.url")
	}
	description := cmp.Or(r.URL, lang.Sprintf("no proxy", "未使用代理"))
	if r.Source == "" {
		return description
	}
	return lang.Sprintf("%s (from %s)", "%s（来自%s）", description, r.Source.describeSource(lang))
}

func (s Source) describeSource(lang locale.Language) string {
	return map[Source]string{
		SourceSetting:     lang.Sprintf("proxy.url", "设置项 proxy.url"),
		SourceEnvironment: lang.Sprintf("the environment", "环境变量"),
		SourceSystem:      lang.Sprintf("the system settings", "系统设置"),
	}[s]
}

// Resolver selects proxies. Its zero value has no setting. It reads nothing until its first use.
type Resolver struct {
	// GetSetting returns proxy.url. It is called for each request, so that a change applies at once.
	GetSetting func() string
	// readSystem replaces the system's settings in tests.
	readSystem func() settings
}

// SelectProxy returns the proxy for request, or nil. It has the type of http.Transport.Proxy.
func (r Resolver) SelectProxy(request *http.Request) (*url.URL, error) {
	proxyURL, _, err := r.bindRequest(request).resolveProxy(request.URL)
	return proxyURL, err
}

// FindRoute returns the route of requests to targetURL.
func (r Resolver) FindRoute(targetURL string) (Route, error) {
	target, err := url.Parse(targetURL)
	if err != nil {
		return Route{}, apperror.CodeInvalid.Errorf("the target is not a valid URL", "目标不是有效的 URL")
	}
	_, route, err := r.resolveProxy(target)
	return route, err
}

// resolveProxy returns an error for an invalid proxy address. Connecting directly instead would
// send traffic outside a proxy that the user requires.
func (r Resolver) resolveProxy(target *url.URL) (*url.URL, Route, error) {
	if isLoopback(target.Hostname()) {
		return nil, Route{}, nil
	}
	configured, source := r.findSettings(target.Scheme)
	address := configured.selectAddress(target)
	if address == "" && configured.usesScript && configured.evaluateScript == nil {
		return nil, Route{Source: source, HasUnsupportedScript: true}, nil
	}
	if address == "" && !configured.hasProxy() {
		return nil, Route{}, nil
	}
	isBypassed := configured.isBypassed(target) || matchesBypassList(splitHostList(readVariable("no_proxy")), target)
	if isBypassed || address == "" || address == Direct {
		return nil, Route{Source: source}, nil
	}
	proxyURL, ok := parseProxyURL(address)
	if !ok {
		return nil, Route{Source: source}, newInvalidProxyError(source)
	}
	return proxyURL, Route{URL: proxyURL.Scheme + "://" + proxyURL.Host, Source: source}, nil
}

// findSettings returns the first source that configures a proxy for scheme, or else the system's settings.
func (r Resolver) findSettings(scheme string) (settings, Source) {
	if r.GetSetting != nil {
		if value := strings.TrimSpace(r.GetSetting()); value != "" {
			return settings{defaultProxy: value}, SourceSetting
		}
	}
	if value := cmp.Or(readVariable(scheme+"_proxy"), readVariable("all_proxy")); value != "" {
		return settings{defaultProxy: value}, SourceEnvironment
	}
	if r.readSystem != nil {
		return r.readSystem(), SourceSystem
	}
	return systemCache.loadSettings(readSystemSettings), SourceSystem
}

// readVariable returns the environment variable name, in lower case or else in upper case.
func readVariable(name string) string {
	return strings.TrimSpace(cmp.Or(os.Getenv(name), os.Getenv(strings.ToUpper(name))))
}

// ValidateSetting returns an error unless value is empty, Direct, or the address of a supported proxy.
func ValidateSetting(value string) error {
	value = strings.TrimSpace(value)
	if _, ok := parseProxyURL(value); ok || value == "" {
		return nil
	}
	return newInvalidProxyError(SourceSetting)
}

// parseProxyURL parses a proxy address. The default scheme is http, and "socks" means SOCKS5.
func parseProxyURL(address string) (*url.URL, bool) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	proxyURL, err := url.Parse(address)
	if err != nil || proxyURL.Hostname() == "" {
		return nil, false
	}
	if proxyURL.Scheme == "socks" {
		proxyURL.Scheme = "socks5"
	}
	// An unescaped "/", "?" or "#" in a password would make the credentials parse as the host.
	hasTrailingParts := strings.Trim(proxyURL.Path, "/")+proxyURL.RawQuery+proxyURL.Fragment != ""
	isSupported := slices.Contains([]string{"http", "https", "socks5", "socks5h"}, proxyURL.Scheme)
	return proxyURL, isSupported && !hasTrailingParts
}

// newInvalidProxyError does not quote the address, which may contain a password.
func newInvalidProxyError(source Source) error {
	const english, chinese = "the proxy from %s is invalid: expected http://, https://, socks5:// or socks5h:// and [USER:PASSWORD@]HOST:PORT",
		"代理地址无效（来自%s）：应为 http://、https://、socks5:// 或 socks5h:// 加 [用户名:密码@]主机:端口"
	return &apperror.Error{
		Code:      apperror.CodeInvalid,
		Message:   locale.English.Sprintf(english, chinese, source.describeSource(locale.English)),
		MessageZh: locale.Chinese.Sprintf(english, chinese, source.describeSource(locale.Chinese)),
	}
}
