package notes

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/integration/transcript"
	"systole/backend/service/memory/notetext"
	"systole/backend/store"
)

// Limits on the lists in a rendered note.
const (
	maxDayTopics        = 12
	maxDayDecisions     = 10
	maxConversationTags = 8
	maxCodeSpanLength   = 200
)

var chineseStateNames = map[string]string{"active": "活跃", "deleted": "已删除", "reset": "已重置"}

// HasContent reports whether summary produces any text in a note.
func HasContent(summary store.NoteSummary) bool {
	return summary.Summary != "" || len(summary.Decisions)+len(summary.Findings)+len(summary.Excerpts) > 0
}

// GetSessionID returns the ID that conversation has in its source application. A reset does not
// change it.
func GetSessionID(conversation string) string {
	sessionID, _, _ := strings.Cut(conversation, "#")
	return sessionID
}

// FormatRole returns "User" or "Assistant" for turn, in lang.
func FormatRole(turn store.TranscriptTurn, lang locale.Language) string {
	if turn.IsUser {
		return lang.Sprintf("User", "用户")
	}
	return lang.Sprintf("Assistant", "助手")
}

// noteRenderer builds Systole's section of a daily note.
type noteRenderer struct {
	output   strings.Builder
	lang     locale.Language
	location *time.Location
}

// renderNote returns the section body for entries. Equal arguments always give equal text.
func renderNote(entries []store.NoteEntry, location *time.Location) string {
	entries = slices.DeleteFunc(slices.Clone(entries), func(entry store.NoteEntry) bool { return !HasContent(entry.Content) })
	if len(entries) == 0 {
		return ""
	}
	conversations := GroupByConversation(entries)
	renderer := &noteRenderer{lang: entries[0].Language, location: location}
	renderer.writeDaySummary(entries, conversations)
	for _, conversation := range conversations {
		renderer.lang = conversation[0].Language
		renderer.writeConversation(conversation)
	}
	return renderer.output.String()
}

// renderNoteThrough renders only the entries whose ID is at most lastEntryID.
func renderNoteThrough(entries []store.NoteEntry, lastEntryID int64, location *time.Location) string {
	isLater := func(entry store.NoteEntry) bool { return entry.ID > lastEntryID }
	return renderNote(slices.DeleteFunc(slices.Clone(entries), isLater), location)
}

// GroupByConversation returns one group of entries per conversation, in order of first appearance.
func GroupByConversation(entries []store.NoteEntry) [][]store.NoteEntry {
	var groups [][]store.NoteEntry
	groupIndexes := map[string]int{}
	for _, entry := range entries {
		index, exists := groupIndexes[entry.Conversation]
		if !exists {
			index = len(groups)
			groupIndexes[entry.Conversation] = index
			groups = append(groups, nil)
		}
		groups[index] = append(groups[index], entry)
	}
	return groups
}

func (r *noteRenderer) writeLine(english, chinese string, args ...any) {
	r.output.WriteString(r.lang.Sprintf(english, chinese, args...) + "\n")
}

func (r *noteRenderer) writeDaySummary(entries []store.NoteEntry, conversations [][]store.NoteEntry) {
	stateCounts := map[transcript.State]int{}
	var topics, decisions []string
	for _, conversation := range conversations {
		lastEntry := conversation[len(conversation)-1]
		stateCounts[transcript.State(lastEntry.State)]++
		topics = append(topics, getTitle(conversation))
	}
	for _, entry := range entries {
		decisions = append(decisions, entry.Content.Decisions...)
	}
	r.writeLine("## Summary of the day\n", "## 今日总结\n")
	r.writeLine("- Conversations: %d (%d active, %d deleted, %d reset)", "- 对话：%d 个（活跃 %d，已删除 %d，已重置 %d）",
		len(conversations), stateCounts[transcript.StateActive], stateCounts[transcript.StateDeleted], stateCounts[transcript.StateReset])
	r.writeLine("- Activity: %s", "- 活动：%s", r.formatActivity(entries))
	topicList := strings.Join(takeDistinct(topics, maxDayTopics), r.lang.Sprintf("; ", "；"))
	r.writeLine("- Topics: %s", "- 主要话题：%s", notetext.EscapeMarkup(topicList))
	if len(decisions) > 0 {
		r.writeLine("- Key decisions:", "- 关键决策：")
		r.writeList("  - ", takeDistinct(decisions, maxDayDecisions))
	}
}

