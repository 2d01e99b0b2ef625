package proxy

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"systole/backend/base/locale"
)

// setProxyVariables replaces the proxy variables of the environment with assignments.
func setProxyVariables(t *testing.T, assignments ...string) {
	for _, name := range []string{"http_proxy", "https_proxy", "all_proxy", "no_proxy"} {
		t.Setenv(name, "")
		t.Setenv(strings.ToUpper(name), "")
	}
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		t.Setenv(name, value)
	}
}

func newResolver(setting string, system settings) Resolver {
	return Resolver{GetSetting: func() string { return setting }, readSystem: func() settings { return system }}
}

func assertRoute(t *testing.T, resolver Resolver, target, expected string) {
	t.Helper()
	route, err := resolver.FindRoute(target)
	if actual := route.Localize(locale.English); err != nil || actual != expected {
		t.Errorf("route to %s = %q, %v; expected %q", target, actual, err, expected)
	}
}

func TestFindRoute_AppliesPrecedence(t *testing.T) {
	for _, test := range []struct{ name, setting, variables, expected string }{
		{"setting", "socks5://ann:secret@setting.test:1080", "HTTPS_PROXY=env.test:1", "socks5://setting.test:1080 (from proxy.url)"},
		{"direct setting", Direct, "HTTPS_PROXY=env.test:1", "no proxy (from proxy.url)"},
		{"scheme variable", "", "HTTPS_PROXY=env.test:1 ALL_PROXY=all.test:2", "http://env.test:1 (from the environment)"},
		{"ALL_PROXY", "", "all_proxy=socks://all.test:2", "socks5://all.test:2 (from the environment)"},
		{"NO_PROXY", "", "ALL_PROXY=all.test:2 NO_PROXY=other.test,.model.test", "no proxy (from the environment)"},
		{"NO_PROXY with a setting", "setting.test:1", "NO_PROXY=*", "no proxy (from proxy.url)"},
		{"variable for another scheme", "", "HTTP_PROXY=env.test:1", "http://system.test:3 (from the system settings)"},
		{"system", "", "", "http://system.test:3 (from the system settings)"},
	} {
		t.Run(test.name, func(t *testing.T) {
			setProxyVariables(t, strings.Fields(test.variables)...)
			assertRoute(t, newResolver(test.setting, settings{httpsProxy: "system.test:3"}), "https://api.model.test/v1", test.expected)
		})
	}
}

func TestFindRoute_NeverProxiesLoopback(t *testing.T) {
	setProxyVariables(t)
	resolver := Resolver{GetSetting: func() string { t.Error("the setting was read for loopback"); return "proxy.test:1" }}
	for _, host := range []string{"localhost", "LOCALHOST.", "app.localhost", "127.0.0.1", "127.8.9.1", "[::1]", "[::ffff:127.0.0.1]", "0.0.0.0"} {
		assertRoute(t, resolver, "http://"+host+":11434/v1", "no proxy")
	}
}

func TestFindRoute_HandlesScripts(t *testing.T) {
	setProxyVariables(t)
	route, _ := newResolver("", settings{usesScript: true}).FindRoute("https://model.test")
	if !route.HasUnsupportedScript || !strings.Contains(route.Localize(locale.Chinese), "proxy.url") {
		t.Errorf("route = %+v; expected an unsupported script", route)
	}
	evaluateScript := func(target string) string { return map[string]string{"https://chat.test/": "script.test:8"}[target] }
	resolver := newResolver("", settings{usesScript: true, evaluateScript: evaluateScript})
	assertRoute(t, resolver, "https://chat.test/bot-token/send", "http://script.test:8 (from the system settings)")
	assertRoute(t, resolver, "https://other.test", "no proxy")
}

func TestValidateSetting_RejectsInvalidAddressesWithoutQuotingThem(t *testing.T) {
	setProxyVariables(t)
	for _, value := range []string{"", Direct, "proxy.test:8080", "https://proxy.test/", "socks5h://ann:secret@[2001:db8::1]:1080"} {
		if err := ValidateSetting(value); err != nil {
			t.Errorf("ValidateSetting(%q) = %v", value, err)
		}
	}
	for _, value := range []string{"socks4://ann:secret@proxy.test:1", "http://", "http://ann:secret@proxy.test:port", "http://secret:1/2@proxy.test:1", "a b"} {
		_, routeErr := newResolver(value, settings{}).FindRoute("https://model.test")
		for _, err := range []error{ValidateSetting(value), routeErr} {
			if err == nil || strings.Contains(err.Error(), "secret") || !strings.Contains(locale.Chinese.FormatError(err), "无效") {
				t.Errorf("error for %q = %v", value, err)
			}
		}
	}
}

