package engine_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"systole/backend/api/checklistapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/mcpapi"
	"systole/backend/integration/llm/llmtest"
)

// fakeMailServer is an MCP server with the tools "unread" and "archive".
type fakeMailServer struct {
	mu         sync.Mutex
	resultText string
	shouldHang bool
	shouldFail bool
	// calls holds the name and JSON arguments of each tool call since the last drainCalls.
	calls []string
}

func (s *fakeMailServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	resultText, shouldHang, shouldFail := s.resultText, s.shouldHang, s.shouldFail
	s.mu.Unlock()
	if shouldHang {
		<-r.Context().Done()
		return
	}
	request := gjson.ParseBytes(must(io.ReadAll(r.Body)))
	resultsByMethod := map[string]string{
		"initialize": `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"mail","version":"1"}}`,
		"tools/list": `{"tools":[{"name":"unread","inputSchema":{"type":"object"}},{"name":"archive","inputSchema":{"type":"object"}}]}`,
		"tools/call": fmt.Sprintf(`{"content":[{"type":"text","text":%q}],"isError":%t}`, resultText, shouldFail),
	}
	result, ok := resultsByMethod[request.Get("method").String()]
	if !ok {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	if name := request.Get("params.name"); name.Exists() {
		s.withLock(func() { s.calls = append(s.calls, name.String()+request.Get("params.arguments").Raw) })
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":%s}`, request.Get("id").Raw, result)
}

func (s *fakeMailServer) withLock(update func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	update()
}

// drainCalls returns the recorded calls, separated by spaces, and clears them.
func (s *fakeMailServer) drainCalls() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	calls := strings.Join(s.calls, " ")
	s.calls = nil
	return calls
}

func (env *testEnv) addMailServer() *fakeMailServer {
	mail := &fakeMailServer{resultText: "a newsletter"}
	env.setNetworkHandler(mail.ServeHTTP)
	must(env.MCP.AddMCPServer(env.t.Context(), mcpapi.AddRequest{Agent: "main", Name: "mail", URL: "https://mail.example/mcp"}))
	return mail
}

func (env *testEnv) decideToolGrant(tool, action string) {
	must(env.MCP.GrantTool(env.t.Context(), mcpapi.GrantToolRequest{Agent: "main", Server: "mail", Tool: tool, Action: action}))
}

// scriptMCPToolUse makes the model call tool unless the prompt already contains that call. It then
// reports an alert if the prompt mentions an invoice, and HEARTBEAT_OK otherwise.
func (env *testEnv) scriptMCPToolUse(tool string, getArguments func() string) {
	env.modelServer.SetScript(func(request llmtest.Request) llmtest.Reply {
		role, _ := request.GetLastMessage()
		prompt := strings.ReplaceAll(request.JoinMessages(), `\"`, `"`)
		switch {
		case role != "tool" && !strings.Contains(prompt, "mail/"+tool+" "+getArguments()):
			return llmtest.Reply{Tool: "mcp__mail__" + tool, Arguments: getArguments()}
		case strings.Contains(prompt, "invoice"):
			return llmtest.Reply{Text: "An invoice is overdue."}
		}
		return llmtest.Reply{Text: "HEARTBEAT_OK"}
	})
}

func getInboxArguments() string { return `{"folder":"INBOX","offset":5}` }

func (env *testEnv) getFirstItem() checklistapi.Item {
	return must(env.Checklists.GetChecklist(env.t.Context(), checklistapi.ChecklistRequest{Agent: "main"})).Items[0]
}

func TestMCP_ExposesOnlyGrantedTools(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		env.writeChecklist("- Tell me of urgent mail")
		env.runTick()
		mail := env.addMailServer()
		env.runFreshTick()
		env.assertEqual("request with nothing granted", env.modelServer.ListRequests()[1].Body, env.modelServer.ListRequests()[0].Body)

		env.scriptMCPToolUse("archive", getInboxArguments)
		env.decideToolGrant("unread", "approve")
		env.runTick()
		env.assertContains("request after the grant", env.modelServer.ListRequests()[2].Body, "mcp__mail__unread")
		env.assertNotContains("request", env.modelServer.ListRequests()[2].Body, "archive")
		env.assertEqual("tool calls of a tool that is not granted", mail.drainCalls(), "")
		env.assertEqual("grant count", len(must(env.Store.ListGrants("main", true))), 1)
	})
}

func TestMCP_ReplaysCheckWithoutModel(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		mail := env.addMailServer()
		env.decideToolGrant("unread", "approve")
		env.scriptMCPToolUse("unread", getInboxArguments)
		env.writeChecklist("- Tell me of urgent mail")
		env.startAgent()
		env.advanceTime(time.Hour)
		env.restartEngine(0)
		env.advanceTime(time.Hour)
		env.assertEqual("tool calls", mail.drainCalls(), strings.TrimSpace(strings.Repeat("unread"+getInboxArguments()+" ", 4)))
		env.assertEqual("model request count", env.countModelRequests(), 2)

		mail.withLock(func() { mail.resultText = "your invoice" })
		env.advanceTime(time.Hour)
		env.assertNotifications("11:30…An invoice is overdue.")
		env.assertEqual("model request count", env.countModelRequests(), 3)

		mail.drainCalls()
		env.decideAllGrants("revoke")
		env.advanceTime(time.Hour)
		env.assertEqual("tool calls once revoked", mail.drainCalls(), "")
		env.assertEqual("item", env.getFirstItem().State, heartbeat.CheckWaiting)
	})
}

