package backup

import (
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"systole/backend/base/instant"
	"systole/backend/store"
)

// Record kinds that refer to a secret in the secret store, which a backup does not contain.
const (
	channelKind   = "channel"
	mcpServerKind = "mcp-server"
)

// inventory lists the parts of a database that a restore can drop or leave without secrets.
type inventory struct {
	agentIDs []string
	tasks    []store.Task
	// recordsWithSecrets holds the channels and MCP servers.
	recordsWithSecrets []store.RawRecord
}

// readInventory returns whatever could be read, even if it also returns an error.
func readInventory(db *store.Store, includeDoneTasks bool) (inventory, error) {
	var contents inventory
	agents, err := db.ListAgents()
	errs := []error{err}
	for _, agent := range agents {
		tasks, err := db.ListTasks(agent.ID, includeDoneTasks, 0)
		errs = append(errs, err)
		contents.agentIDs = append(contents.agentIDs, agent.ID)
		contents.tasks = append(contents.tasks, tasks...)
	}
	contents.recordsWithSecrets, err = db.ListRawRecords(channelKind, mcpServerKind)
	return contents, errors.Join(append(errs, err)...)
}

// recordDifferences adds to s.result the agents and tasks in current that stagedDB lacks, and the
// channels and MCP servers in stagedDB whose secrets this machine lacks.
func (s *StagedBackup) recordDifferences(stagedDB *store.Store, current inventory) error {
	staged, err := readInventory(stagedDB, true)
	if err != nil {
		return err
	}
	s.result.DroppedAgents = slices.DeleteFunc(slices.Clone(current.agentIDs), func(agentID string) bool { return slices.Contains(staged.agentIDs, agentID) })
	s.result.DroppedTasks = listMissingTaskTitles(current.tasks, staged.tasks)
	for _, record := range staged.recordsWithSecrets {
		secretKey := buildSecretKey(record)
		if secretKey == "" || current.hasSecret(secretKey) {
			continue
		}
		name := record.AgentID + "/" + record.Name
		if record.Kind == channelKind {
			s.result.ChannelsMissingSecrets = append(s.result.ChannelsMissingSecrets, name)
		} else {
			s.result.ServersMissingSecrets = append(s.result.ServersMissingSecrets, name)
		}
	}
	return nil
}

// listMissingTaskTitles also compares creation times, since another database may use the same ID for another task.
func listMissingTaskTitles(currentTasks, stagedTasks []store.Task) []string {
	type taskKey struct {
		id        int64
		createdAt instant.Time
	}
	isStaged := map[taskKey]bool{}
	for _, task := range stagedTasks {
		isStaged[taskKey{task.ID, task.CreatedAt}] = true
	}
	var titles []string
	for _, task := range currentTasks {
		if !isStaged[taskKey{task.ID, task.CreatedAt}] {
			titles = append(titles, task.Title)
		}
	}
	return titles
}

func (i inventory) hasSecret(secretKey string) bool {
	return slices.ContainsFunc(i.recordsWithSecrets, func(record store.RawRecord) bool { return buildSecretKey(record) == secretKey })
}

// buildSecretKey identifies the secret that a channel or MCP server record needs, or returns "".
func buildSecretKey(record store.RawRecord) string {
	body := gjson.Parse(record.Body)
	secretBackend := body.Get("secret_place").Str + body.Get("place").Str // Channels have the first key, servers the second.
	if secretBackend == "" {
		return ""
	}
	return strings.Join([]string{record.Kind, record.AgentID, record.Name, secretBackend, body.Get("identity").Str}, "/")
}
