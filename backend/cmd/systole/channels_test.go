//go:build unix

package main

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"systole/backend/api/channelapi"
	"systole/backend/notify/notifytest"
)

func (cli *cliHarness) startHTTPServer(handler http.Handler) string {
	server := httptest.NewServer(handler)
	cli.Cleanup(server.Close)
	return server.URL
}

// addChannel passes values on standard input with a byte order mark and CRLF, as Notepad saves them.
func (cli *cliHarness) addChannel(kind string, values map[string]string, args ...string) string {
	cli.Helper()
	stdin := "\ufeff"
	for key, value := range values {
		stdin += key + "=" + value + "\r\n"
	}
	stdout, _ := cli.runExpectingStatus(0, stdin, append([]string{"channels", "add", kind}, args...)...)
	return stdout
}

// assertSecretNotLeaked fails if secret is in output, or in any file outside the secrets directory.
func (cli *cliHarness) assertSecretNotLeaked(secret, output string) {
	cli.Helper()
	for _, path := range cli.findFilesContaining(secret) {
		if filepath.Dir(path) != cli.dataDir.SecretsDirectory() {
			cli.Errorf("secret %s leaked into %s", secret, path)
		}
	}
	if strings.Contains(output, secret) {
		cli.Errorf("secret %s leaked into the output:\n%s", secret, output)
	}
}

func TestChannels_DeliverAlertThroughEveryKind(t *testing.T) {
	cli, services := newCLIHarness(t).initAgent(), &notifytest.Server{}
	baseURL, output := cli.startHTTPServer(services), ""
	for _, kind := range notifytest.ListHTTPKinds() {
		output += cli.addChannel(kind, notifytest.NewChannelValues(kind, baseURL))
	}
	cli.runCommand("wake", "<!channel> <@all> 部署失败, password=hunter2hunter2")
	cli.runCommand("tick")
	for _, kind := range notifytest.ListHTTPKinds() {
		cli.waitUntil(kind, func() bool { return len(services.ListMessages(kind)) == 1 })
		message := services.ListMessages(kind)[0]
		cli.assertContains(message.Text, "部署失败, password=[masked]")
		cli.assertEqual(message.HasActiveContent, false)
	}
	cli.assertContains(cli.runCommand("channels", "test", "slack"), "Sent through slack")
	cli.assertEqual(services.CountThrottledRequests(), 0)
	output += cli.runCommand("channels") + cli.runCommand("channels", "--json") + cli.runCommand("history", "--json") + cli.runCommand("config", "get")
	cli.runCommand("quit")
	for _, secret := range []string{notifytest.Key, notifytest.Secret, notifytest.WebhookSecret} {
		cli.assertSecretNotLeaked(secret, output)
	}
}

func TestEmailChannel_UsesTLS(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux reads trusted certificates from SSL_CERT_FILE")
	}
	cli := newCLIHarness(t).initAgent()
	for _, security := range []string{"tls", "starttls"} {
		server := notifytest.NewSMTPServer(t, security)
		cli.environment = append(cli.environment, "SSL_CERT_FILE="+cli.writeFile(filepath.Join(cli.homeDir, "trusted.pem"), string(server.Certificate)))
		cli.runExpectingStatus(0, notifytest.Secret+"\n", "channels", "add", "email", "--name", security, "server="+server.Address, "security="+security, "from=me@example.com", "to=me@example.com")
		cli.runCommand("channels", "test", security)
		cli.assertContains(server.ListMessages()[0], "Subject: [Systole] Systole can reach you")
	}
}

func TestChannels_ReportInvalidURLAndKeepPendingAlert(t *testing.T) {
	cli, services := newCLIHarness(t).initAgent(), &notifytest.Server{}
	validURL := notifytest.NewChannelValues("wecom", cli.startHTTPServer(services))["url"]
	_, errorOutput := cli.runExpectingStatus(2, "", "channels", "add", "wecom", "url="+validURL)
	cli.assertContains(errorOutput, "never an argument")
	_, positionalError := cli.runExpectingStatus(2, "", "channels", "add", "wecom", validURL)
	cli.assertCommandFails(2, "url: is required", "channels", "add", "wecom")
	cli.assertCommandFails(2, "feishu, wecom", "channels", "add", "pager")
	cli.assertCommandFails(2, "no channel of that name", "channels", "test", "wecom")

	cli.runExpectingStatus(0, validURL+"-revoked\n", "channels", "add", "wecom")
	_, duplicateError := cli.runExpectingStatus(2, validURL, "channels", "add", "wecom")
	cli.assertContains(duplicateError, "already a channel")
	testOutput, _ := cli.runExpectingStatus(1, "", "channels", "test", "wecom")
	cli.assertContains(testOutput, "93000")
	cli.runCommand("wake", "The backup failed")
	cli.runCommand("tick")
	cli.assertEqual(queryJSON[channelapi.ChannelList](cli, "channels").Channels[0].PendingCount, 1)
	doctorOutput, _ := cli.newCommand("doctor").Output()
	cli.assertContains(string(doctorOutput), "the address is wrong")
	cli.assertContains(cli.runCommand("channels"), "the address is wrong")

	cli.runExpectingStatus(0, validURL, "channels", "set", "wecom", "--secrets")
	cli.waitUntil("the alert", func() bool { return len(services.ListMessages("wecom")) == 1 })
	cli.runCommand("channels", "rm", "wecom")
	cli.runCommand("quit")
	cli.assertSecretNotLeaked(notifytest.Key, errorOutput+positionalError+duplicateError+testOutput+string(doctorOutput))
	remainingSecrets, _ := filepath.Glob(filepath.Join(cli.dataDir.SecretsDirectory(), "*"))
	cli.assertEqual(len(remainingSecrets), 0)
}

func TestBeat_PingsMonitorAndAdaptsInterval(t *testing.T) {
	cli := newCLIHarness(t)
	var pings atomic.Int64
	cli.initAgent("adaptive_interval=true", "ping.url="+cli.startHTTPServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { pings.Add(1) })))
	cli.runCommand("start", "--now", "2020-01-01T09:00:00Z") // Makes a beat due as soon as an engine runs.
	cli.runCommand("start")
	cli.waitUntil("the ping", func() bool { return pings.Load() == 1 })
	cli.assertContains(cli.runCommand("status"), "45 min: you are away and nothing has changed")
}
