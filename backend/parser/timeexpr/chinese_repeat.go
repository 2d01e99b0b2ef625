package timeexpr

import (
	"cmp"
	"strings"

	"systole/backend/base/recurrence"
)

func listChineseRepeatRules() []rule {
	const (
		optionalVerb = `(?:执行|运行|检查|提醒我?|最多|至少|只|做|跑)?`
		runCount     = `(?:` + optionalVerb + `({数})(?:[-~到至]{数})?[次遍轮回])`
	)
	return []rule{
		{`每一?[次轮个]?心跳(?:触发)?时?|每隔?({数})[次轮个]心跳|每一?轮`, func(m *ruleMatch) bool {
			m.beatCount = max(parseNumber(m.groups[1]), 1)
			return true
		}},
		{`(每隔|每过|每|隔)(?:{数}[-~到至])?({时长})`, parseChineseInterval},
		{`[每毎]个?({单位})` + runCount + `?|天天`, parseChineseEveryUnit},
		{`({时长})` + runCount, parseChineseFrequency},
		{`(?:各|执行|运行|检查)?({数})[次遍轮]`, parseChineseTrailingRunCount},
		{`[每毎]个?(早上?|晚上?|晩|夜|上午|下午)`, parseRepeatingDayPart},
		{`(每个?|每逢)?(工作日|平日|周末|双休日)`, parseChineseWeekdayGroup},
		{`除了?((?:周末|节假日|{周}[一二三四五六日天]+|[、和])+)(?:[以之]?外)?|((?:周末|节假日|{周}[一二三四五六日天]+|[、和])+)除外`, parseChineseExclusion},
		{`(每个?)?(整点|半点)|的?第?({分}|{几})分钟?`, parseChineseMinuteOfHour},
		newErrorRule(`每隔?几个?{单位}`, confidenceCertain, CauseVague),
		newErrorRule(`[单双]周|[单双][号日]`, confidenceWeak, CauseUnsupported),
		newMarkerRule(`从|自`, markerStartPrefix),
		{`开始|起`, parseChineseStartSuffix},
		newMarkerRule(`一?直到|截止到?|截至`, markerEndPrefix),
		newMarkerRule(`为止|截止|结束`, markerEndSuffix),
	}
}

// parseChineseInterval parses "每2小时" and "每隔三天".
func parseChineseInterval(m *ruleMatch) bool {
	prefix, spanText := m.groups[1], m.groups[2]
	// A range such as "每2-4小时" uses its lower limit.
	if lowerLimit := strings.TrimSuffix(strings.TrimPrefix(m.groups[0], prefix), spanText); lowerLimit != "" {
		spanText = strings.TrimRight(lowerLimit, "-~到至") + strings.TrimLeft(spanText, "0123456789"+hanNumerals)
	}
	m.setSpan(&m.interval, spanText)
	if prefix == "隔" && !m.isFollowedBy("一次|提醒|就") {
		m.errorCause = CauseVague
	}
	// "每隔一天" means every second day, but "每隔一小时" means every hour.
	unit := m.interval.unit
	if strings.Contains(prefix, "隔") && unit >= recurrence.UnitDay && m.interval == newSpan(1, unit) {
		m.interval = newSpan(2, unit)
	}
	return true
}

// parseChineseEveryUnit parses "每天", "每周两次" and "天天", but not the end of "今天天气".
func parseChineseEveryUnit(m *ruleMatch) bool {
	unitName := m.groups[1]
	m.interval = parseUnitSpan(1, cmp.Or(unitName, "天"))
	m.runsPerInterval = parseNumber(m.groups[2])
	precedesPeriodicNoun := m.isFollowedBy("报|总结|笔记|记录|例会|计划|记忆|一句|任务|站会")
	if m.groups[0] != "每天" && m.previous == nil && precedesPeriodicNoun {
		m.confidence = confidenceModifier
	}
	return unitName != "" || !m.isFollowedBy("气")
}

// parseChineseFrequency parses "一天三次".
func parseChineseFrequency(m *ruleMatch) bool {
	m.runsPerInterval = parseNumber(m.groups[2])
	m.setSpan(&m.interval, m.groups[1])
	return !m.isPrecededBy("超过|最近|过去") && !isChineseCalendarDate(m.groups[1])
}

// parseChineseTrailingRunCount parses "两次" after an interval or a clock time.
func parseChineseTrailingRunCount(m *ruleMatch) bool {
	m.confidence = confidenceWeak
	m.runsPerInterval = parseNumber(m.groups[1])
	return m.followsField(intervalField | clockField)
}

// parseChineseWeekdayGroup parses "工作日" and "每个周末", but not "工作日志". A weekend repeats only after 每.
func parseChineseWeekdayGroup(m *ruleMatch) bool {
	if isInWordList(m.groups[2], "周末|双休日") {
		m.weekdays = recurrence.ListWeekendDays()
		m.isRepeating = m.groups[1] != ""
	} else {
		m.weekdays = recurrence.ListWorkdays()
		m.isRepeating = true
	}
	return !m.isFollowedBy("志|报")
}

// parseChineseExclusion parses "除了周末" and "周日除外". Excluding public holidays is unsupported.
func parseChineseExclusion(m *ruleMatch) bool {
	m.setExcludedWeekdays(strings.ReplaceAll(m.groups[1]+m.groups[2], "节假日", ""))
	if strings.Contains(m.groups[0], "节假日") {
		m.errorCause = CauseUnsupported
	}
	return true
}

// parseChineseMinuteOfHour parses "每个整点", and "半点" or "15分" after an hourly interval.
func parseChineseMinuteOfHour(m *ruleMatch) bool {
	minute := parseNumber(m.groups[3]) + 30*strings.Count(m.groups[2], "半")
	if minute >= 60 {
		return false
	}
	m.minuteOfHourPlusOne = minute + 1
	if m.groups[1] != "" {
		m.interval = newSpan(1, recurrence.UnitHour)
		return true
	}
	return m.previous != nil && m.previous.interval.unit == recurrence.UnitHour
}

// parseChineseStartSuffix parses the marker in "明天起每天", but not the verb in "8点起床".
func parseChineseStartSuffix(m *ruleMatch) bool {
	m.marker = markerStartSuffix
	m.confidence = confidenceWeak
	return m.previous != nil && (m.isAtPhraseEnd() || m.isFollowedBy("每|隔|连续|天天|工作日|到|至|直到|一直"))
}
