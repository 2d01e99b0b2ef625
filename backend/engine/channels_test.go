package engine_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"systole/backend/api/alertapi"
	"systole/backend/api/channelapi"
	"systole/backend/api/heartbeat"
	"systole/backend/engine"
	"systole/backend/notify/notifytest"
)

// remoteServices simulates the remote notification services. Each kind is at the host KIND.example.
type remoteServices struct {
	*notifytest.Server
	env *testEnv
	// handlerOverrides maps a kind to a handler function that replaces the simulated service.
	handlerOverrides sync.Map
}

// addRemoteChannels unsets the model, routes the network to simulated services and saves one channel per kind.
func (env *testEnv) addRemoteChannels(kinds ...string) *remoteServices {
	remote := &remoteServices{env: env, Server: &notifytest.Server{Clock: env.readClock}}
	env.unsetModel()
	env.setNetworkHandler(func(w http.ResponseWriter, r *http.Request) {
		if handler, ok := remote.handlerOverrides.Load(strings.TrimSuffix(r.URL.Host, ".example")); ok {
			handler.(func(http.ResponseWriter, *http.Request))(w, r)
			return
		}
		remote.ServeHTTP(w, r)
	})
	for _, kind := range kinds {
		remote.saveChannel(channelapi.ChannelRequest{Kind: kind, Values: notifytest.NewChannelValues(kind, "https://"+kind+".example")})
	}
	return remote
}

func (s *remoteServices) saveChannel(request channelapi.ChannelRequest) {
	env := s.env
	request.Agent = "main"
	must(env.Notifications.SaveChannel(env.t.Context(), request))
	env.advanceTime(0)
}

// sendEvent sends an immediate event and advances the clock until its beat has run.
func (s *remoteServices) sendEvent(text string, urgency heartbeat.Urgency) {
	env := s.env
	must(env.Alerts.Wake(env.t.Context(), alertapi.WakeRequest{Agent: "main", Text: text, Mode: "now", Urgency: urgency}))
	env.advanceTime(engine.EventMergeWindow)
}

// formatMessages returns the messages that the service for kind accepted, one "15:04:05 text" per line.
func (s *remoteServices) formatMessages(kind string) string {
	var lines []string
	for _, message := range s.ListMessages(kind) {
		text := strings.ReplaceAll(strings.TrimPrefix(message.Text, "[Systole] "), "\n", " ")
		lines = append(lines, message.ReceivedAt.Format("15:04:05 ")+text)
	}
	return strings.Join(lines, "\n")
}

func (s *remoteServices) getFirstChannel() channelapi.RemoteChannel {
	env := s.env
	return must(env.Notifications.ListChannels(env.t.Context(), mainAgentRequest)).Channels[0]
}

func (env *testEnv) formatDiagnostics() string {
	return fmt.Sprint(must(env.Doctor.RunDiagnostics(env.t.Context(), mainAgentRequest)))
}

func TestChannel_IsUsedOnlyWhenSettingsAllow(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		remote := env.addRemoteChannels("wecom")
		for _, level := range []string{"silent", "light", "standard", "autonomous"} {
			for _, channel := range []string{"ui", "desktop", "all"} {
				env.setConfig("proactivity_level", level, "notify_channel", channel)
				remote.sendEvent(level+" "+channel, heartbeat.UrgencyHigh)
				env.advanceTime(time.Minute)
			}
		}
		env.assertEqual("messages", remote.formatMessages("wecom"), "09:08:02 standard all\n09:11:03 autonomous all")
		env.setConfig("notify_channel", "desktop")
		env.assertContains("diagnostics", env.formatDiagnostics(), "only with notify_channel=all")
	})
}

func TestChannel_AppliesItsMinimumUrgency(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		remote := env.addRemoteChannels("wecom", "feishu")
		remote.saveChannel(channelapi.ChannelRequest{Name: "feishu", MinUrgency: heartbeat.UrgencyHigh, Replace: true})
		remote.sendEvent("minor", heartbeat.UrgencyMedium)
		env.advanceTime(time.Minute)
		remote.sendEvent("major\napi_key=abcd1234efgh5678", heartbeat.UrgencyHigh)
		env.assertEqual("feishu", remote.formatMessages("feishu"), "09:01:00 major api_key=[masked]")
		env.assertEqual("wecom message count", len(remote.ListMessages("wecom")), 2)
		env.assertNotifications("minor", "major")
	})
}

