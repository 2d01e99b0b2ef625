package alertapi

import "systole/backend/api/heartbeat"

// WakeRequest stores an inbound event.
type WakeRequest struct {
	Agent string `json:"agent"`
	Text  string `json:"text"`
	// When the event is processed: `now` (the default) or `next-heartbeat`.
	Mode    string            `json:"mode,omitempty"`
	Urgency heartbeat.Urgency `json:"urgency,omitempty"`
}

// CommandExit reports a finished command as an event.
type CommandExit struct {
	Agent string `json:"agent"`
	// The command line.
	Command    string `json:"command"`
	ExitCode   int    `json:"exit_code"`
	DurationMS int64  `json:"duration_ms"`
}
