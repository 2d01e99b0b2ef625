package chat

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"systole/backend/api/chatapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/redact"
	"systole/backend/base/textutil"
	"systole/backend/evidence"
	"systole/backend/integration/llm"
)

// These are the names of the tools that the model can call.
const (
	toolAddReminder          = "add_reminder"
	toolListTasks            = "list_tasks"
	toolCompleteTask         = "complete_task"
	toolSearchMemory         = "search_memory"
	toolReadFile             = "read_file"
	toolListDir              = "list_dir"
	toolProposeChecklistEdit = "propose_checklist_edit"
	toolRunCommand           = "run_command"
	toolAnswerAlert          = "answer_alert"
)

const (
	// maxActionsPerTurn limits the actions that one user message can cause.
	maxActionsPerTurn = 40
	// maxDisplayedPathLength is in characters.
	maxDisplayedPathLength = 200
	skippedCallResult      = "Not done: too many calls at once, or the turn has ended."
)

// These errors are tool results for the model.
var (
	errUnknownTool = errors.New("there is no such tool, or its argument is missing")
	errActionLimit = errors.New("too much has been done for one message")
)

func (t *Turn) listTools() []llm.Tool {
	tools := []llm.Tool{
		{Name: toolAddReminder, Description: `Set a reminder from a time and a task in English or Chinese, such as "tomorrow at 9am call Ann" or "every Friday 17:00 send the report".`, Parameters: llm.NewObjectSchema("text", "string")},
		{Name: toolListTasks, Description: "List the open reminders and tasks, with their ids.", Parameters: map[string]any{"type": "object", "properties": map[string]any{}}},
		{Name: toolCompleteTask, Description: "Mark a reminder or task as done.", Parameters: llm.NewObjectSchema("id", "integer")},
		{Name: toolSearchMemory, Description: "Find the lines of memory that hold all of a few words.", Parameters: llm.NewObjectSchema("text", "string")},
		{Name: toolReadFile, Description: "Read a workspace file.", Parameters: llm.NewObjectSchema("path", "string", "offset", "integer")},
		{Name: toolListDir, Description: "List a workspace folder.", Parameters: llm.NewObjectSchema("path", "string")},
		{Name: toolProposeChecklistEdit, Description: "Propose to replace old_text in HEARTBEAT.md with new_text, or with no old_text to add it. The user decides.", Parameters: llm.NewObjectSchema("new_text", "string", "old_text", "string")},
		{Name: toolRunCommand, Description: "Start a shell command in the background, if the user has approved it. Its end is reported later.", Parameters: llm.NewObjectSchema("command", "string")},
	}
	if t.Alert.ID != 0 {
		tools = append(tools, llm.Tool{Name: toolAnswerAlert, Description: "Do ack, snooze or resolve to the alert being answered.", Parameters: llm.NewObjectSchema("action", "string", "minutes", "integer")})
	}
	return tools
}

// runTool executes call and returns the result, or the error text, in at most maxResultTokens. A
// repeated call returns the earlier result, except for list_tasks, whose result can change.
func (t *Turn) runTool(ctx context.Context, call llm.ToolCall, maxResultTokens int) string {
	if ctx.Err() != nil {
		return skippedCallResult
	}
	arguments := gjson.Parse(call.Arguments)
	cacheKey := call.Name + arguments.Get("@ugly").Raw
	if result, isCached := t.toolResults[cacheKey]; isCached && call.Name != toolListTasks {
		return result
	}
	result, err := t.dispatchToolCall(ctx, call.Name, arguments)
	if err != nil {
		result = "Not done: " + err.Error()
	}
	result = wrapInDataTag("the result", truncateToTokens(redact.MaskSecrets(result), maxResultTokens))
	t.toolResults[cacheKey] = result
	return result
}

func (t *Turn) dispatchToolCall(ctx context.Context, toolName string, arguments gjson.Result) (string, error) {
	if len(t.reply.Actions) >= maxActionsPerTurn {
		return "", errActionLimit
	}
	getString := func(name string) string { return strings.TrimSpace(arguments.Get(name).String()) }
	switch {
	case toolName == toolAddReminder:
		return t.handleAddReminder(ctx, getString("text"))
	case toolName == toolListTasks:
		return t.handleListTasks(ctx)
	case toolName == toolCompleteTask:
		return t.handleCompleteTask(ctx, arguments.Get("id").Int())
	case toolName == toolAnswerAlert && t.Alert.ID != 0:
		return t.handleAnswerAlert(ctx, getString("action"), int(arguments.Get("minutes").Int()))
	case toolName == toolSearchMemory:
		return t.handleSearchMemory(ctx, getString("text"))
	case toolName == toolReadFile && getString("path") != "", toolName == toolListDir:
		return t.handleReadPath(ctx, cmp.Or(getString("path"), "."), int(arguments.Get("offset").Int()))
	case toolName == toolProposeChecklistEdit:
		return t.handleProposeEdit(arguments.Get("old_text").String(), arguments.Get("new_text").String())
	case toolName == toolRunCommand && getString("command") != "":
		return t.handleRunCommand(ctx, getString("command"))
	}
	return "", errUnknownTool
}

// handleReadPath implements the read_file and list_dir tools. path must be inside the workspace.
func (t *Turn) handleReadPath(ctx context.Context, path string, offset int) (string, error) {
	snapshot := t.Reader.Read(ctx, heartbeat.Ref{Kind: heartbeat.RefFile, Target: path}, "")
	if snapshot.Err != nil {
		return "", snapshot.Err
	}
	t.hasUntrustedInput = true
	t.recordAction(chatapi.ActionRead, 0, "Read %s", "已读取 %s", textutil.Truncate(path, maxDisplayedPathLength))
	if offset > 0 {
		return evidence.RenderFromOffset(snapshot, offset), nil
	}
	excerpt, _ := evidence.RenderExcerpt(snapshot, func(uint32) bool { return false })
	return excerpt, nil
}
