package proxy

import (
	"net/url"
	"strings"
)

// parseGNOMESettings reads the output of "gsettings list-recursively org.gnome.system.proxy", whose
// lines have the form "org.gnome.system.proxy.http host '127.0.0.1'".
func parseGNOMESettings(output string) settings {
	values := map[string]string{}
	for line := range strings.Lines(output) {
		fields := strings.SplitN(strings.TrimSpace(line), " ", 3)
		if len(fields) == 3 {
			group := strings.TrimPrefix(fields[0], "org.gnome.system.proxy")
			values[group+"."+fields[1]] = unquoteGVariant(fields[2])
		}
	}
	if values[".mode"] != "manual" {
		return settings{usesScript: values[".mode"] == "auto"}
	}
	var user *url.Userinfo
	if values[".http.use-authentication"] == "true" {
		user = url.UserPassword(values[".http.authentication-user"], values[".http.authentication-password"])
	}
	parsed := settings{
		httpProxy:    formatAddress("http", user, values[".http.host"], values[".http.port"]),
		httpsProxy:   formatAddress("http", user, values[".https.host"], values[".https.port"]),
		defaultProxy: formatAddress("socks5", nil, values[".socks.host"], values[".socks.port"]),
	}
	// GNOME uses the HTTP proxy for HTTPS if no HTTPS proxy is set.
	if parsed.httpsProxy == "" {
		parsed.httpsProxy = parsed.httpProxy
	}
	hostList := strings.Trim(strings.TrimPrefix(values[".ignore-hosts"], "@as "), "[]")
	for _, host := range splitHostList(hostList) {
		parsed.bypassList = append(parsed.bypassList, strings.Trim(host, `'"`))
	}
	return parsed
}

// unquoteGVariant removes the quotes and escapes of a GVariant string. Other values are unchanged.
func unquoteGVariant(value string) string {
	isQuoted := len(value) >= 2 && strings.ContainsAny(value[:1], `'"`)
	if !isQuoted {
		return value
	}
	return strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`).Replace(value[1 : len(value)-1])
}

// parseKDESettings reads the [Proxy Settings] section of kioslaverc.
func parseKDESettings(content string) settings {
	const manualType, scriptType = "1", "2"
	values := map[string]string{}
	isInSection := false
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			isInSection = strings.HasPrefix(line, "[Proxy Settings]")
		} else if key, value, ok := strings.Cut(line, "="); ok && isInSection {
			// A key can have a flag suffix, as in httpProxy[$e].
			key, _, _ = strings.Cut(key, "[")
			values[strings.TrimSpace(key)] = strings.TrimSpace(value)
		}
	}
	if values["ProxyType"] != manualType {
		return settings{usesScript: values["ProxyType"] == scriptType}
	}
	return settings{
		httpProxy:        convertKDEAddress("http", values["httpProxy"]),
		httpsProxy:       convertKDEAddress("http", values["httpsProxy"]),
		defaultProxy:     convertKDEAddress("socks5", values["socksProxy"]),
		bypassList:       splitHostList(values["NoProxyFor"]),
		isBypassInverted: values["ReversedException"] == "true",
	}
}

// convertKDEAddress converts "http://host port" or "host:port" to a URL.
func convertKDEAddress(scheme, value string) string {
	address := strings.Replace(value, " ", ":", 1)
	if _, addressWithoutScheme, ok := strings.Cut(address, "://"); ok {
		address = addressWithoutScheme
	}
	if address == "" || address == "0" || strings.HasSuffix(address, ":0") {
		return ""
	}
	return scheme + "://" + address
}

// parseMacOSSettings reads the output of "scutil --proxy". It ignores nested dictionaries, which
// hold the settings of single interfaces.
func parseMacOSSettings(output string) settings {
	values := map[string]string{}
	var parsed settings
	// openKeys are the keys of the enclosing containers, starting with the root dictionary.
	var openKeys []string
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		key, value, _ := strings.Cut(line, " : ")
		switch {
		case strings.HasSuffix(line, "{"):
			openKeys = append(openKeys, key)
		case line == "}" && len(openKeys) > 0:
			openKeys = openKeys[:len(openKeys)-1]
		case len(openKeys) == 1:
			values[key] = value
		case len(openKeys) == 2 && openKeys[1] == "ExceptionsList":
			parsed.bypassList = append(parsed.bypassList, splitHostList(value)...)
		}
	}
	readAddress := func(scheme, prefix string) string {
		if values[prefix+"Enable"] != "1" {
			return ""
		}
		return formatAddress(scheme, nil, values[prefix+"Proxy"], values[prefix+"Port"])
	}
	parsed.httpProxy = readAddress("http", "HTTP")
	parsed.httpsProxy = readAddress("http", "HTTPS")
	parsed.defaultProxy = readAddress("socks5", "SOCKS")
	parsed.usesScript = values["ProxyAutoConfigEnable"] == "1"
	if values["ExcludeSimpleHostnames"] == "1" {
		parsed.bypassList = append(parsed.bypassList, simpleHostsPattern)
	}
	return parsed
}

// convertWindowsSettings converts WinINet's proxies by protocol, in which "" means every protocol.
func convertWindowsSettings(proxies map[string]string, bypassList string) settings {
	converted := settings{
		httpProxy:    proxies["http"],
		httpsProxy:   proxies["https"],
		defaultProxy: proxies[""],
		bypassList:   splitHostList(bypassList),
	}
	if socksProxy := proxies["socks"]; converted.defaultProxy == "" && socksProxy != "" {
		converted.defaultProxy = socksProxy
		if !strings.Contains(socksProxy, "://") {
			converted.defaultProxy = "socks5://" + socksProxy
		}
	}
	return converted
}
