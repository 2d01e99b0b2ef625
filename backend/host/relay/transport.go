package relay

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"strings"
	"time"

	"systole/backend/base/apperror"
	"systole/backend/service/device"
)

const (
	dialTimeout        = 8 * time.Second
	clientPingInterval = 12 * time.Second
)

var errFingerprintMismatch = errors.New("the certificate does not match the pinned fingerprint")

// engineTransport sends authenticated requests to the paired engine and returns localized errors.
type engineTransport struct {
	pairing       Pairing
	loadToken     func() (string, error)
	httpTransport *http.Transport
	// errRevoked is returned when the engine rejects the token.
	errRevoked *apperror.Error
}

func newEngineTransport(pairing Pairing, loadToken func() (string, error)) *engineTransport {
	transport := &engineTransport{
		pairing:   pairing,
		loadToken: loadToken,
		errRevoked: apperror.CodeFailed.Errorf("this device has been revoked by %s; run `systole unpair`, and pair again with a new code",
			"此设备已被 %s 撤销；请运行 `systole unpair`，再用新的配对码重新配对", pairing.Server),
	}
	transport.httpTransport = &http.Transport{
		DialTLSContext:     transport.dialEngine,
		ForceAttemptHTTP2:  true,
		HTTP2:              device.NewKeepaliveConfig(clientPingInterval),
		DisableCompression: true,
	}
	return transport
}

func (t *engineTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	token, err := t.loadToken()
	if err != nil {
		return nil, apperror.From(err)
	}
	request = request.Clone(request.Context())
	request.URL.Scheme = "https"
	request.URL.Host = "systole" // A placeholder: dialEngine chooses the address.
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := t.httpTransport.RoundTrip(request)
	if dialErr, ok := errors.AsType[*apperror.Error](err); ok {
		return nil, dialErr
	}
	if err != nil {
		return nil, apperror.CodeFailed.Errorf("the connection to the paired engine was lost (%v); the command may have been executed", "与配对引擎的连接已中断（%v）；命令可能已经执行", err)
	}
	if response.StatusCode == http.StatusUnauthorized {
		response.Body.Close()
		return nil, t.errRevoked
	}
	return response, nil
}

func (t *engineTransport) CloseIdleConnections() { t.httpTransport.CloseIdleConnections() }

// dialEngine dials all of the pairing's addresses concurrently, and returns the first connection
// that presents the pinned certificate.
func (t *engineTransport) dialEngine(ctx context.Context, _, _ string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	connections := make(chan net.Conn)
	dialErrors := make(chan error, len(t.pairing.Addresses))
	for _, address := range t.pairing.Addresses {
		go func() {
			dialer := &tls.Dialer{Config: newPinnedTLSConfig(t.pairing.Fingerprint)}
			conn, err := dialer.DialContext(ctx, "tcp", address)
			if err != nil {
				dialErrors <- err
				return
			}
			select {
			case connections <- conn:
			case <-ctx.Done():
				dialErrors <- errors.Join(ctx.Err(), conn.Close())
			}
		}()
	}
	var cause error
	for range t.pairing.Addresses {
		select {
		case conn := <-connections:
			return conn, nil
		case err := <-dialErrors:
			if cause == nil || errors.Is(err, errFingerprintMismatch) {
				cause = err
			}
		}
	}
	return nil, t.newDialError(cause)
}

func (t *engineTransport) newDialError(cause error) error {
	addresses := strings.Join(t.pairing.Addresses, ", ")
	if errors.Is(cause, errFingerprintMismatch) {
		return apperror.CodeFailed.Errorf("the machine at %s has another certificate than the pinned one, so nothing was sent to it; if the engine was reinstalled, pair again with a new code",
			"%s 上的证书与配对时固定的不符，因此未发送任何内容；如果引擎是重新安装的，请用新的配对码重新配对", addresses)
	}
	return apperror.CodeFailed.Errorf("cannot reach the engine at %s (%v); check the network, and that it runs with `systole devices on`",
		"无法连接 %s 上的引擎（%v）；请检查网络，并确认引擎正在运行且已执行 `systole devices on`", addresses, cause)
}

// newPinnedTLSConfig trusts only the certificate with fingerprint, whatever its name, dates and issuer.
func newPinnedTLSConfig(fingerprint string) *tls.Config {
	return &tls.Config{
		MinVersion:         tls.VersionTLS13,
		NextProtos:         []string{"h2"},
		InsecureSkipVerify: true, // VerifyConnection replaces chain verification.
		VerifyConnection: func(state tls.ConnectionState) error {
			if device.ComputeDigest(state.PeerCertificates[0].Raw) != fingerprint {
				return errFingerprintMismatch
			}
			return nil
		},
	}
}
