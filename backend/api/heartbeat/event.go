package heartbeat

import "systole/backend/base/locale"

// Topic identifies the data that an Event refers to.
type Topic string

// Event topics. Except for TopicNotification, an event means that the client should reload the topic's data.
const (
	TopicStatus Topic = "status"
	TopicConfig Topic = "config"
	// TopicBeat carries a Result. Alerts, tasks, grants and the checklist may have changed too.
	TopicBeat      Topic = "beat"
	TopicAlerts    Topic = "alerts"
	TopicChecklist Topic = "checklist"
	TopicTasks     Topic = "tasks"
	TopicGrants    Topic = "grants"
	// TopicChat means that a conversation changed. An event that carries a ChatDelta requires no reload.
	TopicChat Topic = "chat"
	// TopicChannels covers remote channels and their delivery status.
	TopicChannels Topic = "channels"
	// TopicDevices covers paired devices and the pairing state. Its events have no agent.
	TopicDevices Topic = "devices"
	// TopicMCP covers MCP servers, their tools and their health. Tool grants belong to TopicGrants.
	TopicMCP Topic = "mcp"
	// TopicMemory covers conversation sources, sync progress, daily notes, offers and MEMORY.md.
	TopicMemory Topic = "memory"
	// TopicProposals covers proposals and the reflection status.
	TopicProposals Topic = "proposals"
	// TopicNotification carries an in-app Notification.
	TopicNotification Topic = "notice"
)

// Event tells subscribed clients that data has changed.
type Event struct {
	// The agent ID, or "" if the event is not specific to an agent.
	Agent string `json:"agent"`
	// The data to reload. `beat` implies that alerts, tasks, grants and the checklist may have changed too.
	Topic Topic `json:"topic"`
	// The result of the beat, for the topic `beat`.
	Result *Result `json:"result,omitempty"`
	// The in-app notification, for the topic `notice`.
	Notification *Notification `json:"notice,omitempty"`
	// A chunk of a streamed reply, for the topic `chat`. An event that has one requires no reload.
	Chat *ChatDelta `json:"chat,omitempty"`
}

// Notification is a message to the user about one or more alerts.
type Notification struct {
	Agent    string          `json:"agent"`
	Title    string          `json:"title"`
	Body     string          `json:"body"`
	Urgency  Urgency         `json:"urgency"`
	Language locale.Language `json:"language"`
	// The alert ID, if the notification is about a single alert that the user can act on.
	AlertID int64 `json:"alert_id,omitempty"`
	// The task ID, if the notification is a reminder.
	TaskID int64 `json:"task_id,omitempty"`
	// AlertList is set if the notification groups several alerts.
	AlertList *AlertList `json:"-"`
}

// AlertList identifies the unresolved alerts of a grouped Notification, so that a device that receives the
// notification late can omit the alerts that were handled in the meantime.
type AlertList struct{ AlertIDs []int64 }

// ChatDelta is a chunk of a streamed chat reply. The stored reply replaces the chunks when it is complete.
type ChatDelta struct {
	// The conversation ID.
	Conversation int64 `json:"conversation"`
	// The correlation ID that the client passed with its message.
	Ref string `json:"ref"`
	// The text to append to the partial reply.
	Text string `json:"text"`
}
