package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"systole/backend/api/deviceapi"
	"systole/backend/api/heartbeat"
)

func (a *app) newDevicesCommand() *cobra.Command {
	cmd := newCommand("devices", "List the paired devices that use this engine", "devices", cobra.NoArgs, func([]string) error {
		return a.showDevices()
	})
	revokeCmd := newCommand("revoke NAME", "Revoke a device or its invitation", "devices revoke laptop", cobra.ExactArgs(1), func(args []string) error {
		return callAndPrint(a, deviceapi.RevokeDevice, deviceapi.DeviceRequest{Name: args[0]}, (*printer).printDevices)
	})
	offCmd := newCommand("off", "Stop accepting connections; the devices stay paired", "devices off", cobra.NoArgs, func([]string) error {
		return callAndPrint(a, deviceapi.SetDeviceListener, deviceapi.ListenerRequest{}, (*printer).printDevices)
	})
	cmd.AddCommand(a.newDevicesOnCommand(), a.newInviteCommand(), revokeCmd, offCmd)
	return cmd
}

func (a *app) showDevices() error {
	return callAndPrint(a, deviceapi.ListDevices, heartbeat.None{}, (*printer).printDevices)
}

func (a *app) newDevicesOnCommand() *cobra.Command {
	request := deviceapi.ListenerRequest{Enabled: true}
	cmd := newCommand("on", "Accept TLS connections from paired devices", "devices on\ndevices on --listen 192.168.1.20:18791", cobra.NoArgs, func([]string) error {
		if _, err := callEngine(a, deviceapi.SetDeviceListener, request); err != nil {
			return err
		}
		if err := a.startDaemonAfterSave(); err != nil {
			return err
		}
		return a.showDevices()
	})
	cmd.Flags().StringVar(&request.Listen, "listen", "", "the `IP:PORT` to listen on (initially port 18791 of every interface)")
	return cmd
}

func (a *app) newInviteCommand() *cobra.Command {
	var address string
	cmd := newCommand("invite NAME", "Create a one-time code for `systole pair`", "devices invite laptop\ndevices invite laptop --address home.example.org",
		cobra.ExactArgs(1), func(args []string) error {
			return callAndStartDaemon(a, deviceapi.InviteDevice, deviceapi.InviteRequest{Name: args[0], Address: address}, (*printer).printInvitation)
		})
	cmd.Flags().StringVar(&address, "address", "", "the `HOST[:PORT]` at which the device can reach this machine")
	return cmd
}

func (a *app) newPairCommand() *cobra.Command {
	var request deviceapi.PairRequest
	cmd := newCommand("pair [CODE]", "Use another machine's engine; without CODE, show the pairing and reconnect", "pair systole1abc...\npair - < code.txt\npair",
		cobra.ArbitraryArgs, func(args []string) (err error) {
			if len(args) == 0 {
				return a.showPairing()
			}
			if request.Code, err = a.readTextArgument(args); err != nil {
				return err
			}
			return callAndStartDaemon(a, deviceapi.Pair, request, (*printer).printPairing)
		})
	cmd.Flags().BoolVar(&request.SuspendLocalAgents, "set-aside", false, "suspend this machine's own agents and reminders while it is paired")
	return cmd
}

func (a *app) newUnpairCommand() *cobra.Command {
	return newCommand("unpair", "Remove the pairing and use this machine's own engine again", "unpair", cobra.NoArgs, func([]string) error {
		return callAndPrint(a, deviceapi.Unpair, heartbeat.None{}, (*printer).printUnpairResult)
	})
}

// showPairing prints the pairing, and starts the relay if this machine is paired.
func (a *app) showPairing() error {
	pairing, err := callEngine(a, deviceapi.GetPairing, heartbeat.None{})
	if err != nil {
		return err
	}
	if pairing.Paired {
		if err := a.startDaemonAfterSave(); err != nil {
			return err
		}
	}
	if pairing.Problem != nil {
		a.disconnect() // The engine is unreachable, so printReply must not request the agent's language.
	}
	return printReply(a, pairing, (*printer).printPairing)
}

