package notifytest

import (
	"crypto/tls"
	"encoding/pem"
	"io"
	"net"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

// SMTPServer accepts mail to example.com from the user me@example.com, whose password is Secret.
type SMTPServer struct {
	Address string
	// Certificate is the PEM certificate that a client must trust.
	Certificate []byte

	mu       sync.Mutex
	messages []string
}

// NewSMTPServer starts a server. security is "tls", "starttls" or "none".
func NewSMTPServer(t *testing.T, security string) *SMTPServer {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	certificateSource := httptest.NewTLSServer(nil) // Only for its certificate, which is valid for 127.0.0.1.
	defer certificateSource.Close()
	fake := &SMTPServer{
		Address:     listener.Addr().String(),
		Certificate: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificateSource.Certificate().Raw}),
	}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &smtpSession{server: fake}, nil }))
	server.MaxLineLength = 1000
	server.AllowInsecureAuth = security == "none"
	tlsConfig := &tls.Config{Certificates: certificateSource.TLS.Certificates}
	switch security {
	case "tls":
		listener = tls.NewListener(listener, tlsConfig)
	case "starttls":
		server.TLSConfig = tlsConfig
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { server.Close() })
	return fake
}

// ListMessages returns the raw text of each accepted message.
func (s *SMTPServer) ListMessages() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.messages)
}

// smtpSession implements smtp.AuthSession.
type smtpSession struct {
	server          *SMTPServer
	isAuthenticated bool
}

func (s *smtpSession) AuthMechanisms() []string { return []string{sasl.Plain} }
func (s *smtpSession) Reset()                   {}
func (s *smtpSession) Logout() error            { return nil }

func (s *smtpSession) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, username, password string) error {
		s.isAuthenticated = username == "me@example.com" && password == Secret
		if !s.isAuthenticated {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func (s *smtpSession) Mail(string, *smtp.MailOptions) error {
	if !s.isAuthenticated {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (s *smtpSession) Rcpt(recipient string, _ *smtp.RcptOptions) error {
	if !strings.HasSuffix(recipient, "@example.com") {
		return &smtp.SMTPError{Code: 550, Message: "no such mailbox"}
	}
	return nil
}

func (s *smtpSession) Data(reader io.Reader) error {
	message, err := io.ReadAll(reader)
	s.server.mu.Lock()
	defer s.server.mu.Unlock()
	s.server.messages = append(s.server.messages, string(message))
	return err
}
