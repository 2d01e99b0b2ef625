package llm

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"systole/backend/api/heartbeat"
	"systole/backend/base/locale"
)

// CheckName identifies a part of a Diagnosis.
type CheckName string

// The checks, in the order in which they run.
const (
	CheckReply            CheckName = "reply"
	CheckTools            CheckName = "tools"
	CheckStructuredOutput CheckName = "structured_output"
	CheckContextSize      CheckName = "context_size"
)

// CheckStatus is the outcome of a DiagnosticCheck.
type CheckStatus string

// The check statuses.
const (
	StatusPassed CheckStatus = "passed"
	// StatusLimited means that beats work, but without this feature.
	StatusLimited CheckStatus = "limited"
	// StatusFailed means that beats which need this feature fail.
	StatusFailed CheckStatus = "failed"
	// StatusSkipped means that the check did not run, because the model gave no reply.
	StatusSkipped CheckStatus = "skipped"
)

const (
	// minUsableContextTokens holds the evaluator's instructions, one small job and a reply.
	minUsableContextTokens = 2000
	// recommendedContextTokens also holds a full evidence excerpt and a tool round.
	recommendedContextTokens = 8192

	diagnosisInstructions = "This is a connection test."
	// diagnosisCode is known only from the tool's result.
	diagnosisCode   = "7391"
	diagnosisSchema = `{"type":"object","properties":{"status":{"type":"string","enum":["ok"]}},"required":["status"],"additionalProperties":false}`
)

// DiagnosticCheck is the result of testing one thing that a beat needs.
type DiagnosticCheck struct {
	Name      CheckName   `json:"name"`
	Status    CheckStatus `json:"status"`
	Message   string      `json:"message"`
	MessageZh string      `json:"message_zh"`
	// Error is the failed model call, if there was one.
	Error *Error `json:"error,omitempty"`
}

// Localize returns the name of the feature in lang.
func (n CheckName) Localize(lang locale.Language) string {
	return map[CheckName]string{
		CheckReply:            lang.Sprintf("Reply", "回复"),
		CheckTools:            lang.Sprintf("Tools", "工具调用"),
		CheckStructuredOutput: lang.Sprintf("Structured output", "结构化输出"),
		CheckContextSize:      lang.Sprintf("Context size", "上下文长度"),
	}[n]
}

// Localize returns the check's name and message in lang.
func (c DiagnosticCheck) Localize(lang locale.Language) string {
	return lang.Sprintf("%[1]s: %[2]s", "%[1]s：%[3]s", c.Name.Localize(lang), c.Message, c.MessageZh)
}

// Diagnosis is the result of Client.Diagnose.
type Diagnosis struct {
	Checks        []DiagnosticCheck `json:"checks"`
	ContextWindow ContextWindow     `json:"context_window"`
	Usage         heartbeat.Usage   `json:"usage"`
}

// IsUsable reports whether no check failed.
func (d Diagnosis) IsUsable() bool {
	return !slices.ContainsFunc(d.Checks, func(check DiagnosticCheck) bool { return check.Status == StatusFailed })
}

// Localize returns one line in lang for each check that ran.
func (d Diagnosis) Localize(lang locale.Language) string {
	var lines []string
	for _, check := range d.Checks {
		if check.Status != StatusSkipped {
			lines = append(lines, check.Localize(lang))
		}
	}
	return strings.Join(lines, "\n")
}

// Diagnose tests a plain reply, a full tool round, structured output and the context size, with
// four small model requests. It first discards the learned restrictions, so that it tests the
// server as it is now.
func (c Client) Diagnose(ctx context.Context) Diagnosis {
	run := diagnosisRun{client: c.ensureCache()}
	run.client.Capabilities.saveProtocol(Protocol{})
	steps := []struct {
		name     CheckName
		runCheck func(context.Context) DiagnosticCheck
	}{
		{CheckReply, run.checkReply},
		{CheckTools, run.checkTools},
		{CheckStructuredOutput, run.checkStructuredOutput},
		{CheckContextSize, run.checkContextSize},
	}
	var checks []DiagnosticCheck
	for _, step := range steps {
		check := newCheck(StatusSkipped, "not tested", "未测试")
		if len(checks) == 0 || checks[0].Status != StatusFailed {
			check = step.runCheck(ctx)
		}
		check.Name = step.name
		checks = append(checks, check)
	}
	return Diagnosis{Checks: checks, ContextWindow: run.client.GetContextWindow(), Usage: run.usage}
}

// ListLimitations returns the checks that are known not to pass. It sends no request.
func (c Client) ListLimitations() []DiagnosticCheck {
	var checks []DiagnosticCheck
	if c.GetCapabilities().ToolsUnsupported {
		checks = append(checks, newToolsUnsupportedCheck())
	}
	run := diagnosisRun{client: c}
	if check := run.checkContextSize(context.Background()); check.Status != StatusPassed {
		check.Name = CheckContextSize
		checks = append(checks, check)
	}
	return checks
}

func newToolsUnsupportedCheck() DiagnosticCheck {
	check := newCheck(StatusLimited, "the server accepts no tools for this model, so the model sees only the evidence that a job names",
		"服务器不支持该模型调用工具，因此模型只能看到任务中指明的证据")
	check.Name = CheckTools
	return check
}

// diagnosisRun is the state of one call of Diagnose.
type diagnosisRun struct {
	client Client
	usage  heartbeat.Usage
}

func (r *diagnosisRun) sendRequest(ctx context.Context, request Request) (Reply, error) {
	reply, err := r.client.Complete(ctx, request)
	r.usage = r.usage.Add(reply.Usage)
	return reply, err
}

