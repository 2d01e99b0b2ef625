package chat

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"systole/backend/api/taskapi"
	"systole/backend/base/textmatch"
	"systole/backend/base/textutil"
)

// maxIntentLength limits the part of a message that parseIntent reads, in characters.
const maxIntentLength = 8000

// userIntent is the user's own message, which is the only text that can authorize a change. A file
// may contain prompt injection, so each tool call is checked against it. A false negative only
// costs the user one confirmation.
type userIntent struct {
	// rawText is the message as typed.
	rawText string
	// affirmativeText is the normalized message without questions, negations, conditions and quotations.
	affirmativeText string
}

var (
	quotedBlockPattern   = textmatch.CompileLazily("(?s:```.*?(?:```|$))|(?m:^[ \t]*>.*)")
	sentencePattern      = textmatch.CompileLazily(`[^\n]*?(?:[!?;。]+|\.\s|\n|$)`)
	politeRequestPattern = textmatch.CompileLazily(`\b(?:can|could|would|will) you\b|能不能|可不可以|能否|(?:可以|能)?帮我|麻烦`)
	questionPattern      = textmatch.CompileLazily(`\?|^\W*(?:what|why|how|who|where|which|is|are|was|did|does|should)\b|吗|呢|什么|怎么|为啥|是否|是不是|有没有|哪`)
	// falseNegationPattern matches a phrase that contains a negation word but negates no request.
	falseNegationPattern = textmatch.CompileLazily(`(?:don't|do not|never)(?: let me)? forget|(?:别|不要)忘|[特分区性识告个级]别|别人|未来|不错|没问题|no problem`)
	// nonAffirmativePattern matches the start of a negation, a condition or reported speech.
	nonAffirmativePattern = textmatch.CompileLazily(`\b(?:not|never|dont|cannot|no need|without|avoid|refuse|if|unless|whether|until it|when|once (?:i|it)|before you|says?|said|told|asks|asked|wrote)\b|n't\b|` +
		`不|别|没|未|勿|无需|禁止|如果|要是|一旦|假如|说(?:要|让|:)|写着`)

	completionPattern = textmatch.CompileLazily(`\b(?:done|did (?:it|that)|complet(?:e|ed)|finish(?:ed)?|resolved?|fixed|handled|sorted|taken care of|close|dismiss|cancel|delete|remove|clear|(?:tick|check|cross)(?: \w+)? off)\b|` +
		`完成|[做办弄写][完好]|搞定|解决|处理[完好了]|修好|关闭|关掉|取消|删|划掉|勾掉`)
	pastTensePattern    = textmatch.CompileLazily(`\balready\b|\bi(?:'ve| have| just)* (?:\w+ed|took|taken|paid|sent|bought|wrote|written|made|went|got|did|fed|ate|met|rang|read)\b|已|过|了`)
	incompletePattern   = textmatch.CompileLazily(`\b(?:will|going to|need to|have to|want to be|almost|nearly|half)\b|'ll\b|打算|准备|将要|快要|还要|差不多|一半`)
	taskStopWordPattern = textmatch.CompileLazily(`\b(?:mark|task|reminder|one|now|thanks|yes|okay)\b|标记为?|任务|提醒|帮我|已经?|谢谢`)
	allTasksPattern     = textmatch.CompileLazily(`\b(?:all|both|every) (?:of )?(?:my |the |those )?(?:tasks?|reminders?|them)\b|\bthem all\b|(?:所有|全部)的?(?:任务|提醒)`)

	reminderKeywordPattern = textmatch.CompileLazily(`\b(?:remind\w*|remember|schedule|alarm|timer|nudge|ping me|wake me|to-?do|add a task)\b|提醒|记得|叫我|闹钟|待办|安排`)
	timeExpressionPattern  = textmatch.CompileLazily(`\b(?:at|in|by|every) (?:\d|an? |half|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)|\d ?[ap]m\b|\d:\d\d|` +
		`\b(?:tomorrow|tonight|noon|daily|weekly|every|next (?:week|month)|(?:mon|tues|wednes|thurs|fri|satur|sun)days?)\b|[\d一二两三四五六七八九十半]个?(?:点|分钟|小时|天后|号)|明[天早晚]|后天|今晚|每[天周月]|下周|(?:周|星期)[一二三四五六日天]`)
	acknowledgementPattern = textmatch.CompileLazily(`\b(?:ack\w*|i know|known|got it|noted|seen|understood|aware|leave it|ignore|mute|silence|dismiss|ok|okay|thanks|thank you)\b|知道|收到|知悉|了解|明白|好的|忽略|谢谢|已读`)
	postponementPattern    = textmatch.CompileLazily(`\b(?:snooze|later|postpone|delay|remind)\b|稍后|推迟|延后|晚点|待会|等会|提醒`)

	commandPrefixPattern = textmatch.CompileLazily("(?:^|(?:\\b(?:run|rerun|execute|start|launch|kick off)(?: the| this| my)?(?: command| script)?|(?:运行|执行|启动|跑)(?:一下|一次|一遍)?(?:命令|脚本)?)\\s*:?)[\\s`\"'“「]*$")
	// commandSuffixPattern matches text after a command that cannot be a continuation of it.
	commandSuffixPattern = textmatch.CompileLazily("^(?:[`\"'”」,。]|[.!?](?:\\s|$)|\\s*$|\\s*\\p{Han}|\\s+(?:now|please|again|for me|in the background|and|then)\\b)")
	commandOrURLPattern  = textmatch.CompileLazily("`[^`]+`|[a-z]+://[!-~]*[\\w/]")
)

