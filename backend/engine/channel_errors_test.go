package engine_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"systole/backend/api/channelapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/mcpapi"
	"systole/backend/api/modelapi"
	"systole/backend/notify/notifytest"
)

func TestChannel_DeliversAlertThatClearedDuringOutage(t *testing.T) {
	for _, notifiesRecovery := range []bool{false, true} {
		runWithFakeClock(t, func(env *testEnv) {
			remote := env.addRemoteChannels("webhook")
			var rejectedIDs sync.Map
			remote.handlerOverrides.Store("webhook", func(w http.ResponseWriter, r *http.Request) {
				rejectedIDs.Store(r.Header.Get("Webhook-Id"), true)
				http.NotFound(w, r)
			})
			finding := heartbeat.Finding{Source: heartbeat.SourceSystem, Subject: "disk", Title: "The disk is full", Content: "0 bytes left on /srv",
				Urgency: heartbeat.UrgencyHigh, Scope: []string{"disk"}, NotifiesRecovery: notifiesRecovery}
			env.assertEqual("error from reporting the finding", env.Engine.ReportFindings("main", heartbeat.Report{Findings: []heartbeat.Finding{finding}}), error(nil))
			env.advanceTime(time.Minute)
			remote.handlerOverrides.Clear()
			env.assertEqual("error from clearing the finding", env.Engine.ReportFindings("main", heartbeat.Report{Cleared: []string{"disk"}}), error(nil))
			env.advanceTime(time.Hour)
			env.assertEqual("message count", len(remote.ListMessages("webhook")), 1)
			env.assertContains("webhook", remote.formatMessages("webhook"), "Recovered: The disk is full Earlier alert, since recovered: 0 bytes left on /srv")
			_, isReused := rejectedIDs.Load(remote.ListMessages("webhook")[0].ID)
			env.assertEqual("message ID is reused", isReused, false)
		})
	}
}

func TestChannel_RedactsStoredSecrets(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		remote := env.addRemoteChannels("wecom")
		env.setConfig("model.base_url", "https://model.example/v1")
		must(env.Models.SetKey(env.t.Context(), modelapi.KeyRequest{Agent: "main", Key: "Zq81ofTheModel"}))
		remote.saveChannel(channelapi.ChannelRequest{Kind: "webhook", Values: map[string]string{"url": "https://webhook.example/in/Zq82ofTheAddress", "secret": "Zq83ofTheSigner"}})
		remote.handlerOverrides.Store("mail", new(fakeMailServer).ServeHTTP)
		must(env.MCP.AddMCPServer(env.t.Context(), mcpapi.AddRequest{Agent: "main", Name: "mail", URL: "https://mail.example", Headers: map[string]string{"Authorization": "Bearer Zq84ofTheMail"}}))
		remote.sendEvent(strings.Repeat("x", 94)+" Zq81ofTheModel, https://webhook.example/in/Zq82ofTheAddress\nand Zq83ofTheSigner or Zq84ofTheMail", heartbeat.UrgencyHigh)
		env.assertNotContains("wecom", remote.formatMessages("wecom"), "Zq8")
		env.assertContains("wecom", remote.formatMessages("wecom"), "[masked], [masked] and [masked] or [masked]")
	})
}

func TestChannel_DoctorAdviceFixesMissingSecrets(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		remote := env.addRemoteChannels("wecom")
		replaceRequest := channelapi.ChannelRequest{Agent: "main", Name: "wecom", Replace: true, Values: notifytest.NewChannelValues("wecom", "https://wecom.example")}
		remote.saveChannel(replaceRequest)
		_, err := env.Notifications.SaveChannel(env.t.Context(), channelapi.ChannelRequest{Agent: "main", Name: "wecom", Replace: true})
		env.assertContains("error", err.Error(), "nothing would change")
		for name := range env.secrets.Range {
			env.secrets.Store(name, "")
		}
		remote.sendEvent("first", heartbeat.UrgencyHigh)
		env.assertContains("diagnostics", env.formatDiagnostics(), "Run `systole channels set wecom --secrets`")
		env.assertNotContains("diagnostics", env.formatDiagnostics(), "unlock")
		remote.saveChannel(replaceRequest)
		env.assertContains("wecom", remote.formatMessages("wecom"), "first")
	})
}
