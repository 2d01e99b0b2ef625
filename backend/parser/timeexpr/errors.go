package timeexpr

import (
	"errors"
	"fmt"
)

// ErrNoTime matches, through errors.Is, an Error for text that contains no time expression.
var ErrNoTime = errors.New("no time found")

// ErrorCause is the reason that text was rejected. The empty value means no error.
type ErrorCause string

// The causes of an Error.
const (
	CauseNoTime       ErrorCause = "no_time"
	CauseUnparsedText ErrorCause = "leftover"
	CauseVague        ErrorCause = "vague"
	CauseImpossible   ErrorCause = "impossible"
	CausePast         ErrorCause = "past"
	CauseNeedsTime    ErrorCause = "needs_time"
	CauseAmbiguous    ErrorCause = "ambiguous"
	CauseConflict     ErrorCause = "conflict"
	CauseUnsupported  ErrorCause = "unsupported"
	CauseTooLong      ErrorCause = "too_long"
)

const maxFragmentRunes = 80

// Error is a parse error with an English and a Chinese message.
type Error struct {
	Cause ErrorCause
	// Fragment is the part of the input that caused the error. For CauseTooLong it is the size limit.
	Fragment string
}

// newParseError returns an *Error, or nil if cause is empty.
func newParseError(cause ErrorCause, fragment string) error {
	if cause == "" {
		return nil
	}
	if runes := []rune(fragment); len(runes) > maxFragmentRunes {
		fragment = string(runes[:maxFragmentRunes]) + "…"
	}
	return &Error{Cause: cause, Fragment: fragment}
}

func (e *Error) Error() string {
	english, _ := e.formatMessages()
	return english
}

// GetChineseMessage returns the message in simplified Chinese.
func (e *Error) GetChineseMessage() string {
	_, chinese := e.formatMessages()
	return chinese
}

// Is reports whether target is ErrNoTime and Cause is CauseNoTime.
func (e *Error) Is(target error) bool { return target == ErrNoTime && e.Cause == CauseNoTime }

func (e *Error) formatMessages() (english, chinese string) {
	switch e.Cause {
	case CauseUnparsedText:
		english = `cannot tell what "%s" means for the time; reword it or leave it out`
		chinese = "无法确定“%s”对时间的含义，请换个说法或删去"
	case CauseVague:
		english = `"%s" is not an exact day or time; name one`
		chinese = "“%s”不是确切的日期或时间，请写明"
	case CauseImpossible:
		english = `"%s" is not a date or time that exists`
		chinese = "“%s”不是存在的日期或时间"
	case CausePast:
		english = `"%s" is in the past`
		chinese = "“%s”已经过去了"
	case CauseNeedsTime:
		english = `"%s" has already begun; add a clock time`
		chinese = "“%s”已经开始了，请写明几点"
	case CauseAmbiguous:
		english = `"%s" is ambiguous: the day and month could be in either order; write the month's name`
		chinese = "“%s”有歧义，分不清月和日，请写成“几月几日”"
	case CauseConflict:
		english = `"%s" names more than one time; keep one, or put the task's own in quotes`
		chinese = "“%s”包含不止一个时间，请只保留一个，或给任务里的时间加上引号"
	case CauseUnsupported:
		english = `"%s" is not a supported kind of schedule; give dates, weekdays or an interval`
		chinese = "不支持“%s”这种时间安排，请写公历日期、星期或间隔"
	case CauseTooLong:
		english = "the text is longer than %s"
		chinese = "文字超过了 %s"
	default:
		return `no time found; add one, such as "tomorrow at 9am" or "in 20 minutes"`, "没有找到时间，请加上，例如“明天上午9点”或“20分钟后”"
	}
	return fmt.Sprintf(english, e.Fragment), fmt.Sprintf(chinese, e.Fragment)
}
