package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/textutil"
)

func (a *app) newInitCommand() *cobra.Command {
	var flags settingsFlags
	cmd := newCommand("init [KEY=VALUE...]", "Create an agent, or update one and keep its history",
		`init --workspace ~/notes
		init --agent work --preset developer
		init --config heartbeat.json
		init model.base_url=http://localhost:11434/v1 model.name=qwen3`,
		cobra.ArbitraryArgs, func(args []string) error {
			request, err := a.buildConfigRequest(flags, args)
			if err != nil {
				return err
			}
			return callAndPrint(a, agentapi.Init, request, (*printer).printInitResult)
		})
	flags.addToCommand(cmd)
	return cmd
}

func (p *printer) printInitResult(result agentapi.InitResult) {
	if result.Created {
		p.printLocalized("Created the agent %s.", "已创建智能体 %s。", result.Agent)
	} else {
		p.printLocalized("Updated the agent %s.", "已更新智能体 %s。", result.Agent)
	}
	if result.WroteTemplate {
		p.printLocalized("Write what to watch in %s", "请把要关注的事写进 %s", result.ChecklistPath)
	} else {
		p.printLocalized("Its checklist is %s", "清单文件：%s", result.ChecklistPath)
	}
	if result.Created {
		p.printLocalized("Then run `systole start%s`.", "然后运行 `systole start%s`。", formatAgentFlag(result.Agent))
	}
}

// formatAgentFlag returns the suffix that selects agentID in a suggested command.
func formatAgentFlag(agentID string) string {
	if agentID == defaultAgentID {
		return ""
	}
	return " --agent " + agentID
}

func (a *app) newConfigCommand() *cobra.Command {
	getCmd := newCommand("get [KEY]", "Show all settings, or one", "config get\nconfig get model.name", cobra.MaximumNArgs(1), a.showConfig)
	getCmd.ValidArgsFunction = newKeyCompletion("", cobra.ShellCompDirectiveDefault)
	return newParentCommand("config", "Show or change settings", getCmd, a.newSetConfigCommand())
}

func (a *app) newSetConfigCommand() *cobra.Command {
	var flags settingsFlags
	cmd := newCommand("set KEY=VALUE...", "Change settings; if one is invalid, none is saved",
		`config set interval_minutes=15 notify_channel=desktop
		config set quiet_hours_start=null quiet_hours_end=null
		config set --preset autonomous`,
		cobra.ArbitraryArgs, func(args []string) error {
			request, err := a.buildConfigRequest(flags, args)
			if err != nil {
				return err
			}
			if len(request.Config) == 0 && request.Preset == "" {
				return apperror.CodeInvalid.Errorf("nothing to change: give KEY=VALUE", "没有要修改的内容：请给出 KEY=VALUE")
			}
			return callAndPrint(a, agentapi.UpdateConfig, request, (*printer).printConfig)
		})
	flags.addToCommand(cmd)
	return cmd
}

func (a *app) showConfig(args []string) error {
	if len(args) == 0 {
		return callAndPrint(a, agentapi.GetConfig, a.newAgentRequest(), (*printer).printConfig)
	}
	config, err := callEngine(a, agentapi.GetConfig, a.newAgentRequest())
	if err != nil {
		return err
	}
	// The key may name a group, such as "model", or one of its members, such as "model.name".
	values := convertToPatch(config)
	maps.Copy(values, heartbeat.FlattenPatch(values))
	value, ok := values[strings.ToLower(args[0])]
	if !ok {
		return apperror.CodeInvalid.Errorf("%q is not a setting; `systole config get` lists them",
			"%q 不是设置项；`systole config get` 会列出全部设置", textutil.Truncate(args[0], maxQuotedKeyLength))
	}
	return printReply(a, value, (*printer).printSetting)
}

// convertToPatch returns the JSON fields of settings, which must be a struct of plain values.
func convertToPatch(settings any) (patch heartbeat.Patch) {
	data, _ := json.Marshal(settings) // Encoding and decoding plain values cannot fail.
	_ = json.Unmarshal(data, &patch)
	return patch
}

func (p *printer) printConfig(config heartbeat.Config) {
	p.printSetting(heartbeat.FlattenPatch(convertToPatch(config)))
}

// printSetting prints a single value without its key, or a group as the KEY=VALUE lines that `config set` accepts.
func (p *printer) printSetting(value any) {
	group, isGroup := value.(heartbeat.Patch)
	if !isGroup {
		p.printLine(formatSettingValue(value))
		return
	}
	for _, key := range slices.Sorted(maps.Keys(group)) {
		p.printLine(key + "=" + formatSettingValue(group[key]))
	}
}

func formatSettingValue(value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}
