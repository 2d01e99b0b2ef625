package catalog

import (
	"context"
	"io"
	"maps"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"strings"
	"testing"

	"systole/backend/notify"
	"systole/backend/notify/notifytest"
)

func newEmailValues(serverAddress string, overrides notify.Values) notify.Values {
	values := notify.Values{"server": serverAddress, "security": "none", "from": "Systole <me@example.com>", "to": "a@example.com, 小王 <b@example.com>", "password": notifytest.Secret}
	maps.Copy(values, overrides)
	return values
}

func TestSendEmail_SendsPlainTextWithoutHeaderInjection(t *testing.T) {
	server := notifytest.NewSMTPServer(t, "none")
	body := "<b>满</b>\n.\n" + strings.Repeat("长", 1500)
	if err := sendMessage(t.Context(), "email", newEmailValues(server.Address, nil), "磁盘\r\nBcc: c@example.com", body); err != nil {
		t.Fatal(err)
	}
	message, err := mail.ReadMessage(strings.NewReader(server.ListMessages()[0]))
	if err != nil {
		t.Fatal(err)
	}
	subject, _ := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	if subject != "[Systole] 磁盘 Bcc: c@example.com" || message.Header.Get("Bcc") != "" {
		t.Errorf("Subject is %q and Bcc is %q", subject, message.Header.Get("Bcc"))
	}
	if recipients, _ := message.Header.AddressList("To"); len(recipients) != 2 {
		t.Errorf("recipients are %v, expected 2", recipients)
	}
	if contentType := message.Header.Get("Content-Type"); !strings.HasPrefix(contentType, "text/plain") {
		t.Errorf("Content-Type is %q", contentType)
	}
	decoded, _ := io.ReadAll(quotedprintable.NewReader(message.Body))
	if actual := strings.TrimSpace(strings.ReplaceAll(string(decoded), "\r", "")); actual != body {
		t.Errorf("body is %q", actual)
	}
}

func TestSendEmail_ReportsCauseOfFailure(t *testing.T) {
	plaintextServer := notifytest.NewSMTPServer(t, "none")
	untrustedServer := notifytest.NewSMTPServer(t, "starttls")
	for expectedCause, values := range map[string]notify.Values{
		"535":                   newEmailValues(plaintextServer.Address, notify.Values{"password": wrongCredential}),
		"no such mailbox":       newEmailValues(plaintextServer.Address, notify.Values{"to": "a@example.org"}),
		"set security=tls":      newEmailValues(plaintextServer.Address, notify.Values{"security": "auto"}),
		"set security=starttls": newEmailValues(plaintextServer.Address, notify.Values{"security": "tls"}),
		"certificate":           newEmailValues(untrustedServer.Address, notify.Values{"security": "auto"}),
	} {
		assertFailure(t, sendMessage(t.Context(), "email", values, "x", ""), expectedCause)
	}
	if len(plaintextServer.ListMessages())+len(untrustedServer.ListMessages()) > 0 {
		t.Fatal("a message was delivered")
	}
}

func TestSendEmail_StopsWhenContextIsCancelled(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	ctx, cancel := context.WithCancel(t.Context())
	// The server sends its greeting and never responds to a command.
	go func() {
		conn, _ := listener.Accept()
		defer conn.Close()
		_, _ = io.WriteString(conn, "220 ready\r\n")
		_, _ = conn.Read(make([]byte, 1))
		cancel()
		_, _ = io.Copy(io.Discard, conn)
	}()
	assertFailure(t, sendMessage(ctx, "email", newEmailValues(listener.Addr().String(), nil), "x", ""), "closed")
}
