package main

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"systole/backend/api/checklistapi"
	"systole/backend/api/deviceapi"
	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/taskapi"
	"systole/backend/integration/llm/llmtest"
	"systole/backend/integration/transcript"
	"systole/backend/integration/transcript/transcripttest"
)

// exerciseAllFeatures uses every feature that stores data. It returns the URL of the single server that
// simulates all external services.
func (cli *cliHarness) exerciseAllFeatures() (serverURL string) {
	serverURL = cli.startFixtureServer()
	cli.initAgent("model.base_url="+serverURL+"/v1", "model.name=scripted", "proactivity_level=autonomous", "adaptive_interval=true",
		"update.url="+serverURL+"/release", "ping.url="+serverURL+"/ping", "reflect_after_conversations=1", "model.context_tokens=2000")
	cli.runExpectingStatus(0, fixtureAPIKey, "key", "set")
	cli.addChannel("webhook", map[string]string{"url": serverURL + "/down", "secret": "not-a-real-secret"})
	cli.runCommand("mcp", "add", "calendar", serverURL+"/mcp")
	cli.runCommand("hooks", "on", "--listen", "127.0.0.1:0")
	cli.runCommand("devices", "on", "--listen", "127.0.0.1:0")
	laptop := cli.newPeer()
	laptop.runCommand("pair", queryJSON[deviceapi.Invitation](cli, "devices", "invite", "laptop").Code)
	laptop.runCommand("quit")
	cli.exerciseChecklist()
	cli.exerciseInbox()
	cli.exerciseMemory()
	cli.exerciseChat()
	cli.exerciseSecondAgent(serverURL)
	cli.runCommand("devices", "off")
	cli.runCommand("hooks", "off")
	cli.runCommand("pause", "--agent", "ops")
	cli.runCommand("quit")
	return serverURL
}