func TestChannel_TimeoutDoesNotBlockOtherChannels(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		remote := env.addRemoteChannels("feishu", "wecom")
		remote.handlerOverrides.Store("feishu", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		env.addReminder("in 5 minutes stretch")
		env.startAgent()
		env.advanceTime(5*time.Minute - 5*time.Second)
		remote.sendEvent("first", heartbeat.UrgencyHigh)
		env.advanceTime(time.Hour)
		env.assertNotifications("09:04:55 first", "09:05:00 ")
		env.assertContains("wecom", remote.formatMessages("wecom"), "09:04:55 first\n09:05:00 ")
		env.assertEqual("pending count", remote.getFirstChannel().PendingCount, 2)
		env.assertContains("diagnostics", env.formatDiagnostics(), "channel feishu failed")

		remote.handlerOverrides.Clear()
		env.restartEngine(time.Minute)
		env.advanceTime(15 * time.Minute)
		env.assertEqual("message count", len(remote.ListMessages("feishu")), 1)
		env.assertContains("backlog", remote.formatMessages("feishu"), "2 alerts • first • ")
		env.assertEqual("last error", remote.getFirstChannel().LastError, "")
		env.assertEqual("wecom message count", len(remote.ListMessages("wecom")), 2)
	})
}

func TestChannel_RetryAfterAppliesToAllMessages(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		remote := env.addRemoteChannels("slack")
		remote.handlerOverrides.Store("slack", func(w http.ResponseWriter, _ *http.Request) {
			remote.handlerOverrides.Clear()
			w.Header().Set("Retry-After", "1800")
			w.WriteHeader(http.StatusTooManyRequests)
		})
		remote.sendEvent("first", heartbeat.UrgencyHigh)
		env.advanceTime(time.Minute)
		remote.sendEvent("second\nin full", heartbeat.UrgencyHigh)
		env.setConfig("max_alerts_per_tick", 6)
		env.restartEngine(time.Minute)
		env.assertContains("test result", must(env.Notifications.TestChannel(env.t.Context(), channelapi.ChannelNameRequest{Agent: "main", Name: "slack"})).Detail, "another 2")
		env.advanceTime(time.Hour)
		env.assertEqual("slack", remote.formatMessages("slack"), "09:30:00 2 alerts • first • second  second in full")
	})
}

func TestChannel_DeliversBurstWithinRateLimits(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		remote := env.addRemoteChannels(notifytest.ListHTTPKinds()...)
		env.setConfig("max_alerts_per_tick", 100)
		for i := range 28 {
			env.addReminder(fmt.Sprintf("at 09:10 chore-%c%c", 'a'+i/10, 'a'+i%10))
		}
		env.advanceTime(20 * time.Minute)
		env.assertEqual("throttled request count", remote.CountThrottledRequests(), 0)
		for kind, expectedCount := range map[string]int{"feishu": 28, "slack": 28, "webhook": 28, "wecom": 21, "dingtalk": 21, "telegram": 21, "ntfy": 13} {
			env.assertEqual(kind, len(remote.ListMessages(kind)), expectedCount)
		}
		for i := range 28 {
			env.assertContains("dingtalk", remote.formatMessages("dingtalk"), fmt.Sprintf("hore-%c%c", 'a'+i/10, 'a'+i%10))
		}
	})
}

func TestChannel_RetryKeepsMessageIDAndUpdateFlushesQueue(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		remote := env.addRemoteChannels("webhook")
		var ids sync.Map
		remote.handlerOverrides.Store("webhook", func(w http.ResponseWriter, r *http.Request) {
			ids.Store(r.Header.Get("Webhook-Id"), true)
			http.Error(w, "no such hook "+r.URL.Path, http.StatusNotFound)
		})
		remote.sendEvent("first", heartbeat.UrgencyLow)
		env.advanceTime(2 * time.Hour)
		env.assertContains("last error", remote.getFirstChannel().LastError, "HTTP 404: no such hook [masked]")
		remote.saveChannel(channelapi.ChannelRequest{Name: "webhook", Replace: true, Values: map[string]string{"url": "https://new.example/hooks/" + notifytest.Key}})
		env.assertContains("webhook", remote.formatMessages("webhook"), "11:00:00 first")
		for id := range ids.Range {
			env.assertEqual("id", id, remote.ListMessages("webhook")[0].ID)
		}
	})
}

