//go:build unix

package main

import (
	"archive/zip"
	"encoding/csv"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"systole/backend/api/agentapi"
	"systole/backend/api/backupapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/taskapi"
)

func (cli *cliHarness) listTaskTitles() (titles []string) {
	for _, task := range queryJSON[[]taskapi.Task](cli, "tasks") {
		titles = append(titles, task.Title)
	}
	return titles
}

func TestBackup_IsCreatedAndRestoredWhileEngineRuns(t *testing.T) {
	cli := newCLIHarness(t)
	checklistPath := queryJSON[agentapi.InitResult](cli, "init", "model.base_url="+cli.startHTTPServer(http.NotFoundHandler())+"/v1").ChecklistPath
	cli.initAgent("--agent", "work")
	cli.writeFile(checklistPath, "# 旧清单\r\n")
	cli.runExpectingStatus(0, "sk-the-model-key", "key", "set")
	cli.runCommand("remind", "tomorrow at 9 交报告")
	pid := cli.getStatus().EnginePID
	output := cli.runCommand("backup", "b.zip")
	cli.assertContains(output, "secrets are not included")
	cli.assertContains(output, cli.workspace)

	archive, err := zip.OpenReader(filepath.Join(cli.homeDir, "b.zip"))
	cli.assertNoError(err)
	defer archive.Close()
	for _, entry := range archive.File {
		body, _ := entry.Open()
		text, _ := io.ReadAll(body)
		cli.assertEqual(strings.Contains(string(text), "sk-the-model-key"), false)
	}

	cli.writeFile(checklistPath, "# newer\n")
	cli.runCommand("remind", "tomorrow at 10 later")
	restored := queryJSON[backupapi.RestoreResult](cli, "restore", "b.zip")
	cli.assertEqual([]any{cli.listTaskTitles(), cli.readFile(checklistPath), cli.getStatus().EnginePID, cli.getStatus().KeyBackend}, []any{[]string{"交报告"}, "# 旧清单\r\n", pid, "file"})
	cli.assertEqual(cli.readFile(filepath.Join(restored.PreviousDataDir, "workspaces", "main", "HEARTBEAT.md")), "# newer\n")
	cli.runCommand("remind", "in 1 second timers run again")
	cli.waitUntil("the reminder", func() bool { return len(cli.listAlerts(heartbeat.SourceReminder)) == 1 })
}

func TestRestore_DoesNotSendNewKeyToPreviousServer(t *testing.T) {
	cli := newCLIHarness(t)
	cli.initAgent("model.base_url=" + cli.startHTTPServer(http.NotFoundHandler()) + "/v1")
	cli.runExpectingStatus(0, "sk-old", "key", "set")
	cli.runCommand("backup", "b.zip")
	cli.runCommand("config", "set", "model.base_url="+cli.startHTTPServer(http.NotFoundHandler())+"/v1")
	cli.runExpectingStatus(0, "sk-new", "key", "set")
	cli.runCommand("restore", "b.zip")
	cli.assertEqual(cli.getStatus().KeyBackend, "")
}

func TestRestore_ReplacesCorruptDatabaseAndSupportsNewDataDirectory(t *testing.T) {
	cli := newCLIHarness(t)
	cli.runCommand("init")
	cli.runCommand("remind", "tomorrow at 9 call the bank", "--now", "2090-03-01T09:00:00Z")
	cli.runCommand("backup", "b.zip")
	corrupted := strings.Repeat("x", 200) + cli.readFile(cli.dataDir.DatabasePath())[200:]
	cli.writeFile(cli.dataDir.DatabasePath(), corrupted)
	cli.assertCommandFails(1, "damaged", "backup", "b.zip")
	restored := queryJSON[backupapi.RestoreResult](cli, "restore", "b.zip")
	cli.assertEqual([]any{cli.listTaskTitles(), cli.readFile(filepath.Join(restored.PreviousDataDir, "systole.db")) == corrupted}, []any{[]string{"call the bank"}, true})

	otherDataDir := filepath.Join(cli.homeDir, "elsewhere")
	cli.environment = append(cli.environment, "SYSTOLE_HOME="+otherDataDir)
	cli.assertContains(cli.runCommand("restore", "b.zip"), "set keys again")
	cli.assertEqual(cli.getStatus().Workspace, filepath.Join(otherDataDir, "workspaces", "main"))
	cli.assertEqual(queryJSON[heartbeat.Result](cli, "tick").Outcome == heartbeat.OutcomeFailed, false)
}

