package cli

import (
	"github.com/spf13/cobra"

	"systole/backend/api/heartbeat"
	"systole/backend/api/systemapi"
)

func (a *app) newHooksCommand() *cobra.Command {
	cmd := newCommand("hooks", "Show the webhook listener, which receives events and check-ins over HTTP", "hooks", cobra.NoArgs, func([]string) error {
		return callAndPrint(a, systemapi.GetWebhookListener, heartbeat.None{}, (*printer).printWebhookListener)
	})
	offCmd := newCommand("off", "Stop the webhook listener", "hooks off", cobra.NoArgs, func([]string) error {
		return callAndPrint(a, systemapi.SetWebhookListener, systemapi.WebhookListenerRequest{}, (*printer).printWebhookListener)
	})
	cmd.AddCommand(a.newHooksOnCommand(), offCmd)
	return cmd
}

func (a *app) newHooksOnCommand() *cobra.Command {
	request := systemapi.WebhookListenerRequest{Enabled: true}
	var readToken bool
	cmd := newCommand("on", "Start the webhook listener; a new token is shown only once", "hooks on\nhooks on --token-stdin < token.txt", cobra.NoArgs, func([]string) (err error) {
		if readToken {
			if request.Token, err = a.readSecret(a.locale.Language.Sprintf("Token: ", "令牌：")); err != nil {
				return err
			}
		}
		return a.enableWebhookListener(request)
	})
	cmd.Flags().StringVar(&request.Listen, "listen", "", "the `HOST:PORT` to listen on")
	cmd.Flags().BoolVar(&request.NewToken, "new-token", false, "replace the token with a new one")
	cmd.Flags().BoolVar(&readToken, "token-stdin", false, "read your own token from standard input")
	cmd.MarkFlagsMutuallyExclusive("new-token", "token-stdin")
	return cmd
}

// enableWebhookListener prints a new token even if the listener then fails to start, because the token
// cannot be shown again.
func (a *app) enableWebhookListener(request systemapi.WebhookListenerRequest) error {
	listener, err := callEngine(a, systemapi.SetWebhookListener, request)
	if err != nil {
		return err
	}
	startErr := a.startWebhookListener(&listener)
	if err := printReply(a, listener, (*printer).printWebhookListener); err != nil {
		return err
	}
	return startErr
}

// startWebhookListener starts the background engine, and updates listener with its address and problem there.
func (a *app) startWebhookListener(listener *systemapi.WebhookListener) error {
	if err := a.startDaemonAfterSave(); err != nil {
		return err
	}
	current, err := callEngine(a, systemapi.GetWebhookListener, heartbeat.None{})
	if err != nil {
		return err
	}
	listener.Listen = current.Listen
	listener.Problem = current.Problem
	if listener.Problem != "" && a.client.IsDaemon {
		return exitCodeError(exitFailure)
	}
	return nil
}

func (p *printer) printWebhookListener(listener systemapi.WebhookListener) {
	switch {
	case !listener.Enabled:
		p.printLocalized("Hooks are off.", "HTTP 钩子已关闭。")
	case listener.Problem != "":
		p.printLocalized("Hooks are on, but not listening on %s: %s", "HTTP 钩子已开启，但未能监听 %s：%s", listener.Listen, listener.Problem)
	default:
		p.printLocalized("Hooks are on: POST http://%s/hooks/wake", "HTTP 钩子已开启：POST http://%s/hooks/wake", listener.Listen)
	}
	if listener.Token != "" {
		p.printLocalized("Token, shown only now: %s", "令牌（仅显示这一次）：%s", listener.Token)
	}
}
