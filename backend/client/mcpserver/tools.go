package mcpserver

import (
	"cmp"
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"systole/backend/api/alertapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
	"systole/backend/api/taskapi"
	"systole/backend/base/apperror"
	"systole/backend/base/redact"
	"systole/backend/base/textutil"
)

const (
	defaultListLimit = 50
	maxListLimit     = 1000
	// maxTextLength limits each text field of a tool result.
	maxTextLength = 4000
)

type reminderInput struct {
	Text    string `json:"text" jsonschema:"What and when, in one English or Chinese sentence, such as: tomorrow at 11 hand in the report, or: 每周五 17:00 写周报"`
	Urgency string `json:"urgency,omitempty" jsonschema:"low, medium (the default) or high"`
}

type wakeInput struct {
	Text    string `json:"text" jsonschema:"What happened, as the user should read it"`
	Mode    string `json:"mode,omitempty" jsonschema:"now (the default) or next-heartbeat"`
	Urgency string `json:"urgency,omitempty" jsonschema:"low, medium (the default) or high"`
}

type listInput struct {
	All   bool `json:"all,omitempty" jsonschema:"Include those that are over"`
	Limit int  `json:"limit,omitempty" jsonschema:"At most this many; 50 by default"`
}

type searchInput struct {
	Query string `json:"query" jsonschema:"The words to find, in English or Chinese"`
	Limit int    `json:"limit,omitempty" jsonschema:"At most this many; 50 by default"`
}

func (s Server) registerTools(server *sdk.Server) {
	registerTool(server, "add_reminder", "Remind the user at a time, once or repeatedly. Returns the times as they were understood, in the user's zone.", false, s.addReminder)
	registerTool(server, "list_tasks", "List the user's reminders and tasks, soonest first.", true, s.listTasks)
	registerTool(server, "wake", "Tell the user of an event, such as a long job having finished. Quiet hours are respected.", false, s.wakeAgent)
	registerTool(server, "list_alerts", "List the open alerts, newest first.", true, s.listAlerts)
	registerTool(server, "search_memory", "Search the daily notes and MEMORY.md that were made from the user's past conversations.", true, s.searchMemory)
}

func registerTool[Input any](server *sdk.Server, name, description string, readOnly bool, handler func(context.Context, Input) (any, error)) {
	annotations := &sdk.ToolAnnotations{ReadOnlyHint: readOnly, DestructiveHint: new(false), OpenWorldHint: new(false)}
	sdk.AddTool(server, &sdk.Tool{Name: name, Description: description, Annotations: annotations},
		func(ctx context.Context, _ *sdk.CallToolRequest, input Input) (*sdk.CallToolResult, any, error) {
			output, err := handler(ctx, input)
			return nil, output, err
		})
}

func (s Server) addReminder(ctx context.Context, input reminderInput) (any, error) {
	request := taskapi.RemindRequest{Agent: s.AgentID, Text: input.Text, Urgency: heartbeat.Urgency(input.Urgency), Locale: s.Locale}
	return callEngine(ctx, s, taskapi.Remind, request)
}

func (s Server) wakeAgent(ctx context.Context, input wakeInput) (any, error) {
	request := alertapi.WakeRequest{Agent: s.AgentID, Text: input.Text, Mode: input.Mode, Urgency: heartbeat.Urgency(input.Urgency)}
	alert, err := callEngine(ctx, s, alertapi.Wake, request)
	return sanitizeAlert(alert), err
}

func (s Server) listTasks(ctx context.Context, input listInput) (any, error) {
	return fetchPage(s, "tasks", input.Limit, sanitizeTask, func(limit int) ([]taskapi.Task, error) {
		return callEngine(ctx, s, taskapi.ListTasks, heartbeat.ListRequest{Agent: s.AgentID, All: input.All, Limit: limit})
	})
}

func (s Server) listAlerts(ctx context.Context, input listInput) (any, error) {
	return fetchPage(s, "alerts", input.Limit, sanitizeAlert, func(limit int) ([]heartbeat.Alert, error) {
		return callEngine(ctx, s, alertapi.ListAlerts, heartbeat.ListRequest{Agent: s.AgentID, All: input.All, Limit: limit})
	})
}

func (s Server) searchMemory(ctx context.Context, input searchInput) (any, error) {
	return fetchPage(s, "hits", input.Limit, sanitizeSearchHit, func(limit int) ([]memoryapi.SearchHit, error) {
		return callEngine(ctx, s, memoryapi.SearchMemory, memoryapi.SearchRequest{Agent: s.AgentID, Text: input.Query, Limit: limit})
	})
}

// fetchPage returns up to limit sanitized items under resultKey. It fetches one extra item to compute
// the "more" field. A limit of 0 selects defaultListLimit.
func fetchPage[Item any](server Server, resultKey string, limit int, sanitizeItem func(Item) Item, fetchItems func(limit int) ([]Item, error)) (any, error) {
	limit = cmp.Or(limit, defaultListLimit)
	if limit < 0 || limit > maxListLimit {
		return nil, server.localizeError(apperror.CodeInvalid.Errorf("limit must be from 1 to %d", "limit 必须在 1 到 %d 之间", maxListLimit))
	}
	items, err := fetchItems(limit + 1)
	page := make([]Item, min(len(items), limit))
	for i := range page {
		page[i] = sanitizeItem(items[i])
	}
	return map[string]any{resultKey: page, "more": len(items) > limit}, err
}

func sanitizeTask(task taskapi.Task) taskapi.Task {
	task.Title = sanitizeText(task.Title)
	return task
}

func sanitizeAlert(alert heartbeat.Alert) heartbeat.Alert {
	alert.Key = sanitizeText(alert.Key)
	alert.Title = sanitizeText(alert.Title)
	alert.Content = sanitizeText(alert.Content)
	return alert
}

func sanitizeSearchHit(hit memoryapi.SearchHit) memoryapi.SearchHit {
	hit.Heading = sanitizeText(hit.Heading)
	hit.Text = sanitizeText(hit.Text)
	return hit
}

// sanitizeText masks secrets in text and truncates it, because it is sent to another agent's model.
func sanitizeText(text string) string {
	return textutil.Truncate(redact.MaskSecrets(text), maxTextLength)
}
