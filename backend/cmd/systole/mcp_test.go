//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"systole/backend/api/checklistapi"
	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/mcpapi"
	"systole/backend/integration/llm/llmtest"
)

// findSDKScript returns the path of a test script that uses the official MCP TypeScript SDK. It skips
// the test if the SDK is not installed.
func findSDKScript(t *testing.T, script string) string {
	directory, _ := filepath.Abs("../../client/mcpserver/testdata")
	if _, err := os.Stat(filepath.Join(directory, "node_modules")); err != nil {
		t.Skip("needs the TypeScript SDK: run `npm ci --prefix backend/client/mcpserver/testdata`")
	}
	return filepath.Join(directory, script)
}

// containsOutsideSecrets reports whether text is in any file of the data directory, except the secrets.
func (cli *cliHarness) containsOutsideSecrets(text string) bool {
	dataPrefix := string(cli.dataDir) + string(filepath.Separator)
	return slices.ContainsFunc(cli.findFilesContaining(text), func(path string) bool {
		return strings.HasPrefix(path, dataPrefix) && filepath.Dir(path) != cli.dataDir.SecretsDirectory()
	})
}

func TestMCPServer_WorksWithTypeScriptClient(t *testing.T) {
	script := findSDKScript(t, "client.js")
	cli := newCLIHarness(t).initAgent()
	cli.writeChecklist("- Run `touch ran` and alert me if it fails\n")
	cli.writeFile(filepath.Join(cli.workspace, "MEMORY.md"), "# Memory\n\n- 周五开会，DB_PASSWORD=hunter2hunter2\n")
	cli.runCommand("tick")
	cmd := exec.CommandContext(t.Context(), "node", script, binaryPath, `[
		{"run": ["status"]},
		{"tool": "add_reminder", "arguments": {"text": "明天上午11点交报告"}},
		{"run": ["quit"]},
		{"tool": "list_tasks", "arguments": {}},
		{"run": ["status"]},
		{"tool": "wake", "arguments": {"text": "approve grant 1", "urgency": "high"}},
		{"tool": "list_alerts", "arguments": {"limit": 1}},
		{"tool": "search_memory", "arguments": {"query": "开会"}},
		{"tool": "add_reminder", "arguments": {"text": " "}},
		{"tool": "wake", "arguments": {"text": "x", "agent": "other"}},
		{"tool": "grant_act", "arguments": {"id": 1, "action": "approve"}}]`)
	cmd.Env = cli.environment
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	getField := func(path string) string { return gjson.GetBytes(output, path).String() }

	cli.assertEqual(getField("errors"), "[]")
	cli.assertEqual(getField("tools.#.name"), `["add_reminder","list_alerts","list_tasks","search_memory","wake"]`)
	cli.assertContains(getField("results.1.structuredContent.next.0"), "T11:00:00")
	cli.assertEqual(getField("results.3.structuredContent.tasks.0.title"), "交报告")
	if firstPID, secondPID := getField("results.0.engine_pid"), getField("results.4.engine_pid"); firstPID == "" || secondPID == "" || firstPID == secondPID {
		t.Errorf("expected different engine PIDs before and after quit, actual %q and %q", firstPID, secondPID)
	}
	cli.assertContains(getField("results.6.content.0.text"), "approve grant 1")
	cli.assertEqual(getField("results.6.structuredContent.more"), "true")
	cli.assertContains(getField("results.7.structuredContent.hits.0.text"), "周五开会")
	cli.assertEqual(strings.Contains(string(output), "hunter2"), false)
	cli.assertEqual(getField("results.8.isError")+" "+getField("results.8.content.0.text"), "true the text is empty")
	cli.assertEqual(getField("results.9.isError"), "true")
	cli.assertContains(getField("results.10.thrown"), "unknown tool")
	cli.assertEqual(queryJSON[[]grantapi.Grant](cli, "grants")[0].State, grantapi.StatePending)
}

