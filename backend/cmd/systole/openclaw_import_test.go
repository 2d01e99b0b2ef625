//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/importapi"
	"systole/backend/api/memoryapi"
	"systole/backend/integration/llm/llmtest"
)

// installOpenClaw writes an OpenClaw installation with two agents. It returns the state directory and
// the configured model server.
func (cli *cliHarness) installOpenClaw() (directory string, model *llmtest.Server) {
	directory, model = filepath.Join(cli.homeDir, ".openclaw"), llmtest.New()
	cli.Cleanup(model.Close)
	for _, subdirectory := range []string{"workspace", "workspace-ops", "agents/main/sessions", "backups/heartbeat-migration"} {
		cli.assertNoError(os.MkdirAll(filepath.Join(directory, subdirectory), 0o700))
	}
	cli.writeFile(filepath.Join(directory, "workspace/HEARTBEAT.md"), "- Is anything in todo.md urgent?\n")
	cli.writeFile(filepath.Join(directory, "backups/heartbeat-migration/ops-0a1b.md"), "- Check the backups\n")
	cli.writeFile(filepath.Join(directory, "openclaw.json"), `{ // 我的配置
		agents: {
			defaults: {model: {primary: 'local/small'}, heartbeat: {every: '1h', activeHours: {start: '08:00', end: '24:00', timezone: 'Asia/Shanghai'}}},
			list: [{id: 'main', heartbeat: {target: 'last'}}, {id: 'ops', heartbeat: {every: '0m'}},],
		},
		models: {providers: {local: {baseUrl: '`+model.BaseURL()+`', apiKey: 'key-of-openclaw'}}},
	}`)
	return directory, model
}

func (cli *cliHarness) describeDirectoryTree(directory string) (description string) {
	cli.assertNoError(filepath.Walk(directory, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			description += fmt.Sprintln(path, info.Size(), info.Mode(), info.ModTime())
		}
		return err
	}))
	return description
}

func TestImport_ConvertsOpenClawAgents(t *testing.T) {
	cli := newCLIHarness(t)
	cli.assertCommandFails(2, "not found", "import", "openclaw")
	directory, model := cli.installOpenClaw()
	before := cli.describeDirectoryTree(directory)

	cli.assertContains(cli.runCommand("import", "openclaw", "--dry-run"), "heartbeat-migration/ops-0a1b.md")
	cli.runExpectingStatus(1, "n\n", "import", "openclaw")
	cli.assertCommandFails(1, "--yes", "import", "openclaw")
	cli.assertEqual(len(queryJSON[[]agentapi.Status](cli, "agents")), 0)

	output, _ := cli.runExpectingStatus(0, "y\n", "import", "openclaw")
	config := queryJSON[heartbeat.Config](cli, "config", "get")
	cli.assertEqual([]any{config.Workspace, config.IntervalMinutes, *config.QuietHoursStart, *config.QuietHoursEnd, config.Timezone, config.Model.Name, config.Model.BaseURL},
		[]any{filepath.Join(directory, "workspace"), 60, "00:00", "08:00", "Asia/Shanghai", "small", model.BaseURL()})
	cli.assertEqual(queryJSON[heartbeat.Config](cli, "config", "get", "--agent", "ops").Enabled, false)
	cli.assertEqual(cli.getStatus().KeyBackend, "")
	cli.assertEqual(strings.Contains(output, "key-of-openclaw") || cli.containsOutsideSecrets("key-of-openclaw"), false)

	cli.runCommand("config", "set", "interval_minutes=7")
	secondImport := queryJSON[importapi.Plan](cli, "import", "openclaw", "--from", ".openclaw/openclaw.json", "--yes", "--copy-keys")
	cli.assertEqual([]any{secondImport.Agents[0].Action, secondImport.Agents[0].Key, secondImport.Agents[0].Config.IntervalMinutes}, []any{importapi.ActionKeep, importapi.KeyCopied, 7})
	cli.assertEqual(len(queryJSON[[]agentapi.Status](cli, "agents")), 2)
	cli.assertEqual(len(queryJSON[memoryapi.SourceList](cli, "sources").Added), 1)
	cli.assertEqual(cli.describeDirectoryTree(directory), before)

	cli.runCommand("tick")
	cli.assertEqual(model.ListRequests()[0].Header.Get("Authorization"), "Bearer key-of-openclaw")
}

func TestImport_PreservesExistingAgents(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	directory, _ := cli.installOpenClaw()
	cli.runCommand("init", "--agent", "night", "--workspace", filepath.Join(directory, "workspace-ops"), "interval_minutes=9")
	agents := queryJSON[importapi.Plan](cli, "import", "openclaw", "--yes", "--copy-keys").Agents
	cli.assertEqual([]any{agents[0].Agent, agents[0].Action}, []any{"openclaw-main", importapi.ActionCreate})
	cli.assertEqual([]any{agents[1].Agent, agents[1].Action, agents[1].Key, agents[1].Config.IntervalMinutes}, []any{"night", importapi.ActionLink, importapi.KeyNone, 9})
	cli.assertEqual(queryJSON[heartbeat.Config](cli, "config", "get").Workspace, cli.workspace)
}

func TestDoctor_DetectsDuplicateHeartbeat(t *testing.T) {
	cli := newCLIHarness(t)
	directory, _ := cli.installOpenClaw()
	configPath := filepath.Join(directory, "openclaw.json")
	cli.runCommand("import", "openclaw", "--yes")
	runDoctor := func(agent string) string {
		output, _ := cli.newCommand("doctor", "--agent", agent).Output()
		return string(output)
	}
	cli.assertContains(runDoctor("main"), "both would beat")
	cli.assertContains(runDoctor("main"), "agents.defaults.heartbeat.every")
	cli.assertContains(runDoctor("ops"), "heartbeat-migration/ops-0a1b.md")
	cli.assertEqual(strings.Contains(runDoctor("ops"), "both would beat"), false)
	cli.writeFile(configPath, strings.Replace(cli.readFile(configPath), "'1h'", "'0m'", 1))
	cli.assertEqual(strings.Contains(runDoctor("main"), "both would beat"), false)
}

func TestImport_InvalidConfigImportsNothing(t *testing.T) {
	cli := newCLIHarness(t)
	directory, _ := cli.installOpenClaw()
	configPath := filepath.Join(directory, "openclaw.json")
	validConfig := cli.readFile(configPath)
	cli.writeFile(configPath, strings.Replace(validConfig, "'0m'", "'soon'", 1))
	cli.assertCommandFails(2, "agents.list[1].heartbeat.every", "import", "openclaw", "--yes")
	cli.writeFile(configPath, strings.Replace(validConfig, "'1h',", "'1h'，", 1))
	cli.assertCommandFails(2, "line 3 has an unexpected '，'", "import", "openclaw", "--yes")
	cli.assertCommandFails(2, "no OpenClaw config", "import", "openclaw", "--from", "notes")
	cli.assertEqual(len(queryJSON[[]agentapi.Status](cli, "agents")), 0)
}
