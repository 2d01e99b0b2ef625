package evidence

import (
	"context"
	"slices"

	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/textutil"
	"systole/backend/integration/llm"
)

// maxAuditedArgumentsLength limits the tool arguments in an audit entry, in characters.
const maxAuditedArgumentsLength = 500

// ErrToolFailed means that an MCP tool reported a failure, which is in Snapshot.Text.
var ErrToolFailed error = apperror.CodeFailed.Errorf("the tool reported an error", "工具报告了错误")

// Tool is a granted MCP tool, with the definition that the model receives.
type Tool struct {
	llm.Tool
	// ID has the form "server/tool".
	ID   string
	Mode grantapi.Mode
}

// ToolCaller calls MCP tools.
type ToolCaller interface {
	// CallTool executes ref, which was built by heartbeat.NewToolCallRef.
	CallTool(ctx context.Context, ref heartbeat.Ref) Snapshot
}

// IsCheckToolGranted reports whether the tool that ref calls is currently granted as a check.
func (r *Reader) IsCheckToolGranted(ref heartbeat.Ref) bool {
	toolID, _ := ref.SplitToolCall()
	return slices.ContainsFunc(r.Tools, func(tool Tool) bool { return tool.ID == toolID && tool.Mode == grantapi.ModeCheck })
}

func (r *Reader) callTool(ctx context.Context, ref heartbeat.Ref, request AccessRequest) Snapshot {
	toolID, arguments := ref.SplitToolCall()
	request.Target = toolID
	// Only the user initiates tool grants, so a call to a tool outside r.Tools must not request one.
	request.IsUnavailable = !slices.ContainsFunc(r.Tools, func(tool Tool) bool { return tool.ID == toolID })
	auditDetail := " " + textutil.Truncate(arguments, maxAuditedArgumentsLength)
	return r.readAuthorized(ctx, request, auditDetail, func(ctx context.Context, _ grantapi.Mode) Snapshot {
		return r.ToolCaller.CallTool(ctx, ref)
	})
}
