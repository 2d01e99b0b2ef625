package engine_test

import (
	"fmt"
	"testing"
	"time"

	"systole/backend/api/memoryapi"
	"systole/backend/integration/llm/llmtest"
	"systole/backend/service"
)

func (env *testEnv) formatMemoryDiagnostics() string {
	collector := &service.Diagnostics{}
	must(0, env.Memory.Diagnose(env.t.Context(), collector, must(env.Store.GetAgent("main"))))
	return fmt.Sprint(collector.Lines)
}

func TestMemoryRefinement_RepeatedFailureKeepsOneAlert(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.addOpenClawSource()
		env.writeFile(firstNotePath, "They chose the train.\n")
		env.writeFile("memory/heartbeat-state.json", `{"lastRefine": "2027-01-01"}`)
		env.modelServer.SetReply(llmtest.Reply{Status: 400, Text: "content filter"})
		env.startAgent()
		env.advanceTime(time.Hour)
		firstAlertID := env.listInbox()[0].ID
		for range 3 {
			env.advanceTime(11 * time.Hour)
			env.assertEqual("inbox", fmt.Sprint(len(env.listInbox()), env.listInbox()[0].ID), fmt.Sprint(1, firstAlertID))
			env.assertContains("diagnostics", env.formatMemoryDiagnostics(), "could not be refined")
		}
		env.scriptMemoryReplies(0)
		must(env.Memory.RefineMemory(env.t.Context(), mainAgentRequest))
		env.advanceTime(time.Hour)
		env.assertEqual("inbox size", len(env.listInbox()), 0)
		env.assertContains("diagnostics", env.formatMemoryDiagnostics(), "sources: 1")
	})
}

func TestMemoryDiagnostics_ReportInvalidFiles(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.assertEqual("unused", env.formatMemoryDiagnostics(), "[]")
		env.writeFile("memory/heartbeat-state.json", `{"lastCheck`)
		env.assertContains("diagnostics", env.formatMemoryDiagnostics(), "heartbeat-state.json is not valid JSON")
		env.writeFile("memory/heartbeat-memory-config.json", `{"memorySave": {"batchSize": -1}}`)
		env.assertContains("diagnostics", env.formatMemoryDiagnostics(), "batchSize")
	})
}

func TestAddSource_RejectsDifferentKindForSameDirectory(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		source := env.addOpenClawSource()
		addAsCodex := func() string {
			_, err := env.Memory.AddSource(env.t.Context(), memoryapi.SourceRequest{Agent: "main", Kind: "codex", Path: source.directory})
			return fmt.Sprint(err)
		}
		env.assertContains("error", addAsCodex(), "already source 1")
		source.addConversation("s1", "hello")
		env.assertContains("error", addAsCodex(), "conversations of openclaw")
	})
}