func (r *diagnosisRun) checkReply(ctx context.Context) DiagnosticCheck {
	reply, err := r.sendRequest(ctx, NewRequest(diagnosisInstructions, "Reply with only: OK"))
	if err != nil {
		return newFailedCheck(err)
	}
	if reply.IsEmpty() {
		return newCheck(StatusFailed, "the model's reply is empty or contains only reasoning", "模型的回复为空，或只有推理内容")
	}
	// The model is now loaded, so a self-hosted server can report on it for the remaining checks.
	r.client.refreshModelInfo(ctx)
	return newCheck(StatusPassed, "%s answers", "%s 回答正常", r.client.Model.Name)
}

func (r *diagnosisRun) checkTools(ctx context.Context) DiagnosticCheck {
	request := NewRequest(diagnosisInstructions, "Call read_file to read code.txt, then reply with only the number in that file.")
	request.Tools = []Tool{{Name: "read_file", Description: "Read a workspace file.", Parameters: NewObjectSchema("path", "string")}}
	reply, err := r.sendRequest(ctx, request)
	switch {
	case err != nil:
		return newFailedCheck(err)
	case reply.ToolsDropped:
		return newToolsUnsupportedCheck()
	case len(reply.ToolCalls) == 0:
		return newCheck(StatusLimited, "the model did not call the test tool, so it may see only the evidence that a job names",
			"模型没有调用测试工具，因此它可能只能看到任务中指明的证据")
	}
	request.Messages = append(request.Messages, reply.Message)
	for _, call := range reply.ToolCalls {
		request.Messages = append(request.Messages, Message{Role: ToolResult, ToolCallID: call.ID, Text: diagnosisCode})
	}
	if reply, err = r.sendRequest(ctx, request); err != nil {
		return newFailedCheck(err)
	}
	if !strings.Contains(reply.Text, diagnosisCode) {
		return newCheck(StatusLimited, "the model called the test tool but did not use its result", "模型调用了测试工具，但没有使用其结果")
	}
	if r.client.GetCapabilities().ToolsExcludeReasoning {
		return newCheck(StatusLimited, "tools work only with reasoning disabled; this model needs the Responses API for both (see model.api)",
			"只有关闭推理才能调用工具；该模型需要 Responses API 才能同时使用两者（见 model.api）")
	}
	return newCheck(StatusPassed, "the model called a tool and used its result", "模型调用了工具并使用了其结果")
}

func (r *diagnosisRun) checkStructuredOutput(ctx context.Context) DiagnosticCheck {
	request := NewRequest(diagnosisInstructions, `Reply with only this JSON object: {"status": "ok"}`)
	request.Schema = &OutputSchema{Name: "connection_test", Definition: json.RawMessage(diagnosisSchema)}
	reply, err := r.sendRequest(ctx, request)
	if err != nil {
		return newFailedCheck(err)
	}
	// gjson skips the text before the object, such as a code fence.
	hasExpectedObject := gjson.Get(reply.Text, "status").Str == "ok"
	switch {
	case !hasExpectedObject:
		return newCheck(StatusLimited, "the model did not return the requested JSON, so its replies are read as plain text",
			"模型没有返回所要求的 JSON，其回复将按纯文本解析")
	case reply.OutputFormat == FormatText || !isJSONContainer(reply.Text):
		return newCheck(StatusPassed, "the model returns JSON, but the server does not enforce it", "模型能返回 JSON，但服务器不强制该格式")
	default:
		return newCheck(StatusPassed, "the server accepts %s", "服务器支持 %s", reply.OutputFormat)
	}
}

func (r *diagnosisRun) checkContextSize(context.Context) DiagnosticCheck {
	window := r.client.GetContextWindow()
	if window.Tokens == 0 {
		return newCheck(StatusPassed, "the server does not report it; model.context_tokens applies", "服务器未报告该值，以 model.context_tokens 为准")
	}
	check := newCheck(StatusPassed, "%d tokens, from the server", "%d 个 token（来自服务器）", window.Tokens)
	advice, adviceZh := "use a model or server setting with 16384 tokens or more", "请改用上下文为 16384 个 token 或更多的模型或服务器设置"
	if provider := r.client.findProvider(); provider.contextAdvice != "" {
		advice, adviceZh = provider.contextAdvice, provider.contextAdviceZh
	}
	if window.Source == ContextFromSetting {
		check = newCheck(StatusPassed, "%d tokens, from model.context_tokens", "%d 个 token（来自 model.context_tokens）", window.Tokens)
		advice, adviceZh = "increase model.context_tokens if the model allows it", "如果模型允许，请增大 model.context_tokens"
	}
	if window.Tokens >= recommendedContextTokens {
		return check
	}
	check.Status = StatusLimited
	effect, effectZh := "; requests are split and evidence is shortened to fit; ", "；请求将被拆分，证据将被缩短；"
	if window.Tokens < minUsableContextTokens {
		check.Status = StatusFailed
		effect, effectZh = "; this is too small for a beat; ", "；不足以完成一次心跳；"
	}
	check.Message += effect + advice
	check.MessageZh += effectZh + adviceZh
	return check
}

func newCheck(status CheckStatus, english, chinese string, args ...any) DiagnosticCheck {
	return DiagnosticCheck{
		Status:    status,
		Message:   locale.English.Sprintf(english, chinese, args...),
		MessageZh: locale.Chinese.Sprintf(english, chinese, args...),
	}
}

func newFailedCheck(err error) DiagnosticCheck {
	modelErr, _ := errors.AsType[*Error](err)
	return DiagnosticCheck{
		Status:    StatusFailed,
		Message:   locale.English.FormatError(err),
		MessageZh: locale.Chinese.FormatError(err),
		Error:     modelErr,
	}
}