func (p *printer) printDevices(deviceList deviceapi.DeviceList) {
	p.printDeviceListener(deviceList)
	chineseStates := map[deviceapi.DeviceState]string{deviceapi.DeviceInvited: "已邀请", deviceapi.DeviceOnline: "在线", deviceapi.DeviceOffline: "离线"}
	instructions := "`systole devices invite NAME`"
	if !deviceList.Enabled {
		instructions = p.Sprintf("`systole devices on`, then %s", "先 `systole devices on`，再 %s", instructions)
	}
	printList(p, deviceList.Devices, p.Sprintf("No device is paired. To add one: %s.", "还没有配对的设备。添加方法：%s。", instructions),
		p.Sprintf("NAME|STATE|PAIRED|LAST SEEN|PENDING", "名称|状态|配对时间|最近在线|待显示"),
		func(device deviceapi.Device) []string {
			return []string{
				device.Name, p.Sprintf(string(device.State), chineseStates[device.State]),
				p.formatInstant(device.PairedAt), p.formatInstant(device.LastSeen), formatInteger(device.PendingCount),
			}
		})
}

func (p *printer) printDeviceListener(deviceList deviceapi.DeviceList) {
	port, isEveryInterface := strings.CutPrefix(deviceList.Listen, ":")
	switch {
	case !deviceList.Enabled:
		p.printLocalized("Devices are off.", "设备功能已关闭。")
	case deviceList.Problem != nil:
		p.printLocalized("Devices are on, but not listening on %s: %s", "设备功能已开启，但未能监听 %s：%s", deviceList.Listen, deviceList.Problem.Localize(p.Language))
	case isEveryInterface:
		p.printLocalized("Devices are on, at port %s of every interface.", "设备功能已开启，监听所有网络接口的 %s 端口。", port)
	default:
		p.printLocalized("Devices are on, at %s.", "设备功能已开启，监听 %s。", deviceList.Listen)
	}
}

func (p *printer) printInvitation(invitation deviceapi.Invitation) {
	p.printLocalized("On %s, run:", "请在 %s 上运行：", invitation.Name)
	p.printIndented("systole pair " + invitation.Code)
	p.printLocalized("The code works once, until %s, and connects to %s.", "配对码只能使用一次，%s 前有效，指向 %s。",
		p.formatInstant(invitation.ExpiresAt), strings.Join(invitation.Addresses, ", "))
	p.printLocalized("Whoever uses it can read and control every agent on this machine, and approve commands.", "使用它的人可以查看和操控这里的所有智能体，并批准命令。")
}

func (p *printer) printPairing(pairing deviceapi.Pairing) {
	if !pairing.Paired {
		p.printLocalized("This machine is not paired, and uses its own engine.", "本机未配对，使用自己的引擎。")
		return
	}
	p.printLocalized("Paired with %s (%s) as %s.", "已与 %s（%s）配对，本机名称为 %s。", pairing.Server, strings.Join(pairing.Addresses, ", "), pairing.Name)
	if pairing.Problem != nil {
		p.printLocalized("Not connected: %s", "未连接：%s", pairing.Problem.Localize(p.Language))
		return
	}
	p.printLocalized("Commands, the window and notifications on this machine now use that engine. Run `systole autostart on` to reconnect at login.",
		"本机的命令、窗口和通知现在都来自该引擎。运行 `systole autostart on` 可在登录后自动连接。")
}

func (p *printer) printUnpairResult(previousPairing deviceapi.Pairing) {
	p.printLocalized("Unpaired. This machine uses its own engine again.", "已解除配对。本机恢复使用自己的引擎。")
	if previousPairing.Problem != nil {
		p.printLocalized("The other machine could not be notified; run `systole devices revoke %s` there.",
			"未能通知另一台机器；请在那里运行 `systole devices revoke %s`。", cmp.Or(previousPairing.Name, "NAME"))
	}
}
