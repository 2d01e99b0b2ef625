package openclaw

import (
	"cmp"
	"maps"
	"path/filepath"
	"strings"

	"github.com/joho/godotenv"

	"systole/backend/base/textmatch"
)

// config is the subset of openclaw.json that the import uses. Field names match the JSON keys.
type config struct {
	Agents struct {
		Defaults struct {
			agentConfig
			UserTimezone string
			Models       map[string]modelOptions
			SystemAgent  struct{ AgentID string }
		}
		List    []agentConfig
		Entries map[string]agentConfig
	}
	Models struct{ Providers map[string]providerConfig }
	Env    map[string]any
}

type agentConfig struct {
	ID        string
	Default   bool
	Workspace string
	// Model is a model reference, or an object with the reference in "primary".
	Model     any
	Heartbeat *heartbeatConfig
}

type heartbeatConfig struct {
	Every       any
	Model       string
	ActiveHours *struct{ Start, End, Timezone string }
}

// getHeartbeat returns the agent's heartbeat section, or the zero value if it has none.
func (c agentConfig) getHeartbeat() heartbeatConfig {
	if c.Heartbeat == nil {
		return heartbeatConfig{}
	}
	return *c.Heartbeat
}

// loadVariables reads the config's env section and the .env file. As in OpenClaw, .env takes precedence.
func (in *Installation) loadVariables() {
	in.storedVariables = map[string]string{}
	nestedVariables, _ := in.config.Env["vars"].(map[string]any)
	for _, variables := range []map[string]any{nestedVariables, in.config.Env} {
		for name, value := range variables {
			if text, ok := value.(string); ok && !hasVariableReference(text) {
				in.storedVariables[name] = text
			}
		}
	}
	// An unreadable .env is not an error: the import then reports the name of the required variable.
	text, _ := readTextFile(filepath.Join(in.StateDir, ".env"))
	fileVariables, _ := godotenv.Unmarshal(text)
	maps.Copy(in.storedVariables, fileVariables)
}

func hasVariableReference(text string) bool { return strings.Contains(text, "${") }

// variableReferenceRegexp matches ${NAME}, ${NAME:-default} and the escaped form $${NAME}.
var variableReferenceRegexp = textmatch.CompileLazily(`\$?\$\{[A-Z_][A-Z0-9_]*(?::-[^}]*)?\}`)

// expandVariables substitutes the variable references in text. A reference to an unset variable is
// kept, so that it appears in the resulting error or note.
func (in *Installation) expandVariables(text string) string {
	return strings.TrimSpace(variableReferenceRegexp().ReplaceAllStringFunc(text, func(reference string) string {
		if strings.HasPrefix(reference, "$$") {
			return reference[1:]
		}
		name, defaultValue, _ := strings.Cut(reference[len("${"):len(reference)-len("}")], ":-")
		return cmp.Or(in.getenv(name), in.storedVariables[name], defaultValue, reference)
	}))
}

// resolvePath converts a path from the config to an absolute path. It returns "" for an empty path.
func (in *Installation) resolvePath(path string) string {
	path = in.expandVariables(path)
	switch {
	case path == "":
		return ""
	case path == "~", strings.HasPrefix(path, "~/"), strings.HasPrefix(path, `~\`):
		return filepath.Join(in.home, strings.ReplaceAll(path[1:], `\`, "/"))
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(cmp.Or(in.StateDir, in.home), path)
}
