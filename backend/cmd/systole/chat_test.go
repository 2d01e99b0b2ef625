//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"systole/backend/api/chatapi"
	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/integration/llm/llmtest"
)

// newToolCallScript returns a model script that calls tool once per user message, with the argument
// name set to value, and then replies "Done.".
func newToolCallScript(tool, name, value string) func(llmtest.Request) llmtest.Reply {
	arguments, _ := json.Marshal(map[string]string{name: value})
	return func(request llmtest.Request) llmtest.Reply {
		if role, _ := request.GetLastMessage(); role == "tool" {
			return llmtest.Reply{Text: "Done."}
		}
		return llmtest.Reply{Tool: tool, Arguments: string(arguments)}
	}
}

func TestChat_WorksWithoutModel(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	cli.assertCommandFails(2, "empty", "chat", " ")
	cli.assertCommandFails(2, "nobody", "chat", "hi", "--agent", "nobody")
	cli.assertEqual(cli.getStatus().EnginePID, (*int)(nil))
	cli.assertContains(cli.runCommand("chat", "remind me in 2 seconds to stretch"), "stretch")
	cli.waitUntil("the reminder", func() bool { return len(cli.listAlerts(heartbeat.SourceReminder)) == 1 })
	cli.assertCommandFails(1, "no model is set", "chat", "We", "go", "by", "train")
	stdout, _ := cli.runExpectingStatus(0, "\ufeff执行 heartbeat-memory\r\n\r\nrun heartbeat-memory\r\n", "chat")
	cli.assertContains(stdout, "1 conversation")
	cli.assertContains(stdout, "Nothing new")
	cli.assertContains(cli.runCommand("memory", "search", "train"), "We go by train")
	cli.assertContains(cli.runCommand("chat", "--compact"), "Compacted")
	cli.assertContains(cli.runCommand("chat", "--history"), "(compacted)")
	cli.runCommand("chat", "--uncompact")
	cli.assertCommandFails(2, "no such compaction", "chat", "--uncompact")
}

func TestChat_StreamsReplyAndKeepsPartialTextOnInterrupt(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	server := cli.startModelServer()
	server.SetReply(llmtest.Reply{Handler: func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, `data: {"choices":[{"delta":{"content":"Once \u001b[2Jupon\n"}}]}`+"\n\n")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}})
	cmd := cli.newCommand("chat", "a story, please")
	pipe, err := cmd.StdoutPipe()
	cli.assertNoError(err)
	cli.assertNoError(cmd.Start())
	stdout := bufio.NewReader(pipe)
	line, _ := stdout.ReadString('\n')
	cli.assertEqual(line, `Once \x1b[2Jupon`+"\n")
	cli.assertEqual(queryJSON[chatapi.Chat](cli, "chat", "--history").Draft, "Once \x1b[2Jupon\n")
	cli.assertNoError(cmd.Process.Signal(os.Interrupt))
	remainingOutput, _ := io.ReadAll(stdout)
	_ = cmd.Wait()
	cli.assertEqual(strings.TrimSpace(string(remainingOutput)), "(cancelled)")
	cli.assertEqual(cmd.ProcessState.ExitCode(), 1)
	reply := queryJSON[chatapi.Chat](cli, "chat", "--history").Messages[1]
	cli.assertEqual([]any{reply.State, reply.Text}, []any{chatapi.ReplyCancelled, "Once \x1b[2Jupon"})

	longReply := strings.TrimSpace(strings.Repeat("word ", 5000))
	server.SetReplyText(longReply)
	cli.assertEqual(cli.runCommand("chat", "go on") == longReply+"\n", true)
}

func TestChat_ChecklistEditRequiresApproval(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	cli.startModelServer().SetScript(newToolCallScript("propose_checklist_edit", "new_text", "- Check the backup"))
	path := filepath.Join(cli.workspace, "HEARTBEAT.md")
	before := cli.readFile(path)
	cli.assertContains(cli.runCommand("chat", "watch the backup too"), "+ - Check the backup")
	cli.assertEqual(cli.readFile(path), before)
	stdout, _ := cli.runExpectingStatus(0, "/approve 1\n", "chat")
	cli.assertContains(stdout, "systole memory undo")
	cli.assertEqual(cli.readFile(path), before+"- Check the backup\n")
	cli.assertCommandFails(2, "already", "chat", "--reject", "1")
}

func TestChat_RunsOnlyApprovedCommandAndReportsExit(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	server := cli.startModelServer()
	server.SetScript(newToolCallScript("run_command", "command", "until test -e go; do sleep 0.05; done; rm go; echo $((6*7)) built; exit 3"))
	hasEventCount := func(count int) func() bool {
		return func() bool { return len(cli.listAlerts(heartbeat.SourceEvent)) == count }
	}
	cli.assertContains(cli.runCommand("chat", "build it"), "systole grants approve 1")
	cli.assertEqual(len(queryJSON[[]grantapi.AuditEntry](cli, "audit")), 0)
	cli.runCommand("grants", "approve", "1")
	cli.assertContains(cli.runCommand("chat", "build it"), "Started in the background")
	cli.runCommand("chat", "build it")
	cli.assertContains(server.ListRequests()[len(server.ListRequests())-1].JoinMessages(), "already running")
	cli.writeFile(filepath.Join(cli.workspace, "go"), "")
	cli.waitUntil("the command's exit event", hasEventCount(1))
	cli.assertContains(cli.listAlerts(heartbeat.SourceEvent)[0].Content, "42 built")
	cli.assertEqual(queryJSON[[]grantapi.AuditEntry](cli, "audit")[0].Outcome, "exit status 3")

	cli.runCommand("chat", "once more")
	cli.assertContains(server.ListRequests()[len(server.ListRequests())-1].JoinMessages(), "42 built")
	cli.runCommand("grants", "revoke", "1")
	cli.waitUntil("the revoked command's exit event", hasEventCount(2))
	cli.assertContains(cli.listAlerts(heartbeat.SourceEvent)[0].Title, "stopped")
}