func TestChannel_DropsPendingDeliveryOnAckLevelChangeOrRemoval(t *testing.T) {
	for name, cancelDelivery := range map[string]func(env *testEnv){
		"acknowledged": func(env *testEnv) { env.applyAlertAction(env.listInbox()[0].ID, "ack") },
		"lowered":      func(env *testEnv) { env.setConfig("proactivity_level", "light") },
		"removed": func(env *testEnv) {
			must(env.Notifications.RemoveChannel(env.t.Context(), channelapi.ChannelNameRequest{Agent: "main", Name: "WeCom"}))
			for name := range env.secrets.Range {
				env.t.Fatal("secret was not deleted: ", name)
			}
		},
	} {
		runWithFakeClock(t, func(env *testEnv) {
			remote := env.addRemoteChannels("wecom")
			remote.handlerOverrides.Store("wecom", http.NotFound)
			remote.sendEvent("first", heartbeat.UrgencyHigh)
			remote.handlerOverrides.Clear()
			cancelDelivery(env)
			env.advanceTime(time.Hour)
			env.assertEqual(name, remote.formatMessages("wecom"), "")
			env.assertEqual(name, len(must(env.Store.ListPendingDeliveries("main", "remote:wecom"))), 0)
		})
	}
}

func TestMonitorPing_IsSentByBeatsButNotByDoctor(t *testing.T) {
	runWithFakeClock(t, func(env *testEnv) {
		remote := env.addRemoteChannels()
		var pings []string
		remote.handlerOverrides.Store("monitor", func(_ http.ResponseWriter, r *http.Request) {
			pings = append(pings, env.readClock().Format("15:04")+r.URL.Path)
		})
		env.setConfig("ping.url", "https://monitor.example/check-of-mine", "quiet_hours_start", "09:45", "quiet_hours_end", "11:00")
		env.startAgent()
		remote.sendEvent("not a beat", heartbeat.UrgencyLow)
		env.advanceTime(time.Hour + time.Minute)
		env.assertContains("diagnostics", env.formatDiagnostics(), "ping ok last sent at 10:00")
		env.assertContains("pings", strings.Join(pings, " ")+".", "09:30/check-of-mine 10:00/check-of-mine.")

		env.setNetworkHandler(nil)
		env.advanceTime(time.Hour)
		env.assertContains("diagnostics", env.formatDiagnostics(), "ping failed cannot reach")
		env.assertNotContains("diagnostics", env.formatDiagnostics(), "check-of-mine")
	})
}

func TestNotifyTarget_SelectsChannelForMemoryNotification(t *testing.T) {
	for target, expected := range map[string]string{"": "wecom", "telegram:123": "telegram", "feishu:ou_x": "feishu", "telegram:999": ""} {
		runWithFakeClock(t, func(env *testEnv) {
			source := env.addOpenClawSource()
			remote := env.addRemoteChannels("wecom", "telegram", "feishu")
			remote.saveChannel(channelapi.ChannelRequest{Name: "telegram", MinUrgency: heartbeat.UrgencyHigh, Replace: true})
			remote.saveChannel(channelapi.ChannelRequest{Name: "feishu", MinUrgency: heartbeat.UrgencyMedium, Replace: true})
			env.writeFile("memory/heartbeat-memory-config.json", fmt.Sprintf(`{"notifyTarget": %q}`, target))
			source.addConversation("s1", "Shall we take the train?")
			env.startAgent()
			env.advanceTime(time.Hour)
			for _, kind := range []string{"wecom", "telegram", "feishu"} {
				env.assertEqual(target+" reaches "+kind, strings.Contains(remote.formatMessages(kind), "Memory updated"), kind == expected)
			}
			env.assertEqual(target+" is reported as unmatched", strings.Contains(strings.Join(env.desktop.drainNotifications(), ""), "matches no channel"), expected == "")
		})
	}
}
