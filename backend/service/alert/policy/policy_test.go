package policy

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
)

// TestMain makes the property tests deterministic. Pass -rapid.seed to generate other cases.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// simulation stores the alerts of one agent between decisions. The ID of an alert is its index plus 1.
type simulation struct {
	input  DecisionInput
	alerts []heartbeat.Alert
}

func newSimulation() *simulation {
	start := instant.FromTime(time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC))
	return &simulation{input: DecisionInput{AgentID: "main", Now: start, MaxAlerts: 3, Interval: 30 * time.Minute, IsFullBeat: true}}
}

// runDecision advances the clock by elapsed, decides on report and stores the changed alerts.
func (s *simulation) runDecision(elapsed time.Duration, report heartbeat.Report) Decision {
	s.input.Now = s.input.Now.Add(elapsed)
	decision := DecideAlerts(s.alerts, report, s.input)
	for _, alert := range decision.Changed {
		if alert.ID == 0 {
			alert.ID = int64(len(s.alerts) + 1)
			s.alerts = append(s.alerts, *alert)
		}
		s.alerts[alert.ID-1] = *alert
	}
	return decision
}

func newFinding(subject string, urgency heartbeat.Urgency) heartbeat.Finding {
	return heartbeat.Finding{Source: heartbeat.SourceChecklist, Subject: subject, Title: subject, Urgency: urgency, Scope: []string{subject}, NotifiesRecovery: true}
}

func reportProblem(urgency heartbeat.Urgency) heartbeat.Report {
	return heartbeat.Report{Findings: []heartbeat.Finding{newFinding("disk", urgency)}}
}

// describeDecision returns the outcome of each alert: "sent", "recovered" or the suppression reason.
func describeDecision(decision Decision) string {
	var outcomes []string
	for _, release := range decision.Released {
		if release.Alert.State == heartbeat.AlertResolved {
			outcomes = append(outcomes, "recovered")
		} else {
			outcomes = append(outcomes, "sent")
		}
	}
	for _, suppression := range decision.Suppressed {
		outcomes = append(outcomes, string(suppression.Reason))
	}
	return strings.Join(outcomes, " ")
}

func TestDecideAlerts_Timelines(t *testing.T) {
	const duplicate, flapping = string(heartbeat.ReasonDuplicate), string(heartbeat.ReasonFlapping)
	low, high := reportProblem(heartbeat.UrgencyLow), reportProblem(heartbeat.UrgencyHigh)
	cleared := heartbeat.Report{Cleared: []string{"disk"}}
	removed := heartbeat.Report{Cleared: []string{"disk"}, Removed: []string{"disk"}}
	type step struct {
		elapsed  time.Duration
		report   heartbeat.Report
		expected string
	}
	threeRecoveries := slices.Repeat([]step{{time.Minute, low, "sent"}, {time.Minute, cleared, "recovered"}}, flapThreshold)
	for name, steps := range map[string][]step{
		"repeats after the interval": {{0, low, "sent"}, {repeatInterval - time.Minute, low, duplicate}, {time.Minute, low, "sent"}},
		"escalates once":             {{0, low, "sent"}, {time.Minute, high, "sent"}, {time.Minute, low, duplicate}, {time.Minute, high, duplicate}},
		"removal is not a recovery":  {{0, low, "sent"}, {time.Minute, removed, ""}},
		"flapping is not reported":   slices.Concat(threeRecoveries, []step{{time.Minute, low, flapping}, {time.Minute, cleared, ""}}),
		"persistent flap is sent":    slices.Concat(threeRecoveries, []step{{time.Minute, low, flapping}, {flapHoldDuration, low, "sent"}}),
	} {
		t.Run(name, func(t *testing.T) {
			sim := newSimulation()
			for i, step := range steps {
				if actual := describeDecision(sim.runDecision(step.elapsed, step.report)); actual != step.expected {
					t.Fatalf("step %d: actual %q, expected %q", i, actual, step.expected)
				}
			}
		})
	}
}

func drawReport(t *rapid.T) heartbeat.Report {
	subjects := rapid.SampledFrom([]string{"a", "b", "c", "d", "e"})
	urgencies := rapid.SampledFrom([]heartbeat.Urgency{heartbeat.UrgencyLow, heartbeat.UrgencyMedium, heartbeat.UrgencyHigh})
	report := heartbeat.Report{Cleared: rapid.SliceOfN(subjects, 0, 3).Draw(t, "cleared")}
	for _, subject := range rapid.SliceOfN(subjects, 0, 6).Draw(t, "subjects") {
		finding := newFinding(subject, urgencies.Draw(t, "urgency"))
		if rapid.Bool().Draw(t, "isReminder") {
			finding.Source = heartbeat.SourceReminder
			finding.AlertFlags = heartbeat.AlertFlags{IsOneShot: true, BypassesQuietHours: rapid.Bool().Draw(t, "hasExplicitTime")}
		}
		report.Findings = append(report.Findings, finding)
	}
	return report
}

// drawGateEnd returns 0 for an open gate, or a time after now.
func drawGateEnd(t *rapid.T, now instant.Time) instant.Time {
	return rapid.SampledFrom([]instant.Time{0, 0, now.Add(time.Hour)}).Draw(t, "gateEnd")
}

func (s *simulation) applyRandomAction(t *rapid.T) {
	if len(s.alerts) == 0 || rapid.Bool().Draw(t, "skipAction") {
		return
	}
	index := rapid.IntRange(0, len(s.alerts)-1).Draw(t, "alertIndex")
	action := rapid.SampledFrom([]string{"ack", "snooze", "resolve"}).Draw(t, "action")
	if alert, err := ApplyAction(s.alerts[index], action, 0, s.input.Now); err == nil {
		s.alerts[index] = alert
	}
}

