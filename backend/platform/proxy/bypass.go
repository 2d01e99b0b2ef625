package proxy

import (
	"net/netip"
	"net/url"
	"path"
	"strings"
	"unicode"

	"golang.org/x/net/http/httpproxy"
)

// simpleHostsPattern is the Windows bypass entry for every host name without a dot.
const simpleHostsPattern = "<local>"

// isLoopback reports whether host names this machine. Connecting to 0.0.0.0 also reaches it.
func isLoopback(host string) bool {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if address, err := netip.ParseAddr(host); err == nil {
		return address.Unmap().IsLoopback() || address.IsUnspecified()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// splitHostList splits a bypass list at commas, semicolons and white space.
func splitHostList(list string) []string {
	return strings.FieldsFunc(list, func(character rune) bool {
		return character == ',' || character == ';' || unicode.IsSpace(character)
	})
}

// matchesBypassList reports whether one of patterns matches target. It accepts the NO_PROXY syntax
// and the systems' additions: wildcards such as 192.168.*, short prefixes such as 169.254/16, and
// simpleHostsPattern.
func matchesBypassList(patterns []string, target *url.URL) bool {
	host := strings.ToLower(target.Hostname())
	var standardPatterns []string
	for _, pattern := range patterns {
		if pattern == simpleHostsPattern && !strings.ContainsAny(host, ".:") {
			return true
		}
		if isMatch, _ := path.Match(strings.ToLower(pattern), host); isMatch {
			return true
		}
		standardPatterns = append(standardPatterns, expandNetworkPrefix(pattern))
	}
	if len(standardPatterns) == 0 {
		return false
	}
	// httpproxy exposes its matcher only through proxy selection, so it is given a placeholder proxy.
	const placeholder = "proxy.invalid"
	config := httpproxy.Config{HTTPProxy: placeholder, HTTPSProxy: placeholder, NoProxy: strings.Join(standardPatterns, ",")}
	selected, _ := config.ProxyFunc()(target)
	return selected == nil
}

// expandNetworkPrefix completes an IPv4 prefix that omits trailing zeros. Other patterns are unchanged.
func expandNetworkPrefix(pattern string) string {
	address, bitCount, isPrefix := strings.Cut(pattern, "/")
	if !isPrefix || strings.Contains(address, ":") {
		return pattern
	}
	missingOctets := max(3-strings.Count(address, "."), 0)
	return address + strings.Repeat(".0", missingOctets) + "/" + bitCount
}