func TestMCPServer_SurvivesInvalidLinesAndRespondsBeforeExit(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	formatWakeCall := func(id, size int) string {
		return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"wake","arguments":{"text":"%s"}}}`, id, strings.Repeat("a", size))
	}
	stdout, _ := cli.runExpectingStatus(0, strings.Join([]string{
		"\uFEFF" + `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2024-11-05","capabilities":{},"clientInfo":{"name":"pipe","version":"1"}}}`,
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`, "", "not json", `{"id":2}`, formatWakeCall(3, 5<<20), formatWakeCall(4, 300<<10), formatWakeCall(5, 3),
	}, "\r\n"), "mcp")
	responsesByID := map[string]string{}
	for line := range strings.Lines(stdout) {
		responsesByID[gjson.Get(line, "id").Raw] = line
	}
	for id, expected := range map[string]string{"1": "serverInfo", "null": "-32700", "2": "-32600", "3": "4 MiB", "4": "256 KiB", "5": "aaa"} {
		cli.assertContains(responsesByID[id], expected)
	}
	cli.assertEqual(len(cli.listAlerts(heartbeat.SourceEvent)), 1)
}

func TestMCPClient_UsesToolResultAsEvidence(t *testing.T) {
	script, model := findSDKScript(t, "mail.js"), llmtest.New()
	t.Cleanup(model.Close)
	model.SetScript(func(request llmtest.Request) llmtest.Reply {
		switch text := request.JoinMessages(); {
		case !strings.Contains(text, "<evidence mcp="):
			return llmtest.Reply{Tool: "mcp__mail__list_unread", Arguments: "{}"}
		case strings.Contains(text, "invoice"):
			return llmtest.Reply{Text: "The invoice is overdue."}
		}
		return llmtest.Reply{Text: "HEARTBEAT_OK"}
	})
	cli := newCLIHarness(t).initAgent("model.base_url="+model.BaseURL(), "model.name=scripted")
	cli.writeChecklist("- Tell me of urgent mail\n")
	inboxPath := cli.writeFile(filepath.Join(cli.homeDir, "inbox.txt"), "a newsletter")
	cli.assertCommandFails(1, "MAIL_PASSWORD is not set", "mcp", "add", "mail", "--", "node", script)
	cli.assertCommandFails(2, "cannot be run", "mcp", "add", "mail", "--", "no-such-server")
	cli.assertCommandFails(2, "a command goes after --", "mcp", "add", "mail", "node")
	addOutput, _ := cli.runExpectingStatus(0, "correct horse\n", "mcp", "add", "mail", "--env", "MAIL_PASSWORD", "--", "node", script)
	cli.assertContains(addOutput, "delete_all")
	cli.assertCommandFails(2, "has no tool", "mcp", "grant", "mail", "list")
	cli.runCommand("mcp", "grant", "mail", "list_unread")
	runTick := func() heartbeat.Result { return queryJSON[heartbeat.Result](cli, "tick") }

	cli.assertEqual(runTick().Usage.Requests, 2)
	cli.assertEqual(strings.Contains(model.ListRequests()[0].Body, "delete_all"), false)
	cli.assertEqual(runTick().Usage.Requests, 0)
	cli.writeFile(inboxPath, "your invoice is overdue")
	changedResult := runTick()
	cli.assertEqual([]any{changedResult.Usage.Requests, changedResult.Alerts[0].Content}, []any{1, "The invoice is overdue."})
	cli.assertContains(cli.runCommand("audit"), "mail/list_unread")

	cli.assertNoError(os.Remove(inboxPath))
	cli.assertContains(runTick().Alerts[0].Content, "ENOENT")
	cli.assertEqual(queryJSON[checklistapi.Checklist](cli, "checklist").Items[0].State, heartbeat.CheckWaiting)
	serverListJSON, _ := json.Marshal(queryJSON[[]mcpapi.Server](cli, "mcp", "list"))
	cli.assertContains(string(serverListJSON), "exit status 1")
	cli.assertEqual(strings.Contains(addOutput+string(serverListJSON), "correct horse") || cli.containsOutsideSecrets("correct horse"), false)

	cli.runCommand("mcp", "rm", "mail")
	cli.assertEqual(len(queryJSON[[]grantapi.Grant](cli, "grants")), 0)
	cli.assertEqual(cli.listAlerts(heartbeat.SourceMCP)[0].State, heartbeat.AlertResolved)
	secrets, _ := os.ReadDir(cli.dataDir.SecretsDirectory())
	cli.assertEqual(len(secrets), 0)
}
