package openclaw

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/locale"
	"systole/backend/base/textutil"
)

const maxAgentCount = 200

// Agent is an OpenClaw agent, converted to Systole settings.
type Agent struct {
	ID string
	// Workspace is "" if the directory does not exist on this machine.
	Workspace string
	Settings  heartbeat.Patch
	// HasHeartbeat is true if OpenClaw runs a heartbeat for the agent.
	HasHeartbeat bool
	// IntervalKey is the OpenClaw config key that disables the heartbeat when it is set to 0m.
	IntervalKey string
	// TranscriptDir is the directory of the agent's conversations, or "" if it has none.
	TranscriptDir string
	// APIKey is the model's key, if OpenClaw's config or .env contains it.
	APIKey string
	// Notes are localized messages for the import preview.
	Notes []string

	lang locale.Language
}

func (a *Agent) addNote(format, formatZh string, args ...any) {
	a.Notes = append(a.Notes, a.lang.Sprintf(format, formatZh, args...))
}

// agentEntry is an agent's config with its key path, such as agents.list[0].
type agentEntry struct {
	agentConfig
	keyPath string
}

// ConvertAgents converts every agent. An error names the invalid part of the config.
func (in *Installation) ConvertAgents(lang locale.Language) ([]Agent, error) {
	entries := in.listAgentEntries()
	if err := normalizeAgentIDs(entries); err != nil {
		return nil, in.addErrorLocation(err)
	}
	defaultAgentID := in.findDefaultAgentID(entries)
	// If any agent has its own heartbeat section, OpenClaw runs heartbeats only for those that do.
	hasExplicitHeartbeats := slices.ContainsFunc(entries, func(entry agentEntry) bool { return entry.Heartbeat != nil })
	var agents []Agent
	for _, entry := range entries {
		isDefault := entry.ID == defaultAgentID
		hasHeartbeat := entry.Heartbeat != nil || isDefault && !hasExplicitHeartbeats
		agent := Agent{ID: entry.ID, Settings: heartbeat.Patch{}, HasHeartbeat: hasHeartbeat, lang: lang}
		in.convertDirectories(&agent, entry.agentConfig, isDefault)
		if err := in.convertSchedule(&agent, entry); err != nil {
			return nil, in.addErrorLocation(err)
		}
		in.convertModel(&agent, entry.agentConfig)
		agents = append(agents, agent)
	}
	return agents, nil
}

func (in *Installation) addErrorLocation(err error) error {
	keyErr, ok := errors.AsType[configKeyError](err)
	if !ok {
		keyErr = configKeyError{"agents", apperror.From(err)}
	}
	return keyErr.addLocation(in.ConfigPath)
}

// listAgentEntries returns agents.entries, or else agents.list, or else the implicit agent "main".
func (in *Installation) listAgentEntries() []agentEntry {
	agents := in.config.Agents
	var entries []agentEntry
	for _, id := range slices.Sorted(maps.Keys(agents.Entries)) {
		entry := agentEntry{agents.Entries[id], "agents.entries." + id}
		entry.ID = id
		entries = append(entries, entry)
	}
	if len(entries) > 0 {
		return entries
	}
	for i, agent := range agents.List {
		entries = append(entries, agentEntry{agent, fmt.Sprintf("agents.list[%d]", i)})
	}
	if len(entries) > 0 {
		return entries
	}
	return []agentEntry{{ID: "main"}}
}

// normalizeAgentIDs converts each ID to lower case with hyphens, and validates the IDs and their count.
func normalizeAgentIDs(entries []agentEntry) error {
	if len(entries) > maxAgentCount {
		return apperror.CodeInvalid.Errorf("it is over the limit of %d agents", "超过 %d 个智能体的上限", maxAgentCount)
	}
	seenIDs := map[string]bool{}
	for i := range entries {
		entry := &entries[i]
		entry.ID = strings.ToLower(strings.Join(strings.Fields(entry.ID), "-"))
		if heartbeat.ValidateName(entry.ID) != nil {
			return configKeyError{entry.keyPath, apperror.CodeInvalid.Errorf(
				"%s needs an id of letters, digits, '-' and '_', not %q", "%s 需要由字母、数字、“-”和“_”组成的 id，而不是 %q",
				textutil.Truncate(entry.keyPath, maxQuotedNameLength), textutil.Truncate(entry.ID, maxQuotedNameLength))}
		}
		if seenIDs[entry.ID] {
			return configKeyError{entry.keyPath, apperror.CodeInvalid.Errorf("two agents have the id %q", "有两个智能体的 id 都是 %q", entry.ID)}
		}
		seenIDs[entry.ID] = true
	}
	return nil
}

// findDefaultAgentID returns the agent to which the default workspace and heartbeat apply.
func (in *Installation) findDefaultAgentID(entries []agentEntry) string {
	agents := in.config.Agents
	rulesByPriority := []func(agentEntry) bool{
		func(entry agentEntry) bool { return entry.Default },
		func(entry agentEntry) bool { return strings.EqualFold(entry.ID, agents.Defaults.SystemAgent.AgentID) },
		func(entry agentEntry) bool { return entry.ID == "main" && len(agents.Entries) > 0 },
	}
	for _, matchesRule := range rulesByPriority {
		if index := slices.IndexFunc(entries, matchesRule); index >= 0 {
			return entries[index].ID
		}
	}
	return entries[0].ID
}