func TestMCP_DoesNotReplayExpiredTimeArguments(t *testing.T) {
	for layout, evaluationCount := range map[string]int{"2006-01-02": 2, "2006-01-02T00:00:00Z": 2, time.RFC3339: 6} {
		runWithFakeClock(t, func(env *testEnv) {
			mail := env.addMailServer()
			env.decideToolGrant("unread", "approve")
			var dateArgument string
			env.scriptMCPToolUse("unread", func() string { return `{"on":"` + dateArgument + `"}` })
			env.writeChecklist("- Tell me of urgent mail")
			if layout == time.RFC3339 {
				env.advanceTo("22:00") // One tick then runs exactly at midnight, where the current time also looks like a date.
			} else {
				env.advanceTo("22:10")
			}
			for range 6 {
				mail.drainCalls()
				dateArgument = env.readClock().Format(layout)
				env.runTick()
				env.advanceTime(30 * time.Minute)
			}
			env.assertEqual("last beat's calls with "+layout, mail.drainCalls(), `unread{"on":"`+dateArgument+`"}`)
			env.assertEqual("model calls with "+layout, env.countModelRequests(), 2*evaluationCount)
		})
	}
}

func TestMCP_NeverReplaysAction(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		mail := env.addMailServer()
		env.decideToolGrant("archive", "approve_action")
		env.scriptMCPToolUse("archive", getInboxArguments)
		env.writeChecklist("- Every day at 10:00, archive old mail")
		env.startAgent()
		env.advanceTime(24 * time.Hour)
		env.assertNotContains("request below the autonomous level", env.modelServer.ListRequests()[0].Body, "mcp__mail__archive")
		env.assertEqual("tool calls below the autonomous level", mail.drainCalls(), "")

		env.setConfig("proactivity_level", "autonomous")
		env.runTick()
		env.decideAllGrants("approve")
		env.advanceTime(12 * time.Hour)
		env.runFreshTick()
		env.assertEqual("tool calls in a day", mail.drainCalls(), "archive"+getInboxArguments())
		env.assertEqual("audit log", must(env.Store.ListAuditEntries("main", 0))[0].Outcome, "ok "+getInboxArguments())
	})
}

func TestMCP_DeniesActionToReadOnlyItems(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		mail := env.addMailServer()
		env.setConfig("proactivity_level", "autonomous")
		env.decideToolGrant("archive", "approve_action")
		env.scriptMCPToolUse("archive", getInboxArguments)
		env.writeChecklist("- Tell me of urgent mail")
		env.runTick()
		env.assertEqual("tool calls for an item that watches", mail.drainCalls(), "")

		env.writeChecklist("- 如果有广告邮件，用 mail/archive 处理")
		env.runTick()
		env.assertEqual("tool calls before the item is approved", mail.drainCalls(), "")
		env.decideAllGrants("approve")
		env.startAgent()
		env.advanceTime(2 * time.Hour)
		env.assertEqual("tool calls for an item that names the tool", mail.drainCalls(), "archive"+getInboxArguments())
	})
}

func TestMCP_ReportsServerTimeout(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		mail := env.addMailServer()
		env.decideToolGrant("unread", "approve")
		env.scriptMCPToolUse("unread", getInboxArguments)
		env.writeChecklist("- Tell me of urgent mail")
		env.runTick()

		mail.withLock(func() { mail.shouldHang = true })
		startedAt := env.readClock()
		env.assertEqual("check", env.findCheck(env.runTick(), "mcp").State, heartbeat.CheckFailed)
		env.assertEqual("beat duration", env.readClock().Sub(startedAt), 30*time.Second)
		env.assertNotifications("mail is not working…time limit of 30 s")
		env.assertEqual("item state despite an all-clear reply", env.getFirstItem().State, heartbeat.CheckWaiting)
		env.assertEqual("model calls while it stays down", env.runTick().Usage.Requests, 0)
		env.assertNoNotifications()

		mail.withLock(func() { mail.shouldHang = false })
		env.runTick()
		env.assertEqual("item", env.getFirstItem().State, heartbeat.CheckOK)
		env.assertEqual("inbox size", len(env.listInbox()), 0)
	})
}

func TestMCP_ReportsRepeatedToolFailureOnce(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		mail := env.addMailServer()
		env.decideToolGrant("unread", "approve")
		env.scriptMCPToolUse("unread", getInboxArguments)
		env.writeChecklist("- Tell me of urgent mail")
		mail.withLock(func() { mail.resultText, mail.shouldFail = "IMAP login expired", true })
		env.runTick()
		env.runTick()
		env.assertNotifications("mail is not working…IMAP login expired")
		env.assertContains("list", must(env.MCP.ListMCPServers(env.t.Context(), mainAgentRequest))[0].Problem, "IMAP login expired")
		mail.withLock(func() { mail.resultText, mail.shouldFail = "a newsletter", false })
		env.runTick()
		env.assertEqual("inbox size", len(env.listInbox()), 0)
	})
}
