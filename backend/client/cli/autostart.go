package cli

import (
	"github.com/spf13/cobra"

	"systole/backend/api/heartbeat"
	"systole/backend/api/systemapi"
)

func (a *app) newAutostartCommand() *cobra.Command {
	cmd := newCommand("autostart [on|off]", "Show or set whether the engine starts at login", "autostart on\nautostart",
		cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs), func(args []string) error {
			if len(args) == 0 {
				return callAndPrint(a, systemapi.GetAutostart, heartbeat.None{}, (*printer).printAutostart)
			}
			return callAndPrint(a, systemapi.SetAutostart, systemapi.AutostartRequest{Enabled: args[0] == "on"}, (*printer).printAutostart)
		})
	cmd.ValidArgs = []string{"on", "off"}
	cmd.ValidArgsFunction = nil // cobra allows only one of ValidArgs and ValidArgsFunction.
	return cmd
}

func (p *printer) printAutostart(status systemapi.Autostart) {
	if status.Enabled {
		p.printLocalized("Systole starts at login, through %s", "Systole 会在登录时启动，登录项为 %s", status.Path)
	} else {
		p.printLocalized("Systole does not start at login. Enable it with `systole autostart on`.", "Systole 不会在登录时启动。可用 `systole autostart on` 开启。")
	}
}
