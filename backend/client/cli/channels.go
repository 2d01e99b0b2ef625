package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"systole/backend/api/channelapi"
	"systole/backend/api/heartbeat"
)

func (a *app) newChannelsCommand() *cobra.Command {
	cmd := newCommand("channels", "List notification channels and their delivery status", "channels", cobra.NoArgs, func([]string) error {
		return callAndPrint(a, channelapi.ListChannels, a.newAgentRequest(), (*printer).printChannels)
	})
	kindsCmd := newCommand("kinds", "List the supported services and the fields of each", "channels kinds", cobra.NoArgs, func([]string) error {
		return callAndPrint(a, channelapi.ListChannelKinds, heartbeat.None{}, (*printer).printChannelKinds)
	})
	testCmd := newCommand("test NAME", "Send a test message through a channel", "channels test feishu", cobra.ExactArgs(1), func(args []string) error {
		return runTest(a, channelapi.TestChannel, channelapi.ChannelNameRequest{Agent: a.agentID, Name: args[0]})
	})
	removeCmd := newCommand("rm NAME", "Remove a channel and its secrets", "channels rm feishu", cobra.ExactArgs(1), func(args []string) error {
		return callAndPrint(a, channelapi.RemoveChannel, channelapi.ChannelNameRequest{Agent: a.agentID, Name: args[0]}, (*printer).printChannels)
	})
	removeCmd.Aliases = []string{"remove"}
	cmd.AddCommand(kindsCmd, a.newAddChannelCommand(), a.newSetChannelCommand(), testCmd, removeCmd)
	return cmd
}

func (a *app) newAddChannelCommand() *cobra.Command {
	var request channelapi.ChannelRequest
	cmd := newCommand("add KIND [FIELD=VALUE...]", "Add a channel; its secrets are read from a hidden prompt or standard input",
		`channels add feishu
		channels add telegram chat_id=123456789 --min-urgency high < token.txt
		channels add email server=smtp.example.com from=me@example.com to=me@example.com --name mail`,
		cobra.MinimumNArgs(1), func(args []string) error {
			request.Kind = args[0]
			return a.saveChannel(request, args[1:], true)
		})
	cmd.Flags().StringVar(&request.Name, "name", "", "the `NAME` of the channel (default: its kind)")
	addMinUrgencyFlag(cmd, &request)
	return cmd
}

func (a *app) newSetChannelCommand() *cobra.Command {
	request := channelapi.ChannelRequest{Replace: true}
	var readSecrets bool
	cmd := newCommand("set NAME [FIELD=VALUE...]", "Change a channel; its pending notifications are kept",
		"channels set telegram --min-urgency medium\nchannels set feishu --secrets", cobra.MinimumNArgs(1), func(args []string) error {
			channelList, err := callEngine(a, channelapi.ListChannels, a.newAgentRequest())
			if err != nil {
				return err
			}
			request.Name = args[0]
			for _, channel := range channelList.Channels {
				if strings.EqualFold(channel.Name, request.Name) {
					request.Kind = channel.Kind
				}
			}
			return a.saveChannel(request, args[1:], readSecrets)
		})
	cmd.Flags().BoolVar(&readSecrets, "secrets", false, "enter the secrets again; an empty value keeps the current secret")
	addMinUrgencyFlag(cmd, &request)
	return cmd
}

func addMinUrgencyFlag(cmd *cobra.Command, request *channelapi.ChannelRequest) {
	addChoiceFlag(cmd, (*string)(&request.MinUrgency), "min-urgency", "the minimum urgency `LEVEL` to send", urgencyChoices...)
}

// saveChannel completes request with fieldArgs and, if readSecrets is true, with secrets from the user, and sends it.
func (a *app) saveChannel(request channelapi.ChannelRequest, fieldArgs []string, readSecrets bool) error {
	kinds, err := callEngine(a, channelapi.ListChannelKinds, heartbeat.None{})
	if err != nil {
		return err
	}
	request.Agent = a.agentID
	// An unknown kind has no fields to read. It is sent as it is, and the engine returns the error.
	kindIndex := slices.IndexFunc(kinds, func(kind channelapi.ChannelKind) bool { return kind.MatchesName(request.Kind) })
	if kindIndex >= 0 {
		a.disconnect() // Release the data directory's lock while the user looks up a secret.
		if request.Values, err = parseChannelFields(kinds[kindIndex], fieldArgs); err != nil {
			return err
		}
		if readSecrets {
			if err := a.readChannelSecrets(kinds[kindIndex], request.Values); err != nil {
				return err
			}
		}
	}
	return callAndPrint(a, channelapi.SaveChannel, request, (*printer).printSavedChannel)
}

func (p *printer) printSavedChannel(channel channelapi.RemoteChannel) {
	p.printChannels(channelapi.ChannelList{Channels: []channelapi.RemoteChannel{channel}})
	p.printLocalized("Saved. Test it with `systole channels test %s`.", "已保存。可运行 `systole channels test %s` 试发一条。", channel.Name)
}

func (p *printer) printChannels(channelList channelapi.ChannelList) {
	printList(p, channelList.Channels, p.Sprintf("No channel has been added. See `systole channels kinds`.", "尚未添加渠道。请查看 `systole channels kinds`。"),
		p.Sprintf("NAME|KIND|MIN URGENCY|LAST SENT|PENDING|TO", "名称|类型|最低紧急程度|上次发送|待发送|发往"),
		func(channel channelapi.RemoteChannel) []string {
			return []string{
				channel.Name, channel.Kind, formatEnum(p, channel.MinUrgency),
				p.formatInstant(channel.LastSentAt), formatInteger(channel.PendingCount), cmp.Or(channel.Target, "-"),
			}
		})
	for _, channel := range channelList.Channels {
		if channel.LastError == "" {
			continue
		}
		p.printLocalized("%s failed at %s: %s", "%s 于 %s 发送失败：%s", channel.Name, p.formatInstant(channel.LastErrorAt), channel.LastError)
		if channel.RetryAt != 0 {
			p.printIndented(p.Sprintf("Next retry: %s", "下次重试：%s", p.formatInstant(channel.RetryAt)))
		}
	}
	if channelList.DisabledReason != "" && len(channelList.Channels) > 0 {
		p.printLine(channelList.DisabledReason)
	}
}

func (p *printer) printChannelKinds(kinds []channelapi.ChannelKind) {
	for _, kind := range kinds {
		p.printLocalized("%s: %s", "%s：%s", kind.Kind, p.Sprintf(kind.Help, kind.HelpZh))
		var rows [][]string
		for _, field := range kind.Fields {
			attributes := p.Sprintf("optional", "选填")
			if field.Required {
				attributes = p.Sprintf("required", "必填")
			}
			if field.Secret {
				attributes += p.Sprintf(", secret", "，保密")
			}
			sampleValue := cmp.Or(strings.Join(field.Choices, "|"), field.Default, field.Example)
			rows = append(rows, []string{"", field.Key, attributes, p.Sprintf(field.Label, field.LabelZh), sampleValue})
		}
		p.printTable(rows)
	}
}