func (s *simulation) assertReleaseInvariants(t *rapid.T, decision Decision) {
	cappedCount := 0
	isReleased := alertSet{}
	for _, release := range decision.Released {
		alert := release.Alert
		switch {
		case isReleased[alert]:
			t.Fatalf("released twice: %+v", alert)
		case !slices.Contains(decision.Changed, alert) || alert.SentAt != s.input.Now:
			t.Fatalf("released without a stored send time: %+v", alert)
		case s.input.QuietUntil != 0 && !alert.BypassesQuietHours:
			t.Fatalf("released during quiet hours: %+v", alert)
		case alert.State == heartbeat.AlertAcknowledged || alert.State == heartbeat.AlertSnoozed:
			t.Fatalf("released while %s: %+v", alert.State, alert)
		}
		isReleased[alert] = true
		if release.GroupKey == "" || release.GroupKey == GroupEvents {
			cappedCount++
		}
	}
	if cappedCount > s.input.MaxAlerts {
		t.Fatalf("released %d alerts, expected at most %d", cappedCount, s.input.MaxAlerts)
	}
	for _, suppression := range decision.Suppressed {
		if isReleased[suppression.Alert] {
			t.Fatalf("both released and suppressed: %+v", suppression.Alert)
		}
	}
}

func (s *simulation) assertStoredInvariants(t *rapid.T) {
	isKeyUsed := map[string]bool{}
	for _, alert := range s.alerts {
		if alert.IsActive || alert.IsOneShot {
			if isKeyUsed[alert.Key] {
				t.Fatalf("duplicate alert for key %s", alert.Key)
			}
			isKeyUsed[alert.Key] = true
		}
		if alert.HoldReason != "" && alert.ReleaseAt <= s.input.Now {
			t.Fatalf("held without a future release time: %+v", alert)
		}
	}
}

func TestDecideAlerts_InvariantsHoldForRandomTimelines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sim := newSimulation()
		sim.input.MaxAlerts = rapid.IntRange(1, 4).Draw(t, "maxAlerts")
		for range 20 {
			sim.applyRandomAction(t)
			elapsed := rapid.SampledFrom([]time.Duration{time.Minute, time.Hour, repeatInterval}).Draw(t, "elapsed")
			sim.input.Now = sim.input.Now.Add(elapsed)
			sim.input.QuietUntil = drawGateEnd(t, sim.input.Now)
			sim.input.BusyUntil = drawGateEnd(t, sim.input.Now)
			sim.input.IsFullBeat = rapid.Bool().Draw(t, "isFullBeat")
			report := drawReport(t)

			alertsBefore := slices.Clone(sim.alerts)
			DecideAlerts(sim.alerts, report, sim.input)
			if !reflect.DeepEqual(sim.alerts, alertsBefore) {
				t.Fatal("DecideAlerts modified knownAlerts")
			}
			sim.assertReleaseInvariants(t, sim.runDecision(0, report))
			sim.assertStoredInvariants(t)
			if repeated := sim.runDecision(0, report); !sim.input.IsFullBeat && len(repeated.Released) > 0 {
				t.Fatalf("repeating the report released %+v", repeated.Released[0].Alert)
			}
		}

		// Once the gates open and every hold expires, no open alert remains unsent.
		sim.input.QuietUntil, sim.input.BusyUntil, sim.input.IsFullBeat = 0, 0, false
		for range 2 {
			sim.runDecision(2*time.Hour, heartbeat.Report{})
		}
		for _, alert := range sim.alerts {
			isUnsent := alert.State == heartbeat.AlertOpen && alert.SentAt == 0
			if isUnsent || alert.HoldReason != "" {
				t.Fatalf("never released: %+v", alert)
			}
		}
	})
}

func TestApplyAction_RejectsInvalidInput(t *testing.T) {
	for _, testCase := range []struct {
		state   heartbeat.AlertState
		action  string
		minutes int
	}{
		{heartbeat.AlertResolved, "ack", 0},
		{heartbeat.AlertOpen, "snooze", -1},
		{heartbeat.AlertOpen, "snooze", maxSnoozeMinutes + 1},
		{heartbeat.AlertOpen, "delete", 0},
	} {
		if _, err := ApplyAction(heartbeat.Alert{State: testCase.state}, testCase.action, testCase.minutes, 1); err == nil {
			t.Errorf("%+v: expected an error", testCase)
		}
	}
}

func TestComposeNotification_GroupIgnoresResolvedUrgencyAndLimitsTitles(t *testing.T) {
	alerts := []heartbeat.Alert{{ID: 1, Title: "Gateway", State: heartbeat.AlertResolved, Urgency: heartbeat.UrgencyHigh}}
	for i := range maxListedAlerts + 1 {
		alerts = append(alerts, heartbeat.Alert{ID: int64(i + 2), Title: fmt.Sprint("Disk ", i), State: heartbeat.AlertOpen, Urgency: heartbeat.UrgencyMedium})
	}
	notification := ComposeNotification(alerts, GroupDigest, 0, locale.English)
	if notification.Title != "12 alerts from quiet hours" || notification.Urgency != heartbeat.UrgencyMedium {
		t.Errorf("actual title %q and urgency %s", notification.Title, notification.Urgency)
	}
	if !strings.HasPrefix(notification.Body, "• Recovered: Gateway\n") || !strings.HasSuffix(notification.Body, "• Disk 8\n2 more in the inbox") {
		t.Errorf("actual body %q", notification.Body)
	}
	if ids := notification.AlertList.AlertIDs; len(ids) != len(alerts)-1 || slices.Contains(ids, 1) {
		t.Errorf("actual alert IDs %v, expected only the unresolved alerts", ids)
	}
}
