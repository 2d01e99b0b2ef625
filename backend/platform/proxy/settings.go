package proxy

import (
	"cmp"
	"context"
	"net"
	"net/url"
	"os/exec"
	"strings"
	"sync"
	"time"
)

const (
	// systemCacheTTL is short because proxy clients switch the system's setting on and off.
	systemCacheTTL = 30 * time.Second
	commandTimeout = 3 * time.Second
)

// settings is the proxy configuration of one source.
type settings struct {
	httpProxy, httpsProxy string
	// defaultProxy applies to a scheme that has no proxy of its own.
	defaultProxy string
	bypassList   []string
	// isBypassInverted is true if only the hosts in bypassList use the proxy.
	isBypassInverted bool
	// usesScript is true if a proxy auto-configuration script selects the proxy.
	usesScript bool
	// evaluateScript returns the script's proxy for a URL, or "". It is nil where scripts are unsupported.
	evaluateScript func(targetURL string) string
}

func (s settings) hasProxy() bool {
	return cmp.Or(s.httpProxy, s.httpsProxy, s.defaultProxy) != ""
}

func (s settings) selectAddress(target *url.URL) string {
	if s.evaluateScript != nil {
		// The script receives only the origin, because the path of a channel's URL can hold its token.
		if address := s.evaluateScript(target.Scheme + "://" + target.Host + "/"); address != "" {
			return address
		}
	}
	if target.Scheme == "https" {
		return cmp.Or(s.httpsProxy, s.defaultProxy)
	}
	return cmp.Or(s.httpProxy, s.defaultProxy)
}

func (s settings) isBypassed(target *url.URL) bool {
	return matchesBypassList(s.bypassList, target) != s.isBypassInverted
}

// settingsCache keeps the system's settings for systemCacheTTL.
type settingsCache struct {
	mu     sync.Mutex
	value  settings
	readAt time.Time
}

// systemCache is shared by all resolvers.
var systemCache settingsCache

func (c *settingsCache) loadSettings(readSettings func() settings) settings {
	c.mu.Lock()
	defer c.mu.Unlock()
	// Round(0) selects the wall clock, because the monotonic clock stops while the system sleeps.
	now := time.Now().Round(0)
	if age := now.Sub(c.readAt); age < 0 || age >= systemCacheTTL {
		c.value = readSettings()
		c.readAt = now
	}
	return c.value
}

// readCommandOutput returns a program's standard output, or "" if it is missing or fails.
func readCommandOutput(program string, args ...string) string {
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, program, args...)
	command.WaitDelay = time.Second
	output, err := command.Output()
	if err != nil {
		return ""
	}
	return string(output)
}

// formatAddress returns the URL of a proxy, or "" if host or port is unset.
func formatAddress(scheme string, user *url.Userinfo, host, port string) string {
	// Users often enter a URL in the host field.
	if _, hostWithoutScheme, ok := strings.Cut(host, "://"); ok {
		host = hostWithoutScheme
	}
	host = strings.Trim(host, "[]/")
	isPortUnset := port == "" || port == "0"
	if host == "" || isPortUnset {
		return ""
	}
	return (&url.URL{Scheme: scheme, User: user, Host: net.JoinHostPort(host, port)}).String()
}
