package chat

import (
	"cmp"
	"context"
	"strings"

	"golang.org/x/text/unicode/norm"

	"systole/backend/api/chatapi"
	"systole/backend/base/apperror"
	"systole/backend/base/textmatch"
	"systole/backend/parser/timeexpr"
)

// maxShortCommandBytes is the length above which a message is not matched against fixed commands.
const maxShortCommandBytes = 200

var (
	syncRequestPattern = textmatch.CompileLazily(`^(?:please |请|麻烦|帮我|立即|现在)*(?:(?:run|execute|start|do|执行|运行|跑)(?:一下|一次)? ?(?:the |an? )?heartbeat[-_ ‐-―]?memory(?: skill| sync| ?技能)?|` +
		`sync (?:my |the )?memory|(?:run|do) (?:an? |the )?memory sync|同步(?:一下)?记忆|(?:执行|运行)记忆同步)(?:,? now|,? please|吧)*$`)
	// nonRequestPrefixPattern matches text before the trigger phrase that makes the message a
	// question, a negation, a condition or reported speech.
	nonRequestPrefixPattern = textmatch.CompileLazily(`\b(?:don['’]?t|didn['’]?t|won['’]?t|not|never|no need|stop|cancel|why|when|what|how|did|will it|if|unless|whenever|used to|asked|told)\b|` +
		`不要|不用|不必|不需要|无需|别$|别再|取消|停止|为什么|为啥|怎么|什么|几点|没有?$|是否|如果|要是|一旦`)
	// questionSuffixPattern matches text after the trigger phrase that asks for an immediate answer,
	// as in "remind me what we decided on Friday".
	questionSuffixPattern = textmatch.CompileLazily(`^[ ,:]*(?:again,? )?(?:of |about )?(?:what|why|how|who|where|which|when|whenever|whether|if)\b|^[了过的]|^[^问看查认想]*(?:如果|要是|什么|为啥|哪[个些里天儿]|几点)`)
	// ambiguousTriggerPattern matches a trigger phrase that does not always mean a reminder, as in
	// "tell me a joke tomorrow" or "remember that the exam is on Friday".
	ambiguousTriggerPattern = textmatch.CompileLazily(`^(?:tell me|remember|请?记得)$|forget|忘`)
	// secondRequestPattern matches a second sentence or clause, which may request something else.
	secondRequestPattern = textmatch.CompileLazily(`\n|[.?!;] \S|[。？！；]\S|\b(?:and|then) (?:also|tell|show|list|run|search|add)\b|另外|顺便`)

	// alertActionPattern has one group each for resolve, acknowledge and snooze.
	alertActionPattern = textmatch.CompileLazily(`^(?:(done|resolved?|fixed|finished|(?:已经?)?(?:完成|解决|处理)了?|做完了|搞定了?)|(ack|acknowledged?|got it|noted|知道了|收到|已知悉)|(snooze|later|稍后|推迟|稍后再说))$`)
)

// replyByRule handles a message that needs no model. If isHandled is false, the model must reply.
func (t *Turn) replyByRule(ctx context.Context) (isHandled bool, err error) {
	confirmedActions, err := t.consumePendingConfirmation()
	if err != nil {
		return true, err
	}
	text := t.Message.Text
	hasModel := t.Config.Model.IsConfigured()
	alertAction := parseAlertAction(text)
	isReminder, isUnambiguous := detectReminderRequest(text)
	switch {
	case len(confirmedActions) > 0:
		t.reply.Text, err = t.executeConfirmedActions(ctx, confirmedActions)
	case IsSyncRequest(text):
		t.reply.Text, err = t.runMemorySync(ctx)
	case t.Alert.ID != 0 && alertAction != "":
		t.reply.Text, err = t.applyAlertAction(ctx, alertAction, 0)
	case isUnambiguous || isReminder && !hasModel:
		t.reply.Text, err = t.createReminder(ctx, text)
		isUnparsable := err != nil && apperror.From(err).Code == apperror.CodeInvalid
		if isUnparsable && hasModel {
			return false, nil
		}
	default:
		return false, nil
	}
	return true, err
}

func (t *Turn) runMemorySync(ctx context.Context) (string, error) {
	report, err := t.SyncMemory(ctx)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return "", err
	}
	lines := append([]string{report.Summary}, report.Problems...)
	return t.recordAction(chatapi.ActionSync, 0, "%s", "%s", strings.Join(lines, "\n")), nil
}

var quoteRemover = strings.NewReplacer("`", "", `"`, "", "“", "", "”", "", "「", "", "」", "", "\ufeff", "")

// normalizeShortCommand normalizes the case, character width and spacing of text, and removes
// quotes and surrounding punctuation. It returns "" if text exceeds maxShortCommandBytes.
func normalizeShortCommand(text string) string {
	if len(text) > maxShortCommandBytes {
		return ""
	}
	text = quoteRemover.Replace(strings.ToLower(norm.NFKC.String(text)))
	return strings.Trim(strings.Join(strings.Fields(text), " "), " .!。/")
}

// IsSyncRequest reports whether text consists only of the command to run a memory sync.
func IsSyncRequest(text string) bool {
	return syncRequestPattern().MatchString(normalizeShortCommand(text))
}

// detectReminderRequest reports whether text requests a reminder. isUnambiguous means that it
// certainly does, and requests nothing else.
func detectReminderRequest(text string) (isReminder, isUnambiguous bool) {
	prefix, trigger, suffix := timeexpr.FindReminderRequest(text)
	if trigger == "" || nonRequestPrefixPattern().MatchString(prefix) || questionSuffixPattern().MatchString(suffix) {
		return false, false
	}
	isAmbiguous := ambiguousTriggerPattern().MatchString(trigger) || secondRequestPattern().MatchString(strings.TrimSpace(text))
	return true, !isAmbiguous
}

// parseAlertAction returns the alert action that a one-word reply such as "done" means, or "".
func parseAlertAction(text string) string {
	match := alertActionPattern().FindStringSubmatch(normalizeShortCommand(text))
	if match == nil {
		return ""
	}
	for i, action := range []string{alertActionResolve, alertActionAcknowledge, alertActionSnooze} {
		if match[i+1] != "" {
			return action
		}
	}
	return ""
}
