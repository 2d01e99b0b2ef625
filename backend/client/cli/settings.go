package cli

import (
	"maps"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/redact"
	"systole/backend/base/textutil"
)

// settingsFlags holds the flags that `init` and `config set` share. A nil pointer is an absent flag.
type settingsFlags struct {
	preset     string
	configPath *string
	workspace  *string
}

func (f *settingsFlags) addToCommand(cmd *cobra.Command) {
	var presetNames []string
	for _, preset := range heartbeat.ListPresets() {
		presetNames = append(presetNames, preset.Name)
	}
	addChoiceFlag(cmd, &f.preset, "preset", "start from the preset `NAME`", presetNames...)
	cmd.Flags().Func("config", "read settings from a JSON `FILE`", func(path string) error {
		f.configPath = &path
		return nil
	})
	cmd.Flags().Func("workspace", "the `DIRECTORY` that contains HEARTBEAT.md", func(path string) error {
		f.workspace = &path
		return nil
	})
	_ = cmd.MarkFlagDirname("workspace")
	cmd.ValidArgsFunction = newKeyCompletion("=", cobra.ShellCompDirectiveNoSpace)
}

// newKeyCompletion returns a shell completion of setting keys, each followed by suffix.
func newKeyCompletion(suffix string, directive cobra.ShellCompDirective) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, prefix string) (completions []string, _ cobra.ShellCompDirective) {
		for _, key := range heartbeat.ListSettingKeys() {
			if strings.HasPrefix(key, prefix) {
				completions = append(completions, key+suffix)
			}
		}
		return completions, directive | cobra.ShellCompDirectiveNoFileComp
	}
}

// buildConfigRequest merges the settings in order of increasing precedence: --preset, --config,
// --workspace, then the KEY=VALUE assignments.
func (a *app) buildConfigRequest(flags settingsFlags, assignments []string) (agentapi.ConfigRequest, error) {
	request := agentapi.ConfigRequest{Agent: a.agentID, Preset: flags.preset, Config: heartbeat.Patch{}, Locale: a.locale}
	if flags.configPath != nil {
		patch, err := readSettingsFile(*flags.configPath)
		if err != nil {
			return request, err
		}
		if err := mergeSettings(request.Config, patch, filepath.Dir(*flags.configPath)); err != nil {
			return request, err
		}
	}
	if flags.workspace != nil {
		assignments = append([]string{"workspace=" + *flags.workspace}, assignments...)
	}
	for _, assignment := range assignments {
		key, value, err := parseAssignment(assignment)
		if err != nil {
			return request, err
		}
		if err := mergeSettings(request.Config, heartbeat.Patch{key: value}, "."); err != nil {
			return request, err
		}
	}
	return request, nil
}

// parseAssignment splits KEY=VALUE. Its error masks secrets, because an argument without "=" may be a key.
func parseAssignment(assignment string) (key, value string, err error) {
	key, value, ok := strings.Cut(assignment, "=")
	if !ok {
		return "", "", apperror.CodeInvalid.Errorf("%q is not of the form KEY=VALUE", "%q 不是 KEY=VALUE 的形式",
			textutil.Truncate(redact.MaskSecrets(assignment), maxQuotedKeyLength))
	}
	return key, value, nil
}

// mergeSettings copies changes into destination. A relative workspace is resolved against baseDirectory.
func mergeSettings(destination, changes heartbeat.Patch, baseDirectory string) error {
	changes = heartbeat.FlattenPatch(changes)
	workspace, _ := changes["workspace"].(string)
	workspace = strings.TrimSpace(workspace)
	if workspace != "" {
		absolutePath, err := resolvePath(baseDirectory, workspace)
		if err != nil {
			return err
		}
		changes["workspace"] = absolutePath
	}
	maps.Copy(destination, changes)
	return nil
}
