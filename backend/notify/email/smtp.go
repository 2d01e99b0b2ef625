package email

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	netmail "net/mail"
	"net/textproto"
	"strconv"
	"strings"

	"github.com/wneessen/go-mail"

	"systole/backend/base/apperror"
	"systole/backend/notify"
)

const (
	implicitTLSPort = 465
	submissionPort  = 587
	plaintextPort   = 25
)

func sendRequest(ctx context.Context, request notify.Request) error {
	message, err := buildMessage(request)
	if err != nil {
		return err
	}
	client, err := newClient(ctx, request.Values, message.GetFrom()[0].Address)
	if err != nil {
		return err
	}
	connection, err := client.DialToSMTPClientWithContext(ctx)
	if err != nil {
		return classifyError(ctx, err)
	}
	// An error from QUIT is ignored: a retry would send an accepted message twice.
	defer func() { _ = client.CloseWithSMTPClient(connection) }()
	if err := client.SendWithSMTPClient(connection, message); err != nil {
		return classifyError(ctx, err)
	}
	return nil
}

// classifyError turns SMTP rejections and encryption mismatches into a *notify.Failure. For a
// mismatch, the message names the field to change.
func classifyError(ctx context.Context, err error) error {
	_, isMessageRejected := errors.AsType[*mail.SendError](err)
	_, isSMTPReply := errors.AsType[*textproto.Error](err)
	if (isMessageRejected || isSMTPReply) && ctx.Err() == nil {
		failure := notify.NewRejection("the mail server refused it (%v)", "邮件服务器拒绝了该邮件（%v）", err)
		// A rejected login counts as no response, because repeating it for the next message could lock the account.
		failure.ServerResponded = isMessageRejected
		return failure
	}
	if _, isPlaintextServer := errors.AsType[tls.RecordHeaderError](err); isPlaintextServer {
		return &notify.Failure{Cause: apperror.CodeFailed.Errorf("the mail server does not start with TLS on this port; set security=starttls, or give its TLS port, usually 465",
			"邮件服务器在该端口不直接使用 TLS；请设置 security=starttls，或改用其 TLS 端口（通常为 465）")}
	}
	if strings.Contains(err.Error(), "does not support STARTTLS") { // go-mail has no sentinel error for this.
		return &notify.Failure{Cause: apperror.CodeFailed.Errorf("the mail server offers no STARTTLS on this port; set security=tls and its TLS port, usually 465, or security=none for a relay that you trust",
			"邮件服务器在该端口不支持 STARTTLS；请设置 security=tls 并使用其 TLS 端口（通常为 465），如果是可信的中继则可设置 security=none")}
	}
	return err
}

func buildMessage(request notify.Request) (*mail.Msg, error) {
	recipients, err := netmail.ParseAddressList(request.Values[toKey])
	if err != nil {
		return nil, err
	}
	message := mail.NewMsg()
	message.Subject(request.FormatSubject())
	message.SetBodyString(mail.TypeTextPlain, cmp.Or(request.Body, request.Title))
	message.SetDateWithValue(request.SentAt)
	message.SetMessageIDWithValue(request.ID + "@systole.invalid")
	message.SetGenHeader("Auto-Submitted", "auto-generated") // Suppresses out-of-office replies.
	message.ToMailAddress(recipients...)
	return message, message.From(request.Values[fromKey])
}

// newClient returns a client whose connections close when ctx ends. sender is the default user name.
func newClient(ctx context.Context, values notify.Values, sender string) (*mail.Client, error) {
	host, port, _ := parseServer(values[notify.ServerKey])
	security := values[securityKey]
	usesImplicitTLS := security == securityTLS || security == securityAuto && port == implicitTLSPort
	startTLSPolicy, defaultPort := mail.TLSMandatory, submissionPort
	switch {
	case usesImplicitTLS:
		startTLSPolicy, defaultPort = mail.NoTLS, implicitTLSPort // dialServer encrypts the connection instead.
	case security == securityNone:
		startTLSPolicy, defaultPort = mail.NoTLS, plaintextPort
	}
	port = cmp.Or(port, defaultPort)

	options := []mail.Option{
		mail.WithPort(port),
		mail.WithTLSPolicy(startTLSPolicy),
		mail.WithTimeout(2 * notify.SendTimeout), // Longer than the deadline of ctx, which must expire first.
		mail.WithoutRset(),
		mail.WithDialContextFunc(func(context.Context, string, string) (net.Conn, error) {
			return dialServer(ctx, host, port, usesImplicitTLS)
		}),
	}
	if password := values[passwordKey]; password != "" {
		// Both mechanisms refuse to send a password unencrypted, except to localhost.
		options = append(options,
			mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin),
			mail.WithUsername(cmp.Or(values[usernameKey], sender)),
			mail.WithPassword(password))
	}
	return mail.NewClient(host, options...)
}

func dialServer(ctx context.Context, host string, port int, usesImplicitTLS bool) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { conn.Close() }) // go-mail observes a context only while it dials.
	if usesImplicitTLS {
		return tls.Client(conn, &tls.Config{ServerName: host}), nil
	}
	return conn, nil
}