func TestRestore_InvalidArchiveChangesNothing(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	cli.runCommand("backup", "b.zip")
	cli.runCommand("backup", "b.zip")
	validArchive := cli.readFile(filepath.Join(cli.homeDir, "b.zip"))
	cli.runCommand("remind", "tomorrow at 9 made after the backup")
	for text, expectedMessage := range map[string]string{
		validArchive[:len(validArchive)/2]: "truncated", validArchive[:len(validArchive)-1]: "truncated", validArchive[:200] + "spoiled" + validArchive[207:]: "damaged",
		"": "not a Systole backup", "my notes": "not a Systole backup",
	} {
		cli.assertCommandFails(2, expectedMessage, "restore", cli.writeFile(filepath.Join(cli.homeDir, "bad.zip"), text))
	}
	cli.assertCommandFails(2, "no such file", "restore", "missing.zip")
	cli.assertCommandFails(2, "not overwritten", "backup", "notes/HEARTBEAT.md")
	cli.assertCommandFails(2, "inside the data directory", "backup", "data/b.zip")
	cli.assertCommandFails(2, "no directory", "backup", "nowhere/b.zip")
	_, err := os.Stat(cli.dataDir.ReplacedDirectory())
	cli.assertEqual([]any{cli.listTaskTitles(), os.IsNotExist(err)}, []any{[]string{"made after the backup"}, true})
}

func TestExport_WritesJSONAndEscapedCSV(t *testing.T) {
	cli := newCLIHarness(t).initAgent("notify_channel=ui")
	cli.assertEqual(cli.runCommand("export"), "[]\n")
	cli.runCommand("tick")
	cli.runCommand("wake", `=HYPERLINK("http://example.org","磁盘, 已满")`)
	var exported []heartbeat.Result
	cli.assertNoError(json.Unmarshal([]byte(cli.runCommand("export", "--format", "json")), &exported))
	slices.Reverse(exported)
	cli.assertEqual(exported, queryJSON[[]heartbeat.Result](cli, "history"))

	cli.runCommand("export", "--output", "history.csv")
	text, hasByteOrderMark := strings.CutPrefix(cli.readFile(filepath.Join(cli.homeDir, "history.csv")), "\uFEFF")
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	cli.assertNoError(err)
	cli.assertEqual([]any{hasByteOrderMark, len(rows), rows[2][slices.Index(rows[0], "alerts")]}, []any{true, 3, `'=HYPERLINK("http://example.org","磁盘, 已满")`})
	cli.assertCommandFails(2, "json or csv", "export", "--format", "xlsx", "--output", "history.csv")
	cli.assertCommandFails(2, "no agent", "export", "--agent", "nobody")
	cli.assertContains(cli.readFile(filepath.Join(cli.homeDir, "history.csv")), "磁盘")
}

func TestRetention_PrunesIdleBeats(t *testing.T) {
	cli := newCLIHarness(t).initAgent("retention_days=1", "notify_channel=ui")
	cli.runCommand("wake", "worth keeping", "--now", "2030-03-01T08:00:00Z")
	for _, day := range []string{"01", "02", "03"} {
		cli.runCommand("tick", "--now", "2030-03-"+day+"T09:00:00Z")
	}
	var remainingTimes []string
	for _, result := range queryJSON[[]heartbeat.Result](cli, "history") {
		text, _ := result.Timestamp.In(heartbeat.Config{Timezone: "UTC"}.GetLocation()).MarshalText()
		remainingTimes = append(remainingTimes, string(text[8:13]))
	}
	cli.assertEqual(remainingTimes, []string{"03T09", "02T09", "01T08"})
}
