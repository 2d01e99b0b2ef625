package chat

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"systole/backend/api/chatapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/locale"
)

// contextUsage is the size of one live conversation.
type contextUsage struct {
	displayName string
	// subject and advice are used in the finding about the conversation.
	subject, advice string
	tokenCount      int
	// contextLimit is 0 if it is unknown. Such a conversation gets no advice.
	contextLimit int
	// isSynced means that memory has processed the last message.
	isSynced bool
}

// CheckContextUsage reports each live conversation that is near its model's context limit, and
// counts the conversations with messages that are not yet synced to memory.
func (c Conversations) CheckContextUsage() (heartbeat.Report, error) {
	lang := c.Config.Language
	report := heartbeat.Report{State: heartbeat.CheckOK}
	usages, err := c.listContextUsages()
	if len(usages) == 0 {
		report.Detail = lang.Sprintf("no live conversation", "没有进行中的对话")
		return report, err
	}
	for _, usage := range usages {
		if isNearLimit(usage.tokenCount, usage.contextLimit) {
			report.State = heartbeat.CheckProblem
			report.Findings = append(report.Findings, usage.buildFinding(lang))
		}
	}
	report.Detail = summarizeContextUsages(usages, lang)
	return report, err
}

func summarizeContextUsages(usages []contextUsage, lang locale.Language) string {
	var maxPercent, unknownLimitCount, unsyncedCount int
	for _, usage := range usages {
		if usage.contextLimit > 0 {
			maxPercent = max(maxPercent, usage.tokenCount*100/usage.contextLimit)
		} else {
			unknownLimitCount++
		}
		if !usage.isSynced {
			unsyncedCount++
		}
	}
	summary := lang.Sprintf("%d live", "%d 个进行中", len(usages))
	if unknownLimitCount < len(usages) {
		summary += lang.Sprintf(", the fullest at %d%% of its context", "，最满的占上下文的 %d%%", maxPercent)
	}
	if unknownLimitCount > 0 {
		summary += lang.Sprintf("; %d with an unknown context size", "；%d 个的上下文大小未知", unknownLimitCount)
	}
	if unsyncedCount > 0 {
		summary += lang.Sprintf("; %d with memory not yet saved", "；%d 个的记忆尚未保存", unsyncedCount)
	}
	return summary
}

// listContextUsages measures the agent's live conversation and those in other tools. On error it
// still returns the ones that it found.
func (c Conversations) listContextUsages() (usages []contextUsage, err error) {
	liveConversation, findErr := c.Find(0)
	externalConversations, listErr := c.listLiveExternalConversations()
	errs := []error{findErr, listErr}
	if liveConversation.ID != 0 {
		usage, err := c.measureOwnConversation(liveConversation)
		usages = append(usages, usage)
		errs = append(errs, err)
	}
	for _, conversation := range externalConversations {
		usage, err := c.measureExternalConversation(conversation)
		usages = append(usages, usage)
		errs = append(errs, err)
	}
	return usages, errors.Join(errs...)
}

func (c Conversations) measureOwnConversation(conversation chatapi.Conversation) (contextUsage, error) {
	compaction, compactionErr := c.Store.FindActiveCompaction(conversation.ID)
	isSynced, syncErr := c.IsSynced(conversation.ID)
	return contextUsage{
		displayName: "Systole",
		subject:     fmt.Sprint(buildSubjectPrefix(conversation.ID), compaction.ID),
		advice: c.Config.Language.Sprintf(
			"Compact it in the window, or with `systole chat --compact`. Its memory is saved first, and the messages are kept.",
			"可在窗口中压缩，或运行 `systole chat --compact`。压缩前会先保存记忆，原始消息会保留。"),
		tokenCount:   conversation.Tokens,
		contextLimit: conversation.ContextTokens,
		isSynced:     isSynced,
	}, errors.Join(compactionErr, syncErr)
}

func (c Conversations) measureExternalConversation(conversation ExternalConversation) (contextUsage, error) {
	isSynced, err := c.isMessageSynced(conversation.LastMessageID)
	return contextUsage{
		displayName: conversation.formatDisplayName(),
		subject:     fmt.Sprint(conversation.Kind, "/", conversation.ConversationID, "@", conversation.GrowthStartedAt),
		advice: c.Config.Language.Sprintf(
			"Compact it in that tool (/compact), or start a new one. Systole does not change it.",
			"请在该工具中压缩（/compact）或开始新对话。Systole 不会改动它。"),
		tokenCount:   conversation.getTokenCount(),
		contextLimit: cmp.Or(conversation.ContextLimitOverride, conversation.Size.Window),
		isSynced:     isSynced,
	}, err
}

// IsAdviceObsolete reports whether advice concerns a conversation that has since expired or been compacted.
func (c Conversations) IsAdviceObsolete(advice heartbeat.Alert) (bool, error) {
	usages, err := c.listContextUsages()
	isCurrent := slices.ContainsFunc(usages, func(usage contextUsage) bool {
		return usage.buildFinding(c.Config.Language).BuildKey(c.AgentID) == advice.Key
	})
	return !isCurrent, err
}

func (u contextUsage) buildFinding(lang locale.Language) heartbeat.Finding {
	title := lang.Sprintf("A conversation is near the context limit: %s", "对话已接近上下文上限：%s", u.displayName)
	sizeText := lang.Sprintf("It holds about %d of %d tokens.", "已用约 %d / %d 个 token。", u.tokenCount, u.contextLimit)
	if u.tokenCount > u.contextLimit {
		title = lang.Sprintf("A conversation is over the context limit: %s", "对话已超过上下文上限：%s", u.displayName)
		sizeText = lang.Sprintf("It holds about %d tokens, and the limit is %d.", "已用约 %d 个 token，而上限是 %d 个。", u.tokenCount, u.contextLimit)
	}
	return heartbeat.Finding{
		Source:    heartbeat.SourceContext,
		Subject:   u.subject,
		Urgency:   heartbeat.UrgencyLow,
		IsOneShot: true,
		Title:     title,
		Content:   lang.Sprintf("%s %s", "%s%s", sizeText, u.advice),
	}
}

// buildSubjectPrefix returns the start of the finding subject for one of Systole's own conversations.
func buildSubjectPrefix(conversationID int64) string { return fmt.Sprint("own/", conversationID, "@") }

// IsCompactionAdvice reports whether alert advises compacting Systole's own conversation conversationID.
func IsCompactionAdvice(alert heartbeat.Alert, conversationID int64) bool {
	finding := heartbeat.Finding{Source: heartbeat.SourceContext, Subject: buildSubjectPrefix(conversationID)}
	return strings.HasPrefix(alert.Key, finding.BuildKey(alert.AgentID))
}