func (cli *cliHarness) startFixtureServer() string {
	model, mux := llmtest.New(), http.NewServeMux()
	cli.Cleanup(model.Close)
	model.SetScript(replyToFixtureRequest)
	mux.Handle("/v1/", model.Config.Handler)
	mux.HandleFunc("/ping", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("/release", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"tag_name": "v0.0.1"}`) })
	calendar := mcp.NewServer(&mcp.Implementation{Name: "calendar"}, nil)
	calendar.AddTool(&mcp.Tool{Name: "today", InputSchema: map[string]any{"type": "object"}}, nil)
	mux.Handle("/mcp", mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return calendar }, nil))
	return cli.startHTTPServer(mux)
}

func replyToFixtureRequest(request llmtest.Request) llmtest.Reply {
	_, lastMessage := request.GetLastMessage()
	switch text := request.JoinMessages(); {
	case strings.Contains(text, "daily notes. Summarise") && strings.Contains(text, "unreadable"):
		return llmtest.Reply{Status: http.StatusBadRequest, Text: "refused"}
	case strings.Contains(text, "daily notes. Summarise"):
		return llmtest.Reply{Text: `{"title": "Units", "tags": ["单位"], "summary": "Asked for metric units.", "decisions": ["Use metric units"]}`}
	case strings.Contains(text, "long-term memory. From"):
		return llmtest.Reply{Text: `{"add": [{"kind": "preference", "text": "Prefers metric units"}]}`}
	case strings.Contains(text, "You reflect on"):
		return llmtest.Reply{Text: `{"proposals": [{"file": "USER.md", "text": "Prefers metric units.", "reason": "Said so.", "quotes": ["use metric units"]}]}`}
	case strings.HasSuffix(lastMessage, "watch the backup too"):
		return llmtest.Reply{Tool: "propose_checklist_edit", Arguments: `{"new_text": "- Check the backup"}`}
	case strings.HasSuffix(lastMessage, "the roof leaks"):
		return llmtest.Reply{Tool: "add_reminder", Arguments: `{"text": "tomorrow at 9am call the roofer"}`}
	case strings.Contains(text, "<evidence"):
		return llmtest.NewOracle(nil, true)(request)
	}
	return llmtest.Reply{Text: "Done."}
}

func (cli *cliHarness) exerciseChecklist() {
	cli.writeFile(filepath.Join(cli.workspace, "app.log"), strings.Repeat("backup of one more folder went well\n", 200)+"backup FAILED\n")
	cli.writeChecklist("- Tell me if app.log has new errors\n- Every 4 hours run `echo done`\n- 每天 21:00 提醒我浇花\n- probe: run true\n- probe: run false\n")
	cli.runCommand("start")
	cli.runCommand("tick")
	cli.runCommand("grants", "approve", "1")
	cli.runCommand("grants", "revoke", "2")
	cli.runCommand("tick")
	cli.runCommand("alerts", "ack", fmt.Sprint(cli.listAlerts(heartbeat.SourceChecklist)[0].ID))
	cli.runCommand("checklist", "schedule", queryJSON[checklistapi.Checklist](cli, "checklist").Items[0].ID, "every 2 hours")
}

func (cli *cliHarness) exerciseInbox() {
	for _, action := range []string{"ack", "snooze", "resolve"} {
		cli.runCommand("alerts", action, fmt.Sprint(queryJSON[heartbeat.Alert](cli, "wake", "An event to "+action).ID))
	}
	cli.runCommand("wake", "部署失败", "--urgency", "high")
	cli.runCommand("remind", "每周五 17:30 提醒我写周报")
	cli.runCommand("remind", "in 1 second stretch")
	cli.runCommand("remind", "in 1 second run `echo errand`")
	cli.runCommand("tasks", "done", fmt.Sprint(queryJSON[taskapi.Reminder](cli, "tasks", "add", "Buy stamps").ID))
	cli.runCommand("checkin", "nightly", "--every", "1d", "--grace", "1h")
	cli.waitUntil("the reminders", func() bool { return len(cli.listAlerts(heartbeat.SourceReminder)) >= 2 })
	cli.runCommand("tick")
	cli.approveGrant("echo errand")
	cli.runCommand("tick")
}

func (cli *cliHarness) approveGrant(target string) {
	cli.Helper()
	grants := queryJSON[[]grantapi.Grant](cli, "grants")
	index := slices.IndexFunc(grants, func(grant grantapi.Grant) bool { return strings.Contains(grant.Target, target) })
	if index < 0 {
		cli.Fatalf("no grant for %q in %+v", target, grants)
	}
	cli.runCommand("grants", "approve", fmt.Sprint(grants[index].ID))
}

func (cli *cliHarness) exerciseMemory() {
	directory := filepath.Join(cli.homeDir, "talks")
	for index, text := range []string{"No, use metric units.", "Please use metric units. Remind me in 30 days to renew my passport."} {
		session := &transcripttest.Session{Kind: transcript.OpenClaw, ID: fmt.Sprint("s", index)}
		cli.assertNoError(session.AppendRecords(directory, session.FormatUserMessage(time.Now().Add(-time.Hour), text), session.FormatAssistantMessage(time.Now().Add(-time.Hour), "I will.")))
	}
	cli.writeFile(filepath.Join(cli.workspace, "MEMORY.md"), "- Likes tea\n- Likes tea\n")
	cli.runCommand("sources", "add", "openclaw", directory)
	cli.runCommand("memory", "config", "notifyTarget=webhook")
	cli.runCommand("memory", "sync")
	cli.runCommand("tidy")
	cli.runCommand("audit", "undo", fmt.Sprint(queryJSON[[]grantapi.AuditEntry](cli, "audit")[0].ID))
	cli.runCommand("memory", "refine")
	cli.runCommand("reflect")
}

func (cli *cliHarness) exerciseChat() {
	cli.runCommand("chat", "watch the backup too")
	for range 4 {
		cli.runCommand("chat", strings.Repeat("谢谢", 330))
	}
	cli.runCommand("tick")
	cli.approveGrant(grantapi.TargetCompactContext)
	cli.runCommand("tick")
	cli.runCommand("chat", "the roof leaks")
	cli.runCommand("tick", "--scheduled")
	cli.runCommand("memory", "sync")
}

// exerciseSecondAgent imports a second agent. The model rejects the summary request for its only conversation.
func (cli *cliHarness) exerciseSecondAgent(serverURL string) {
	configPath := cli.writeFile(filepath.Join(cli.homeDir, "openclaw.json"), `{agents: {list: [{id: 'ops', heartbeat: {every: '1h'}}]}}`)
	cli.runCommand("import", "openclaw", "--from", configPath, "--yes")
	withOpsAgent := func(args ...string) []string { return append(args, "--agent", "ops") }
	cli.runCommand(withOpsAgent("config", "set", "language=zh", "timezone=Asia/Shanghai", "model.base_url="+serverURL+"/v1", "model.name=scripted")...)
	cli.runCommand(withOpsAgent("remind", "每月1号上午9点交房租")...)
	cli.runCommand(withOpsAgent("wake", "备份完成", "--mode", "next-heartbeat")...)
	cli.runCommand(withOpsAgent("chat", "unreadable")...)
	cli.runExpectingStatus(1, "", withOpsAgent("memory", "sync")...)
	cli.runCommand(withOpsAgent("tick")...)
}
