//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/integration/llm/llmtest"
)

// startModelServer configures a new scripted model server and a checklist item that needs it.
func (cli *cliHarness) startModelServer() *llmtest.Server {
	server := llmtest.New()
	cli.Cleanup(server.Close)
	cli.writeChecklist("- Tell me if the disk is nearly full\n")
	cli.runCommand("config", "set", "model.base_url="+server.BaseURL(), "model.name=scripted")
	return server
}

func TestTick_IsSerializedAcrossProcesses(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	var activeRequests, overlaps atomic.Int32
	cli.startModelServer().SetScript(func(llmtest.Request) llmtest.Reply {
		if activeRequests.Add(1) > 1 {
			overlaps.Add(1)
		}
		defer activeRequests.Add(-1)
		time.Sleep(400 * time.Millisecond)
		return llmtest.Reply{Text: "The disk is 98% full."}
	})
	outputs := make(chan []byte)
	for range 2 {
		go func() {
			output, _ := cli.newCommand("tick", "--fresh", "--json").CombinedOutput()
			outputs <- output
		}()
	}
	for range 2 {
		var result heartbeat.Result
		output := <-outputs
		if json.Unmarshal(output, &result) != nil || result.Outcome != heartbeat.OutcomeCompleted {
			t.Errorf("expected a completed result, tick printed: %s", output)
		}
	}
	releasedCount := 0
	for _, result := range queryJSON[[]heartbeat.Result](cli, "history") {
		releasedCount += len(result.Alerts)
	}
	cli.assertEqual([]int{int(overlaps.Load()), releasedCount, len(cli.listAlerts(heartbeat.SourceChecklist))}, []int{0, 1, 1})
}

func TestAPIKey_IsSentOnlyToItsServer(t *testing.T) {
	const key = "plum-orchard-4471-lantern" // Matches no secret pattern, so pattern-based redaction alone cannot pass this test.
	cli := newCLIHarness(t).initAgent()
	cli.environment = append(cli.environment, "OPENAI_API_KEY=another-programs-key")
	ownServer := cli.startModelServer()
	stdout, stderr := cli.runExpectingStatus(0, key+"\n", "key", "set")
	output := stdout + stderr + cli.runCommand("start") + cli.runCommand("tick")
	cli.assertEqual(ownServer.ListRequests()[0].Header.Get("Authorization"), "Bearer "+key)

	ownServer.SetReply(llmtest.Reply{Status: http.StatusUnauthorized, Text: "Incorrect API key provided: " + key})
	for _, line := range []string{"tick --fresh", "test model", "status", "doctor", "config get", "history", "alerts --all", "checklist", "audit"} {
		commandOutput, _ := cli.newCommand(strings.Fields(line + " --json")...).CombinedOutput()
		output += string(commandOutput)
	}
	cli.assertContains(output, "Incorrect API key")
	if strings.Contains(output, key) {
		t.Errorf("the key was printed:\n%s", output)
	}

	otherServer := cli.startModelServer()
	cli.runCommand("test", "model")
	cli.runCommand("tick", "--fresh")
	cli.assertEqual(len(otherServer.ListRequests()) >= 2, true)
	for _, request := range otherServer.ListRequests() {
		if requestText := fmt.Sprint(request); strings.Contains(requestText, key) || strings.Contains(requestText, "another-programs-key") {
			t.Errorf("a key was sent to another server: %s", requestText)
		}
	}
	for _, path := range cli.findFilesContaining(key) {
		cli.assertEqual(filepath.Dir(path), cli.dataDir.SecretsDirectory())
	}
	cli.runCommand("key", "rm")
	cli.assertEqual(cli.findFilesContaining(key), []string(nil))
}
