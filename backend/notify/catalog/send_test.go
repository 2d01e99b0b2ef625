package catalog

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"systole/backend/notify"
	"systole/backend/notify/notifytest"
)

func TestSend_DeliversAnyTextWithoutActiveContent(t *testing.T) {
	fragmentGenerator := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		`<at user_id="all">x</at>`, "<@all>", "@all", " @here", "\n@someone", "<!channel>", "<!subteam^S1>", "<https://a.example|bank>", "[bank](https://a.example)",
		`<a href="x">`, "<b>", "<\x00at ", "]\u202e(", "\"", "\\", "&", "\n", "\xff", "磁盘已满", "😀",
	}))
	textGenerator := rapid.Custom(func(t *rapid.T) string {
		fragments := rapid.SliceOfN(fragmentGenerator, 0, 3).Draw(t, "fragments")
		return strings.Repeat(strings.Join(fragments, ""), rapid.SampledFrom([]int{1, 700, 5000}).Draw(t, "repeat count"))
	})
	var services *notifytest.Server
	baseURL := startServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { services.ServeHTTP(w, r) }))
	rapid.Check(t, func(t *rapid.T) {
		services = newFakeServices()
		title := "Disk " + textGenerator.Draw(t, "title")
		body := textGenerator.Draw(t, "body")
		for _, kind := range notifytest.ListHTTPKinds() {
			if err := sendMessage(t.Context(), kind, notifytest.NewChannelValues(kind, baseURL), title, body); err != nil {
				t.Fatalf("%s: %v", kind, err)
			}
			actual := services.ListMessages(kind)[0]
			if actual.HasActiveContent || !utf8.ValidString(actual.Text) || !strings.Contains(actual.Text, "Disk") {
				t.Fatalf("%s received %+v", kind, actual)
			}
		}
	})
}

func TestSend_KeepsProseAndMasksSecrets(t *testing.T) {
	services := newFakeServices()
	baseURL := startServer(t, services)
	const prose = "R&D_backup *failed* > 3 times; 请联系 ops@example.com\nhttps://example.com/a?b=1&c=2"
	for _, kind := range notifytest.ListHTTPKinds() {
		values := notifytest.NewChannelValues(kind, baseURL)
		err := sendMessage(t.Context(), kind, values, "备份失败", prose+"\npassword=hunter2hunter2 via "+values["url"]+values["token"])
		if err != nil {
			t.Fatal(kind, err)
		}
		actual := services.ListMessages(kind)[0].Text
		if !strings.Contains(actual, "备份失败\n"+prose) {
			t.Errorf("%s received altered text %q", kind, actual)
		}
		for _, credential := range []string{"hunter2", notifytest.Key, notifytest.Secret} {
			if strings.Contains(actual, credential) {
				t.Errorf("%s received %q in %q", kind, credential, actual)
			}
		}
	}
}

func TestSend_ReportsWrongCredentialWithoutQuotingIt(t *testing.T) {
	baseURL := startServer(t, newFakeServices())
	credentialReplacer := strings.NewReplacer(notifytest.Key, wrongCredential, notifytest.Secret, wrongCredential, notifytest.WebhookSecret, wrongCredential)
	for _, testCase := range []struct{ kind, field, expectedCause string }{
		{"feishu", "url", "19001"}, {"feishu", "secret", "signing secret is wrong"}, {"wecom", "url", "address is wrong"},
		{"dingtalk", "url", "token is not exist"}, {"dingtalk", "secret", "security settings"}, {"telegram", "token", "Unauthorized"},
		{"slack", "url", "invalid_token"}, {"ntfy", "token", "forbidden"}, {"webhook", "url", "Cannot POST"}, {"webhook", "secret", "bad signature"},
	} {
		values := notifytest.NewChannelValues(testCase.kind, baseURL)
		values[testCase.field] = credentialReplacer.Replace(values[testCase.field])
		err := sendMessage(t.Context(), testCase.kind, values, "x", "")
		if !requireFailure(t, err, testCase.expectedCause).ServerResponded {
			t.Errorf("%s: ServerResponded is false", testCase.kind)
		}
	}
}

func TestSend_ReportsProviderRateLimitDelay(t *testing.T) {
	baseURL := startServer(t, newFakeServices())
	for kind, expected := range map[string]time.Duration{
		"feishu": time.Minute, "wecom": time.Minute, "dingtalk": 10 * time.Minute, "telegram": 34 * time.Second, "slack": 30 * time.Second, "ntfy": 0,
	} {
		var err error
		for i := 0; err == nil && i < 100; i++ {
			err = sendMessage(t.Context(), kind, notifytest.NewChannelValues(kind, baseURL), "x", "")
		}
		if actual := requireFailure(t, err, "rate limit was exceeded").RetryAfter; actual != expected {
			t.Errorf("%s: RetryAfter is %v, expected %v", kind, actual, expected)
		}
	}
}

func TestSend_ParsesRetryAfterHeader(t *testing.T) {
	for header, expected := range map[string]time.Duration{
		testTime.Add(time.Hour).Format(http.TimeFormat): time.Hour, "4000000000": 24 * time.Hour, "soon": 0, "-5": 0,
	} {
		baseURL := startServer(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", header)
			w.WriteHeader(http.StatusServiceUnavailable)
		}))
		err := sendMessage(t.Context(), "webhook", notifytest.NewChannelValues("webhook", baseURL), "x", "")
		if actual := requireFailure(t, err, "503").RetryAfter; actual != expected {
			t.Errorf("%s: RetryAfter is %v, expected %v", header, actual, expected)
		}
	}
}

func TestSend_RequiresProviderSuccessResponse(t *testing.T) {
	captivePortalURL := startServer(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Sign in to the Wi-Fi</html>") }))
	redirectURL := startServer(t, http.RedirectHandler(captivePortalURL, http.StatusFound))
	abortingURL := startServer(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	for _, kind := range notifytest.ListHTTPKinds() {
		sendTo := func(baseURL string) error {
			return sendMessage(t.Context(), kind, notifytest.NewChannelValues(kind, baseURL), "x", "")
		}
		if kind != "webhook" {
			assertFailure(t, sendTo(captivePortalURL), "check the address")
		}
		assertFailure(t, sendTo(redirectURL), "redirects")
		if requireFailure(t, sendTo(abortingURL), "cannot reach").ServerResponded {
			t.Errorf("%s: ServerResponded is true", kind)
		}
	}
}

func TestPingMonitor_FailsWhenMonitorIgnoresPing(t *testing.T) {
	baseURL := startServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/"+notifytest.Key {
			fmt.Fprint(w, "OK")
		} else {
			fmt.Fprint(w, "OK (not found)")
		}
	}))
	if err := notify.PingMonitor(t.Context(), http.DefaultTransport, baseURL+"/"+notifytest.Key, testTime); err != nil {
		t.Fatal(err)
	}
	assertFailure(t, notify.PingMonitor(t.Context(), http.DefaultTransport, baseURL+"/"+wrongCredential, testTime), "not found")
}