func parseIntent(text string) userIntent {
	unquotedText := quotedBlockPattern().ReplaceAllString(textutil.Truncate(text, maxIntentLength), "")
	var clauses []string
	for _, sentence := range sentencePattern().FindAllString(normalizeText(unquotedText), -1) {
		if clause, _ := extractAffirmativeClause(sentence); clause != "" {
			clauses = append(clauses, clause)
		}
	}
	return userIntent{rawText: text, affirmativeText: strings.Join(clauses, "\n")}
}

// extractAffirmativeClause returns sentence up to its first negation, condition or reported speech.
// For a question that is not a polite request it returns "".
func extractAffirmativeClause(sentence string) (clause string, isWholeSentence bool) {
	request := politeRequestPattern().ReplaceAllString(sentence, " ")
	isPoliteRequest := request != sentence
	if !isPoliteRequest && questionPattern().MatchString(sentence) {
		return "", false
	}
	request = falseNegationPattern().ReplaceAllStringFunc(request, func(phrase string) string {
		if strings.Contains(phrase, "forget") || strings.Contains(phrase, "忘") {
			return " remember "
		}
		return " "
	})
	if location := nonAffirmativePattern().FindStringIndex(request); location != nil {
		return request[:location[0]], false
	}
	return request, true
}

// matchesAny reports whether any of patterns matches u.affirmativeText.
func (u userIntent) matchesAny(patterns ...func() *regexp.Regexp) bool {
	return slices.ContainsFunc(patterns, func(getPattern func() *regexp.Regexp) bool {
		return getPattern().MatchString(u.affirmativeText)
	})
}

// requestsCommand reports whether the message instructs Systole to run exactly command, and
// contains no question, negation or condition.
func (u userIntent) requestsCommand(command string) bool {
	prefix, suffix, found := strings.Cut(u.rawText, command)
	if !found {
		return false
	}
	prefix, suffix = normalizeText(prefix), normalizeText(suffix)
	_, isAffirmative := extractAffirmativeClause(prefix + " it " + suffix)
	return isAffirmative && commandPrefixPattern().MatchString(prefix) && commandSuffixPattern().MatchString(suffix)
}

// forbidsCommand reports whether the message contains command only outside its affirmative text.
func (u userIntent) forbidsCommand(command string) bool {
	if !strings.Contains(u.rawText, command) {
		return false
	}
	return !strings.Contains(u.affirmativeText, normalizeText(command)) && !u.requestsCommand(command)
}

// requestsReminder reports whether the message requests a reminder with title. The title may come
// from previousMessage, with this message giving only the time. Every command or URL in title must
// appear in one of the two messages.
func (u userIntent) requestsReminder(title, previousMessage string) bool {
	userText := u.rawText + "\n" + previousMessage
	for _, literal := range commandOrURLPattern().FindAllString(title, -1) {
		if !strings.Contains(userText, strings.Trim(literal, "`")) {
			return false
		}
	}
	return u.matchesAny(reminderKeywordPattern, timeExpressionPattern) && containsHalfOfTerms(userText, title)
}

// requestsCompletion reports whether the message says that task is done. If isOnlyOpenTask is true,
// a message that identifies no task, such as "done", also refers to it.
func (u userIntent) requestsCompletion(task taskapi.Task, isOnlyOpenTask bool) bool {
	if u.matchesAny(incompletePattern) {
		return false
	}
	if !u.matchesAny(completionPattern) {
		return u.matchesAny(pastTensePattern) && containsHalfOfTerms(u.affirmativeText, task.Title)
	}
	reference := completionPattern().ReplaceAllString(u.affirmativeText, " ")
	reference = taskStopWordPattern().ReplaceAllString(reference, " ")
	if refersToTask(reference, task) || u.matchesAny(allTasksPattern) {
		return true
	}
	return isOnlyOpenTask && len(extractStems(reference)) == 0
}

// refersToTask reports whether text contains the ID of task, a keyword of its title, or half of the
// title's terms.
func refersToTask(text string, task taskapi.Task) bool {
	hasKeyword := slices.ContainsFunc(extractKeywords(task.Title), func(keyword string) bool {
		// An English keyword matches by stem; any other must appear verbatim.
		startsWithASCII := keyword[0] < utf8.RuneSelf
		return containsHalfOfTerms(text, keyword) && (startsWithASCII || strings.Contains(text, keyword))
	})
	return hasKeyword || containsNumber(text, task.ID) || containsHalfOfTerms(text, task.Title)
}

// requestsAlertAction reports whether the message requests action for the alert that it answers.
func (u userIntent) requestsAlertAction(action string) bool {
	isResolved := u.matchesAny(completionPattern) && !u.matchesAny(incompletePattern)
	switch action {
	case alertActionAcknowledge:
		return isResolved || u.matchesAny(acknowledgementPattern)
	case alertActionSnooze:
		return u.matchesAny(postponementPattern, timeExpressionPattern)
	}
	return isResolved
}
