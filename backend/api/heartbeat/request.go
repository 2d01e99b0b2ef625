package heartbeat

// None is the empty request or reply.
type None struct{}

// AgentRequest identifies an agent.
type AgentRequest struct {
	// The agent ID.
	Agent string `json:"agent"`
}

// ListRequest selects the entries that a list command returns.
type ListRequest struct {
	Agent string `json:"agent"`
	// Whether to include closed entries. By default only open entries are returned.
	All bool `json:"all,omitempty"`
	// The maximum number of entries. 0 means no limit.
	Limit int `json:"limit,omitempty"`
	// For tasks: return only completed tasks.
	Done bool `json:"done,omitempty"`
	// For alerts: sort by priority before Limit is applied. The order is the alert FirstID, then the open alerts, most
	// urgent first.
	ByPriority bool `json:"pressing,omitempty"`
	// With ByPriority: the ID of an alert to list first if it is unresolved.
	FirstID int64 `json:"first,omitempty"`
}

// ActionRequest applies an action to an alert, a task or a grant.
type ActionRequest struct {
	Agent string `json:"agent"`
	// The ID of the alert, task or grant.
	ID int64 `json:"id"`
	// For an alert: `ack`, `snooze` or `resolve`. For a task: `done`, `reopen`, `snooze` or `rm`. For a grant:
	// `approve`, `approve_check`, `approve_action` or `revoke`.
	Action string `json:"action"`
	// The snooze duration. 0 means 60 for an alert and 10 for a task.
	Minutes int `json:"minutes,omitempty"`
}

// IDRequest identifies one of an agent's records by its numeric ID.
type IDRequest struct {
	Agent string `json:"agent"`
	ID    int64  `json:"id"`
}

// DiffLine is one line of a diff.
type DiffLine struct {
	// "+" for an added line, "-" for a removed line and " " for a context line.
	Op   string `json:"op"`
	Text string `json:"text"`
}
