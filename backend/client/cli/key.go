package cli

import (
	"github.com/spf13/cobra"

	"systole/backend/api/agentapi"
	"systole/backend/api/modelapi"
)

func (a *app) newKeyCommand() *cobra.Command {
	var isFallback bool
	setCmd := newCommand("set", "Store the key, read from a hidden prompt or standard input", "key set\nkey set < key.txt\nkey set --fallback",
		rejectKeyArgument, func([]string) error { return a.setKey(isFallback) })
	removeCmd := newCommand("rm", "Remove the stored key", "key rm\nkey rm --fallback", rejectKeyArgument, func([]string) error { return a.removeKey(isFallback) })
	return newParentCommand("key", "Store or remove the API key of the model server", addFallbackFlag(setCmd, &isFallback), addFallbackFlag(removeCmd, &isFallback))
}

// rejectKeyArgument is cobra.NoArgs with an error that does not repeat the argument.
func rejectKeyArgument(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	return newUsageError("a key is never an argument, which other programs can see: type it at the prompt or pipe it in",
		"密钥不能作为参数（其他程序能看到参数）：请在提示符下输入或通过管道传入")
}

func (a *app) setKey(isFallback bool) error {
	key, err := a.readSecret(a.locale.Language.Sprintf("API key: ", "API 密钥："))
	if err != nil {
		return err
	}
	request := modelapi.KeyRequest{Agent: a.agentID, Key: key, Fallback: isFallback}
	return callAndPrint(a, modelapi.SetKey, request, func(p *printer, status agentapi.Status) {
		keyBackend := status.KeyBackend
		if isFallback {
			keyBackend = status.FallbackKeyBackend
		}
		p.printLocalized("Stored. The key in use comes from: %s.", "已保存。当前使用的密钥来自：%s。", formatEnum(p, keyBackend))
	})
}

func (a *app) removeKey(isFallback bool) error {
	return callAndPrint(a, modelapi.SetKey, modelapi.KeyRequest{Agent: a.agentID, Fallback: isFallback}, func(p *printer, _ agentapi.Status) {
		p.printLocalized("No key is stored now.", "已删除保存的密钥。")
	})
}
