package proxy

import (
	"context"
	"errors"
	"net"
	"net/http"

	"systole/backend/base/locale"
)

// Error is the failure of a request that was sent through a proxy.
type Error struct {
	Route Route
	Err   error
}

func (e *Error) Error() string { return e.Localize(locale.English) }

// Localize returns the error message in lang.
func (e *Error) Localize(lang locale.Language) string {
	return lang.Sprintf("through the proxy %s: %s", "通过代理 %s：%s", e.Route.Localize(lang), lang.FormatError(e.Err))
}

func (e *Error) Unwrap() error { return e.Err }

// Timeout reports whether the cause is a timeout. url.Error.Timeout does not unwrap its cause.
func (e *Error) Timeout() bool {
	networkErr, ok := errors.AsType[net.Error](e.Err)
	return ok && networkErr.Timeout()
}

// NewTransport returns a copy of base that uses the resolver's proxy, and wraps the errors of
// proxied requests in an *Error.
func (r Resolver) NewTransport(base *http.Transport) http.RoundTripper {
	proxied := base.Clone()
	proxied.Proxy = r.SelectProxy
	return transport{Transport: proxied, resolver: r}
}

type transport struct {
	*http.Transport
	resolver Resolver
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.Transport.RoundTrip(request)
	if err == nil {
		return response, nil
	}
	if _, route, _ := t.resolver.bindRequest(request).resolveProxy(request.URL); route.URL != "" {
		return nil, &Error{Route: route, Err: err}
	}
	return nil, err
}

type settingContextKey struct{}

// ApplySetting returns a transport that sends requests through base with the proxy.url that
// loadSetting returns. base must come from Resolver.NewTransport for the setting to take effect.
func ApplySetting(base http.RoundTripper, loadSetting func() (string, error)) http.RoundTripper {
	return settingTransport{base: base, loadSetting: loadSetting}
}

type settingTransport struct {
	base        http.RoundTripper
	loadSetting func() (string, error)
}

func (t settingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if isLoopback(request.URL.Hostname()) {
		return t.base.RoundTrip(request)
	}
	setting, err := t.loadSetting()
	if err != nil {
		if request.Body != nil {
			_ = request.Body.Close() // http.RoundTripper requires this even on an error.
		}
		return nil, err
	}
	return t.base.RoundTrip(request.WithContext(context.WithValue(request.Context(), settingContextKey{}, setting)))
}

// bindRequest returns r with the setting that ApplySetting attached to request, if there is one.
func (r Resolver) bindRequest(request *http.Request) Resolver {
	if setting, ok := request.Context().Value(settingContextKey{}).(string); ok {
		r.GetSetting = func() string { return setting }
	}
	return r
}
