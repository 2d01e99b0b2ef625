package timeexpr

import "strings"

func listChineseRelativeRules() []rule {
	return []rule{
		{`(今|明|大*后|昨|大*前)(?:天|日|儿个?|(早上?|晨|晚上?|夜))`, parseChineseRelativeDay},
		{`听(日|朝早?|晚)`, parseCantoneseTomorrow},
		{`(?:再?过|再?等)?({时长})(?:[之以过]?后)|(?:再?过|再等?|等|倒计时|计时|定时)({时长})`, parseChineseDelay},
		{`({时长})`, parseChineseUnmarkedSpan},
		{`{时长}[之以]?前`, func(m *ruleMatch) bool {
			m.errorCause = CausePast
			return !isChineseCalendarDate(m.groups[0])
		}},
		{`(?:提前|提早|前)({时长})`, parseChineseLeadTime},
		{`(?:连续|持续|一共|共|接下来|未来)的?({时长})`, parseDuration},
		newErrorRule(`(?:下+|这|本)个?周末|过[几些两]天|明后两?天|今明两?天|过段时间|过一阵子?|改天|(?:{数}|好)?几个?{单位}[之以]?后|{时长}[之以]?内|[一两三四五六七八][两三四五六七八九]个?{单位}[之以]?后|`+
			`{数}个?多个?{单位}[之以]?后|(?:(?:下+|这|本|每)个?)?月(?:初|中旬?|[上下]旬)|年[初底末中]|这[几两]天|隔[天日]|次日|第二天`, confidenceCertain, CauseVague),
		newErrorRule(`{数}个工作日[之以]?[后内]`, confidenceCertain, CauseUnsupported),
		newErrorRule(`[等待过]一?会儿?|一会儿?|稍后|晚一?点|晚些|回头|(?:[早午晚]?饭|下班|上班|放学|下课|起床|睡觉?)(?:[之以]?[前后]|的?时候?)`, confidenceAmbiguous, CauseVague),
	}
}

// parseChineseRelativeDay parses "明天", "大后天" and "今晚".
func parseChineseRelativeDay(m *ruleMatch) bool {
	prefix, dayPartName := m.groups[1], m.groups[2]
	dayCount := map[string]int{"今": 0, "明": 1, "后": 2, "昨": -1, "前": -2}[strings.TrimLeft(prefix, "大")]
	if dayCount > 0 {
		dayCount += strings.Count(prefix, "大")
	}
	m.shift = newDaySpan(dayCount)
	if dayPartName != "" {
		m.setDayPart(dayPartName)
	}
	// The prefix may be the end of another word, such as 说明 or 然后.
	endsOtherWord := prefix == "明" && m.isPrecededBy("说|证|发|聪")
	if strings.ContainsAny(prefix, "前后") {
		endsOtherWord = m.isPrecededBy("然|之|以|最|提|目|饭|午")
	}
	return !endsOtherWord || m.isFollowedBy("早|上午|下午|晚")
}

// parseCantoneseTomorrow parses "听日", but not "听日语" (to listen to Japanese).
func parseCantoneseTomorrow(m *ruleMatch) bool {
	m.shift = newDaySpan(1)
	if m.groups[1] != "日" {
		m.setDayPart(m.groups[1])
	}
	return m.isAtPhraseEnd() || m.isFollowedBy("朝|上|下|中|晚|夜|早") || leadingClockPattern().MatchString(m.after)
}

// parseChineseDelay parses "十分钟后" and "过十分钟". "过两天" is an idiom for "in a few days", and 过
// may be the end of another word, such as 超过.
func parseChineseDelay(m *ruleMatch) bool {
	endsOtherWord := m.groups[2] != "" && m.isPrecededBy("超|不|经|错|通")
	if m.groups[0] == "过两天" || endsOtherWord || isChineseCalendarDate(m.groups[1]) {
		return false
	}
	m.setSpan(&m.offset, m.groups[1]+m.groups[2])
	return true
}

// parseChineseUnmarkedSpan parses a span with no preposition. It is a delay only in "十分钟提醒我".
func parseChineseUnmarkedSpan(m *ruleMatch) bool {
	spanText := m.groups[1]
	if isChineseCalendarDate(spanText) || !strings.ContainsAny(spanText, "钟小秒天") {
		return false
	}
	if !m.isFollowedBy(chineseRequestVerbs) || !m.isAtClauseStart() {
		m.confidence = confidenceModifier
	}
	m.setSpan(&m.offset, spanText)
	return true
}

// parseChineseLeadTime parses "提前十分钟". 前 alone must follow a time or precede 提醒.
func parseChineseLeadTime(m *ruleMatch) bool {
	m.setSpan(&m.leadTime, m.groups[1])
	return !strings.HasPrefix(m.groups[0], "前") || m.previous != nil || m.isFollowedBy("提醒")
}

// isChineseCalendarDate distinguishes a date, as in "3月5日前" and "15日前", from a span.
func isChineseCalendarDate(text string) bool {
	hasMonthName := strings.Contains(text, "月") && !strings.ContainsAny(text, "个半")
	return hasMonthName || strings.Contains(text, "日前") || strings.Contains(text, "日之前")
}
