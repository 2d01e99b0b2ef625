package importapi

import (
	"systole/backend/api/heartbeat"
	"systole/backend/base/locale"
)

// Request previews or runs an import from OpenClaw. It requires no agent.
type Request struct {
	// The absolute path of OpenClaw's directory or configuration file. Defaults to the standard location.
	From string `json:"from,omitempty"`
	// The caller's OPENCLAW_* path variables, which may differ from those of a background engine.
	Env map[string]string `json:"env,omitempty"`
	// The IDs of the OpenClaw agents to import. Defaults to all.
	AgentIDs []string `json:"only,omitempty"`
	// Whether to store the API keys of the agents whose `key` is `found`.
	CopyKeys bool          `json:"copy_keys,omitempty"`
	Locale   locale.Locale `json:"locale"`
}

// Plan describes what an import would do, or has done. Its text is in the language of the request.
type Plan struct {
	// False if no path was given and OpenClaw is not at the standard location. Agents is then empty.
	Found bool `json:"found"`
	// The path of OpenClaw's configuration file.
	From   string          `json:"from"`
	Agents []ImportedAgent `json:"agents"`
	// False in a preview.
	Done bool `json:"done"`
}

// Action is what an import does with one agent.
type Action string

// Import actions.
const (
	// ActionCreate creates a stopped agent.
	ActionCreate Action = "create"
	// ActionLink adds the conversation source to the agent that already uses the workspace, keeping its settings.
	ActionLink Action = "link"
	// ActionKeep skips an agent that was imported before.
	ActionKeep Action = "keep"
)

// KeyState is the status of an imported agent's API key.
type KeyState string

// API key states.
const (
	// KeyNone means that no key was found, or that there is no model.
	KeyNone KeyState = "none"
	// KeyFound means that OpenClaw's configuration contains a key, which is copied only with Request.CopyKeys.
	KeyFound KeyState = "found"
	// KeyCopied replaces KeyFound when Request.CopyKeys is set.
	KeyCopied KeyState = "copied"
	// KeyInEnv means that the agent reads the variable in model.api_key_env, as OpenClaw does.
	KeyInEnv KeyState = "env"
)

// ImportedAgent maps an OpenClaw agent to a Systole agent.
type ImportedAgent struct {
	// The agent's ID in OpenClaw.
	OpenClawID string `json:"openclaw_id"`
	// The agent's ID in Systole. It differs from OpenClawID if that name was in use.
	Agent string `json:"agent"`
	// `create` creates a stopped agent. `link` adds the conversation source to the agent that already uses the
	// workspace, keeping its settings. `keep` skips an agent that was imported before.
	Action Action `json:"action"`
	// The agent's settings after the import.
	Config heartbeat.Config `json:"config"`
	// Whether OpenClaw runs a heartbeat for this agent, so that a client should offer to start it.
	HasHeartbeat bool `json:"beats"`
	// The directory of the agent's conversations, or "".
	Source string `json:"source"`
	// States where the text of those conversations will be sent.
	Disclosure string `json:"disclosure"`
	// `none`: no key or no model. `found`: OpenClaw's configuration has a key that is not copied. `copied`: that key
	// is stored. `env`: the key is read from the variable in `model.api_key_env`.
	Key KeyState `json:"key"`
	// The path to which OpenClaw's doctor command moved HEARTBEAT.md, if the workspace has none.
	MovedChecklist string `json:"moved_checklist"`
	// What could not be imported, and the remaining manual steps.
	Notes []string `json:"notes"`
}
