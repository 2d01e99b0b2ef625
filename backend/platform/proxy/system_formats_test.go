package proxy

import (
	"net/url"
	"reflect"
	"strings"
	"testing"
)

const (
	gnomeOutput = `org.gnome.system.proxy autoconfig-url ''
org.gnome.system.proxy ignore-hosts ['localhost', '10.0.0.0/8', '*.corp.test']
org.gnome.system.proxy mode 'manual'
org.gnome.system.proxy.http authentication-password "it's@1"
org.gnome.system.proxy.http authentication-user 'ann'
org.gnome.system.proxy.http host '127.0.0.1'
org.gnome.system.proxy.http port 7890
org.gnome.system.proxy.http use-authentication true
org.gnome.system.proxy.https host ''
org.gnome.system.proxy.https port 0
org.gnome.system.proxy.socks host '::1'
org.gnome.system.proxy.socks port 7891
`
	kdeContent = `ProxyType=0
[Proxy Settings]
NoProxyFor=model.test,.corp.test
ProxyType=1
ReversedException=true
httpProxy=http://127.0.0.1 7890
httpsProxy[$e]=proxy.test:7890
socksProxy=socks://127.0.0.1 0
[Other]
httpProxy=other.test 1
`
	macOSOutput = `<dictionary> {
  ExceptionsList : <array> {
    0 : *.local
    1 : 169.254/16
  }
  ExcludeSimpleHostnames : 1
  HTTPEnable : 0
  HTTPPort : 7890
  HTTPProxy : 127.0.0.1
  HTTPSEnable : 1
  HTTPSPort : 7890
  HTTPSProxy : 127.0.0.1
  SOCKSEnable : 1
  SOCKSPort : 7891
  SOCKSProxy : 127.0.0.1
  __SCOPED__ : <dictionary> {
    en1 : <dictionary> {
      HTTPSPort : 1
    }
  }
}
`
)

func TestSystemFormats_AreParsed(t *testing.T) {
	const gnomeProxy = "http://ann:it%27s%401@127.0.0.1:7890"
	for name, test := range map[string]struct{ actual, expected settings }{
		"GNOME": {parseGNOMESettings(gnomeOutput), settings{
			httpProxy: gnomeProxy, httpsProxy: gnomeProxy, defaultProxy: "socks5://[::1]:7891", bypassList: []string{"localhost", "10.0.0.0/8", "*.corp.test"},
		}},
		"GNOME disabled": {parseGNOMESettings(strings.Replace(gnomeOutput, "manual", "none", 1)), settings{}},
		"GNOME script":   {parseGNOMESettings(strings.Replace(gnomeOutput, "manual", "auto", 1)), settings{usesScript: true}},
		"KDE": {parseKDESettings(kdeContent), settings{
			httpProxy: "http://127.0.0.1:7890", httpsProxy: "http://proxy.test:7890", bypassList: []string{"model.test", ".corp.test"}, isBypassInverted: true,
		}},
		"KDE disabled": {parseKDESettings(strings.Replace(kdeContent, "ProxyType=1", "ProxyType=0", 1)), settings{}},
		"macOS": {parseMacOSSettings(macOSOutput), settings{
			httpsProxy: "http://127.0.0.1:7890", defaultProxy: "socks5://127.0.0.1:7891", bypassList: []string{"*.local", "169.254/16", "<local>"},
		}},
		"Windows": {convertWindowsSettings(map[string]string{"": "127.0.0.1:7890"}, "10.*,<local>"), settings{
			defaultProxy: "127.0.0.1:7890", bypassList: []string{"10.*", "<local>"},
		}},
		"Windows SOCKS": {convertWindowsSettings(map[string]string{"http": "proxy.test:1", "socks": "proxy.test:2"}, "nas"), settings{
			httpProxy: "proxy.test:1", defaultProxy: "socks5://proxy.test:2", bypassList: []string{"nas"},
		}},
	} {
		if !reflect.DeepEqual(test.actual, test.expected) {
			t.Errorf("%s: settings = %+v; expected %+v", name, test.actual, test.expected)
		}
	}
}

func TestFindRoute_HonorsInvertedBypassList(t *testing.T) {
	setProxyVariables(t)
	resolver := newResolver("", parseKDESettings(kdeContent))
	assertRoute(t, resolver, "https://model.test", "http://proxy.test:7890 (from the system settings)")
	assertRoute(t, resolver, "https://other.test", "no proxy (from the system settings)")
}

func FuzzSystemFormats_NeverExposeCredentials(f *testing.F) {
	for _, seed := range []string{gnomeOutput, kdeContent, macOSOutput, "socks5://ann:secret@proxy.test:1", "}\n{\n1/2/3,*[,<local>"} {
		f.Add(seed)
	}
	target := &url.URL{Scheme: "https", Host: "model.test"}
	f.Fuzz(func(t *testing.T, input string) {
		for _, system := range []settings{
			parseGNOMESettings(input), parseKDESettings(input), parseMacOSSettings(input), convertWindowsSettings(map[string]string{"": input}, input),
		} {
			if _, route, _ := newResolver("", system).resolveProxy(target); strings.Contains(route.URL, "@") {
				t.Errorf("route URL %q has credentials", route.URL)
			}
		}
	})
}
