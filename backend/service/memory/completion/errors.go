package completion

import (
	"context"
	"errors"

	"systole/backend/base/apperror"
	"systole/backend/base/locale"
	"systole/backend/integration/llm"
	"systole/backend/service/model"
)

// Reasons for which a run stops early.
const (
	StopLimit      = "limit"
	StopBudget     = "budget"
	StopCancelled  = "cancelled"
	StopModelError = "model_error"
	StopDisabled   = "disabled"
)

// IsRequestSpecificError reports whether the content of one request may have caused err.
func IsRequestSpecificError(err error) bool {
	modelErr, ok := errors.AsType[*llm.Error](err)
	return ok && modelErr.IsRequestSpecific()
}

// GetStopReason returns the stop reason that err represents, or "" for nil and for other errors.
func GetStopReason(err error) string {
	_, isModelError := errors.AsType[*llm.Error](err)
	switch {
	case errors.Is(err, context.Canceled):
		return StopCancelled
	case errors.Is(err, model.ErrBudgetExhausted):
		return StopBudget
	case isModelError || errors.Is(err, model.ErrBackoff):
		return StopModelError
	}
	return ""
}

// FormatStopReason returns the sentence that explains stopReason in a report.
func FormatStopReason(stopReason string, lang locale.Language) string {
	switch stopReason {
	case StopLimit:
		return lang.Sprintf("Stopped at maxSessionsPerRun.", "已达到 maxSessionsPerRun 上限。")
	case StopBudget:
		return lang.Sprintf("Memory's share of today's token budget is spent.", "今天可用于记忆的 token 预算已用完。")
	case StopCancelled:
		return lang.Sprintf("Cancelled.", "已取消。")
	case StopDisabled:
		return lang.Sprintf("Memory is turned off in its settings.", "记忆功能已在设置中关闭。")
	}
	return lang.Sprintf("The model failed; nothing is lost.", "模型调用失败，内容不会丢失。")
}

// DescribeError converts the error of a model call to a bilingual error for the user.
func DescribeError(err error) *apperror.Error {
	if modelErr, ok := errors.AsType[*llm.Error](err); ok {
		return &apperror.Error{Code: apperror.CodeFailed, Message: modelErr.Localize(locale.English), MessageZh: modelErr.Localize(locale.Chinese)}
	}
	if errors.Is(err, model.ErrBackoff) {
		return apperror.CodeFailed.Errorf("the model failed recently and is in backoff", "模型刚刚出错，稍后再试")
	}
	return apperror.From(err)
}