func (r *noteRenderer) writeConversation(entries []store.NoteEntry) {
	r.writeConversationHeader(entries)
	previousRange := ""
	for i, entry := range entries {
		timeRange := r.formatTimeRange(entry.StartedAt, entry.EndedAt)
		if i > 0 && timeRange != previousRange {
			r.writeLine("\n### Update, %s", "\n### 更新（%s）", timeRange)
		}
		previousRange = timeRange
		r.writeContent(entry.Content)
	}
}

func (r *noteRenderer) writeConversationHeader(entries []store.NoteEntry) {
	firstEntry, lastEntry := entries[0], entries[len(entries)-1]
	var tags []string
	for _, entry := range entries {
		tags = append(tags, entry.Content.Tags...)
	}
	r.writeLine("\n## %s\n", "\n## %s\n", notetext.EscapeMarkup(getTitle(entries)))
	r.writeLine("- State: %s", "- 状态：%s", r.lang.Sprintf(lastEntry.State, chineseStateNames[lastEntry.State]))
	if len(tags) > 0 {
		tagList := strings.Join(takeDistinct(tags, maxConversationTags), r.lang.Sprintf(", ", "、"))
		r.writeLine("- Tags: %s", "- 标签：%s", notetext.EscapeMarkup(tagList))
	}
	r.writeLine("- Time: %s", "- 时间：%s", r.formatActivity(entries))
	sourceFields := []string{firstEntry.Kind, formatCodeSpan(GetSessionID(firstEntry.Conversation))}
	if firstEntry.Project != "" {
		sourceFields = append(sourceFields, formatCodeSpan(firstEntry.Project))
	}
	r.writeLine("- Source: %s", "- 来源：%s", strings.Join(sourceFields, " · "))
}

func (r *noteRenderer) writeContent(content store.NoteSummary) {
	if content.Summary != "" {
		r.writeLine("\n**Summary:** %s", "\n**摘要**：%s", notetext.EscapeMarkup(content.Summary))
	}
	if len(content.Decisions) > 0 {
		r.writeLine("\n**Decisions**\n", "\n**决策**\n")
		r.writeList("- ", content.Decisions)
	}
	if len(content.Findings) > 0 {
		r.writeLine("\n**Findings**\n", "\n**发现**\n")
		r.writeList("- ", content.Findings)
	}
	if len(content.Excerpts) > 0 {
		r.writeLine("\n**Excerpts** (not a summary: no model was set)\n", "\n**摘录**（未设置模型，并非摘要）\n")
	}
	for _, turn := range content.Excerpts {
		r.writeLine("- %s %s: %s", "- %s %s：%s", r.formatClockTime(turn.At), FormatRole(turn, r.lang), notetext.EscapeMarkup(turn.Text))
	}
}

func (r *noteRenderer) writeList(bullet string, items []string) {
	for _, item := range items {
		r.output.WriteString(bullet + notetext.EscapeMarkup(item) + "\n")
	}
}

// formatActivity returns the time range and the message count of entries.
func (r *noteRenderer) formatActivity(entries []store.NoteEntry) string {
	var messageCount int
	var endedAt instant.Time
	for _, entry := range entries {
		messageCount += entry.MessageCount
		endedAt = max(endedAt, entry.EndedAt)
	}
	return r.formatTimeRange(entries[0].StartedAt, endedAt) + r.lang.Sprintf(", ", "，") +
		notetext.FormatCount(r.lang, messageCount, "message", "条消息")
}

// formatTimeRange returns "12:00–13:00", or "12:00" if both times are in that minute.
func (r *noteRenderer) formatTimeRange(startedAt, endedAt instant.Time) string {
	start, end := r.formatClockTime(startedAt), r.formatClockTime(endedAt)
	if start == end {
		return start
	}
	return start + "–" + end
}

func (r *noteRenderer) formatClockTime(timestamp instant.Time) string {
	return timestamp.In(r.location).Format("15:04")
}

func getTitle(conversation []store.NoteEntry) string {
	return cmp.Or(conversation[0].Content.Title, conversation[0].Content.FallbackTitle)
}

// takeDistinct returns the first maxCount texts that differ after normalization.
func takeDistinct(texts []string, maxCount int) []string {
	var distinctTexts []string
	seenKeys := map[string]bool{}
	for _, text := range texts {
		if key := notetext.Normalize(text); len(distinctTexts) < maxCount && !seenKeys[key] {
			seenKeys[key] = true
			distinctTexts = append(distinctTexts, text)
		}
	}
	return distinctTexts
}

func formatCodeSpan(text string) string {
	return "`" + strings.ReplaceAll(notetext.SanitizeLine(text, maxCodeSpanLength), "`", "'") + "`"
}
