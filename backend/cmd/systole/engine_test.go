//go:build unix

package main

import (
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/systemapi"
	"systole/backend/api/taskapi"
	"systole/backend/base/instant"
)

func TestEngine_KeepsScheduleAndEventAfterKill(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	before := queryJSON[agentapi.Status](cli, "start")
	cli.runCommand("wake", "The export has finished", "--mode", "next-heartbeat")
	cli.assertNoError(syscall.Kill(*before.EnginePID, syscall.SIGKILL))

	cli.waitUntil("the engine to exit", func() bool { return cli.newCommand("status", "--now", "2030-01-01T00:00:00Z").Run() == nil })
	serve := cli.newCommand("serve")
	cli.assertNoError(serve.Start())
	cli.waitUntil("a new engine", func() bool { return cli.getStatus().EnginePID != nil })
	after := cli.getStatus()
	cli.assertEqual([]any{after.Running, after.NextBeat, *after.EnginePID}, []any{true, before.NextBeat, serve.Process.Pid})
	cli.runCommand("tick")
	events := cli.listAlerts(heartbeat.SourceEvent)
	cli.assertEqual(len(events), 1)
	cli.assertEqual([]any{events[0].Title, events[0].SentAt != 0}, []any{"The export has finished", true})

	cli.assertNoError(serve.Process.Signal(syscall.SIGTERM))
	cli.assertNoError(serve.Wait())
}

func TestRemind_StartsEngineAndFiresOnce(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	cli.runCommand("remind", "--dry-run", "in 2 seconds stretch")
	cli.assertEqual(cli.getStatus().EnginePID, (*int)(nil))
	dueAt := queryJSON[taskapi.Reminder](cli, "remind", "in 2 seconds stretch").Next[0]
	cli.waitUntil("the reminder", func() bool { return len(cli.listAlerts(heartbeat.SourceReminder)) > 0 })
	cli.runCommand("quit")
	cli.runCommand("tick")
	fired := cli.listAlerts(heartbeat.SourceReminder)
	cli.assertEqual([]any{len(fired), fired[0].Timestamp >= instant.FromTime(dueAt)}, []any{1, true})
	cli.assertContains(fired[0].Title+fired[0].Content, "stretch")
}

func TestNowFlag_SimulatesScheduleWithoutDaemon(t *testing.T) {
	cli := newCLIHarness(t).initAgent("timezone=Asia/Shanghai", "language=zh")
	cli.assertContains(cli.runCommand("remind", "明天 11 点提醒我交周报", "--now", "2030-03-01T09:00:00+08:00"), "2030-03-02 11:00 +08:00")
	cli.assertEqual(len(queryJSON[heartbeat.Result](cli, "tick", "--now", "2030-03-02T10:59:00+08:00").Alerts), 0)
	dueAlerts := queryJSON[heartbeat.Result](cli, "tick", "--now", "2030-03-02T11:00:00+08:00").Alerts
	cli.assertEqual(len(dueAlerts), 1)
	cli.assertContains(dueAlerts[0].Title+dueAlerts[0].Content, "交周报")
	cli.assertEqual(cli.getStatus().EnginePID, (*int)(nil))
}

func TestWebhooks_KeepListeningAfterCommandExits(t *testing.T) {
	cli := newCLIHarness(t).initAgent()
	occupiedListener, err := net.Listen("tcp", "127.0.0.1:0")
	cli.assertNoError(err)
	address := occupiedListener.Addr().String()
	cli.runExpectingStatus(1, "", "hooks", "on", "--listen", address)
	cli.assertNoError(occupiedListener.Close())

	hooks := queryJSON[systemapi.WebhookListener](cli, "hooks", "on", "--listen", address, "--new-token")
	request, err := http.NewRequest(http.MethodPost, "http://"+address+"/hooks/wake", strings.NewReader(`{"text": "Deployed"}`))
	cli.assertNoError(err)
	request.Header = http.Header{"Authorization": {"Bearer " + hooks.Token}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	cli.assertNoError(err)
	defer response.Body.Close()
	cli.assertEqual([]any{response.StatusCode, len(cli.listAlerts(heartbeat.SourceEvent)), queryJSON[systemapi.WebhookListener](cli, "hooks").Token}, []any{http.StatusOK, 1, ""})
}
