// Package email sends notifications as plain-text email over SMTP.
package email

import (
	"net"
	"net/mail"
	"strconv"

	"systole/backend/base/apperror"
	"systole/backend/notify"
)

const (
	toKey       = "to"
	fromKey     = "from"
	usernameKey = "username"
	passwordKey = "password"
	securityKey = "security"
)

// Values of the security field. securityAuto means implicit TLS on port 465 and STARTTLS otherwise.
const (
	securityAuto     = "auto"
	securityTLS      = "tls"
	securitySTARTTLS = "starttls"
	securityNone     = "none"
)

// NewProvider returns the email provider.
func NewProvider() notify.Provider {
	return notify.Provider{
		Kind:    "email",
		Aliases: []string{"mail", "smtp"},
		Label:   "Email",
		LabelZh: "邮件",
		Help:    "Use your provider's SMTP server. Most ask for an app password rather than the account's own.",
		HelpZh:  "填写邮箱服务商的 SMTP 服务器。多数邮箱需要使用授权码，而不是登录密码。",
		Fields: []notify.Field{
			{Key: notify.ServerKey, Label: "SMTP server", LabelZh: "SMTP 服务器", Required: true, Example: "smtp.example.com:587", Validate: validateServer},
			{Key: toKey, Label: "To", LabelZh: "收件人", Required: true, Example: "me@example.com", Validate: validateAddressList},
			{Key: fromKey, Label: "From", LabelZh: "发件人", Required: true, Example: "me@example.com", Validate: validateAddress},
			{Key: usernameKey, Label: "User name, if not the sender", LabelZh: "用户名（与发件人不同时填写）", RequiresKey: passwordKey},
			{Key: passwordKey, Label: "Password", LabelZh: "密码或授权码", Secret: true},
			{Key: securityKey, Label: "Encryption", LabelZh: "加密方式", Default: securityAuto, Choices: []string{securityAuto, securityTLS, securitySTARTTLS, securityNone}},
		},
		RecipientKey: toKey,
		SendRequest:  sendRequest,
	}
}

// parseServer parses HOST or HOST:PORT. port is 0 if server has none.
func parseServer(server string) (host string, port int, ok bool) {
	host, portText, err := net.SplitHostPort(server)
	if err != nil {
		return server, 0, notify.IsIdentifier(server, "-_.")
	}
	portNumber, err := strconv.ParseUint(portText, 10, 16)
	isValidPort := err == nil && portNumber > 0
	return host, int(portNumber), isValidPort && notify.IsIdentifier(host, "-_.:")
}

func validateServer(value string) *apperror.Error {
	if _, _, ok := parseServer(value); !ok {
		return apperror.CodeInvalid.Errorf("must be a host, or a host and port, such as smtp.example.com:587", "必须是主机名或“主机名:端口”，例如 smtp.example.com:587")
	}
	return nil
}

func validateAddress(value string) *apperror.Error {
	if _, err := mail.ParseAddress(value); err != nil {
		return apperror.CodeInvalid.Errorf("must be a mail address", "必须是邮件地址")
	}
	return nil
}

func validateAddressList(value string) *apperror.Error {
	if addresses, err := mail.ParseAddressList(value); err != nil || len(addresses) == 0 {
		return apperror.CodeInvalid.Errorf("must be mail addresses, with ASCII commas between them", "必须是邮件地址，多个地址之间用半角逗号分隔")
	}
	return nil
}
