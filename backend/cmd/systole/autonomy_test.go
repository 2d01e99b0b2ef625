//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/reflectionapi"
	"systole/backend/integration/llm/llmtest"
	"systole/backend/integration/transcript"
	"systole/backend/integration/transcript/transcripttest"
)

func TestProposals_SupportEditApproveAndRollback(t *testing.T) {
	cli, server := newCLIHarness(t), llmtest.New()
	defer server.Close()
	server.SetScript(func(request llmtest.Request) llmtest.Reply {
		if strings.Contains(request.JoinMessages(), "You reflect on") {
			return llmtest.Reply{Text: "```json\n" + `{"proposals": [{"file": "USER.md", "text": "Prefers metric units.", "reason": "Corrected ten times.", "quotes": ["use metric units"]}]}` + "\n```"}
		}
		return llmtest.Reply{Text: "HEARTBEAT_OK"}
	})
	cli.initAgent().assertCommandFails(2, "needs a model", "reflect")
	cli.runCommand("config", "set", "model.base_url="+server.BaseURL(), "model.name=scripted")
	sourceDirectory, sentAt := filepath.Join(cli.homeDir, "transcripts"), time.Now().Add(-time.Hour)
	for i := range 10 {
		session := &transcripttest.Session{Kind: transcript.OpenClaw, ID: fmt.Sprint("s", i)}
		cli.assertNoError(session.AppendRecords(sourceDirectory, session.FormatUserMessage(sentAt, "No, use metric units."), session.FormatAssistantMessage(sentAt, "Sorry.")))
	}
	cli.runCommand("sources", "add", "openclaw", sourceDirectory)
	cli.runCommand("tick", "--scheduled")
	cli.assertContains(cli.runCommand("proposals"), "You said (10×")
	cli.assertEqual(queryJSON[reflectionapi.Proposal](cli, "proposals", "edit", "1", "- Metric.").Text, "- Metric.")
	cli.assertCommandFails(2, "empty", "proposals", "edit", "1", " ")
	cli.assertContains(cli.runCommand("proposals", "edit", "1", "- Metric units only."), "+ - Metric units only.")
	cli.runCommand("proposals", "approve", "1")
	path := filepath.Join(cli.workspace, "USER.md")
	cli.assertEqual(cli.readFile(path), "- Metric units only.\n")
	cli.assertCommandFails(2, "already been decided", "proposals", "reject", "1")
	cli.assertContains(cli.runCommand("proposals", "rollback", "1"), "rolled back")
	_, err := os.Stat(path)
	cli.assertEqual(os.IsNotExist(err), true)
	cli.assertContains(cli.runCommand("reflect"), "Proposals: 0")
	cli.assertCommandFails(2, "no proposal 7", "proposals", "approve", "7")
}

func TestMemoryCleanup_RunsWhenGrantedAndCanBeUndone(t *testing.T) {
	const redundantMemory = "- Likes tea\n- Likes tea\n"
	cli := newCLIHarness(t).initAgent("proactivity_level=autonomous")
	path := cli.writeFile(filepath.Join(cli.workspace, "MEMORY.md"), redundantMemory)
	cli.assertContains(cli.runCommand("tidy", "--dry-run"), "1 repeated line")
	cli.runCommand("tick")
	cli.assertContains(cli.runCommand("grants"), "tidy_memory")
	cli.assertEqual(cli.readFile(path), redundantMemory)
	cli.assertCommandFails(2, "cannot be a check", "grants", "approve", "1", "--check")
	cli.runCommand("grants", "approve", "1")
	cli.runCommand("tick")
	cli.assertEqual(cli.readFile(path), "- Likes tea\n")
	cli.assertContains(cli.runCommand("audit", "undo", "1"), "undone")
	cli.runCommand("tick")
	cli.assertEqual(cli.readFile(path), redundantMemory)
}

// startSlowAction starts an engine and waits until an approved action is running. It returns the path
// of a file that gains one line per run.
func (cli *cliHarness) startSlowAction() (runLogPath string) {
	cli.initAgent("proactivity_level=autonomous")
	runLogPath = cli.writeFile(filepath.Join(cli.workspace, "runs"), "")
	cli.writeChecklist("- Every 4 hours run `echo x >> runs; while test -e runs -a ! -e end; do sleep 0.1; done`\n")
	cli.runCommand("tick")
	cli.runCommand("grants", "approve", "1")
	cli.runCommand("start")
	tick := cli.newCommand("tick")
	cli.assertNoError(tick.Start())
	cli.Cleanup(func() { _ = tick.Wait() })
	cli.waitUntil("the action", func() bool { return cli.readFile(runLogPath) != "" })
	return runLogPath
}

func TestAction_InterruptedByCrashIsReportedAndNotRepeated(t *testing.T) {
	cli := newCLIHarness(t)
	runLogPath := cli.startSlowAction()
	pid := *cli.getStatus().EnginePID
	cli.assertNoError(syscall.Kill(pid, syscall.SIGKILL))
	cli.writeFile(filepath.Join(cli.workspace, "end"), "")
	cli.waitUntil("the engine to exit", func() bool { return cli.getStatus().EnginePID == nil })
	cli.assertContains(cli.runCommand("tick"), "its outcome is unknown")
	cli.assertEqual(queryJSON[[]grantapi.Grant](cli, "grants")[0].State, grantapi.StatePending)
	cli.assertEqual(queryJSON[grantapi.Grant](cli, "grants", "approve", "1").Mode, grantapi.ModeAction)
	cli.runCommand("tick")
	cli.assertEqual(cli.readFile(runLogPath), "x\n")
}

func TestAction_IsCancelledWhenGrantIsRevoked(t *testing.T) {
	cli := newCLIHarness(t)
	runLogPath := cli.startSlowAction()
	cli.runCommand("grants", "revoke", "1")
	cli.waitUntil("the action to exit", func() bool { return len(cli.listAlerts(heartbeat.SourceAutonomy)) == 1 })
	cli.assertEqual(queryJSON[[]grantapi.AuditEntry](cli, "audit")[0].Outcome, "it was stopped")
	cli.assertEqual(cli.readFile(runLogPath), "x\n")
}