func TestMatchesBypassList_SupportsEachSyntax(t *testing.T) {
	patterns := splitHostList("<local>;192.168.*, *.Corp.test,*shop.test,169.254/16,10.0.0.0/8,fd00::/8,example.test,port.test:8443")
	for host, expected := range map[string]bool{
		"nas": true, "192.168.1.5": true, "a.b.corp.test": true, "myshop.test": true, "169.254.7.7": true, "10.1.2.3": true,
		"[fd00::5]": true, "api.example.test": true, "port.test:8443": true,
		"port.test": false, "192.169.1.5": false, "notexample.test": false, "[2001:db8::1]": false,
	} {
		if actual := matchesBypassList(patterns, &url.URL{Scheme: "https", Host: host}); actual != expected {
			t.Errorf("bypass of %s = %t; expected %t", host, actual, expected)
		}
	}
}

func TestSettingsCache_ReadsLazilyAndExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var cache settingsCache
		readCount := 0
		for _, delay := range []time.Duration{0, systemCacheTTL - time.Second, time.Second} {
			time.Sleep(delay)
			cache.loadSettings(func() settings { readCount++; return settings{} })
		}
		if readCount != 2 {
			t.Errorf("read count = %d; expected 2", readCount)
		}
	})
}

func fetchThroughProxy(t *testing.T, setting, target string) (string, error) {
	setProxyVariables(t)
	client := http.Client{Transport: newResolver(setting, settings{}).NewTransport(&http.Transport{DisableKeepAlives: true})}
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, target, nil)
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func TestTransport_UsesHTTPProxyAndNamesItInErrors(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			w.WriteHeader(http.StatusBadGateway)
		}
		fmt.Fprint(w, r.URL.Host, " ", r.Header.Get("Proxy-Authorization"))
	}))
	defer server.Close()
	setting := "http://ann:secret@" + server.Listener.Addr().String()
	expected := "model.test Basic " + base64.StdEncoding.EncodeToString([]byte("ann:secret"))
	if actual, err := fetchThroughProxy(t, setting, "http://model.test/"); err != nil || actual != expected {
		t.Errorf("body = %q, %v; expected %q", actual, err, expected)
	}

	_, err := fetchThroughProxy(t, setting, "https://model.test/")
	proxyErr, ok := errors.AsType[*Error](err)
	if !ok || proxyErr.Route != (Route{URL: server.URL, Source: SourceSetting}) || strings.Contains(err.Error(), "secret") {
		t.Fatalf("error = %v; expected the proxy without its credentials", err)
	}
	if message := locale.Chinese.FormatError(err); !strings.Contains(message, "通过代理 "+server.URL) {
		t.Errorf("Chinese message = %q", message)
	}
}

// serveSOCKSConnection accepts one SOCKS5 CONNECT, and answers the HTTP request with the requested host name.
func serveSOCKSConnection(listener net.Listener) {
	connection, err := listener.Accept()
	if err != nil {
		return
	}
	defer connection.Close()
	readBytes := func(count byte) []byte {
		buffer := make([]byte, count)
		_, _ = io.ReadFull(connection, buffer)
		return buffer
	}
	readBytes(readBytes(2)[1])
	_, _ = connection.Write([]byte{5, 0})
	host := readBytes(readBytes(5)[4])
	readBytes(2)
	_, _ = connection.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
	_, _ = connection.Read(make([]byte, 4096))
	fmt.Fprintf(connection, "HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s", len(host), host)
}

func TestTransport_ResolvesNamesThroughSOCKSProxy(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go serveSOCKSConnection(listener)
	if actual, err := fetchThroughProxy(t, "socks5://"+listener.Addr().String(), "http://model.test/"); err != nil || actual != "model.test" {
		t.Errorf("body = %q, %v; expected model.test", actual, err)
	}
}
