package timeexpr

import (
	"cmp"
	"strings"

	"systole/backend/base/recurrence"
)

// numberedNouns follow 号 or 日 where it is not a day of the month: "3号楼".
const numberedNouns = "楼|线|门|口|厅|馆|房|床|位|桌|窗|柜|车|机|院|电池|会议室|教室|出口|站台|航站|病|诊|球|选手|文件|仓|店|路|码|游|元|语|内"

func listChineseDateRules() []rule {
	const (
		optionalYear = `(?:(\d{4}|\d\d|[` + hanDigits + `]{4})年的?)?`
		shiftPrefix  = `(下+|上+|这|本)`
	)
	return []rule{
		{optionalYear + `({几})月份?(?:的?({几})[日号]|(底|末|最后一天)|(初|中旬?|[上下]旬))?`, parseChineseDate},
		{optionalYear + `({几})月({几})`, func(m *ruleMatch) bool {
			m.setDate(parseYear(m.groups[1]), cmp.Or(parseNumber(m.groups[2]), invalidMonth), parseNumber(m.groups[3]))
			return !m.isFollowedBy("点|时|" + chineseClassifiers)
		}},
		{`((?:{几}[、,和])*{几})[日号]`, parseChineseDaysOfMonth},
		{`(?:` + shiftPrefix + `个?|(每)个?)?月(?:底|末|最后一天)|最后一[天日]`, parseChineseEndOfMonth},
		newErrorRule(`倒数第{几}个?(?:天|日|工作日|{周}[一二三四五六日天])`, confidenceCertain, CauseUnsupported),
		newErrorRule(`(?:第{几}个?[、和与及])+第?{几}个{周}[一二三四五六日天]|第{几}周`, confidenceWeak, CauseUnsupported),
		newErrorRule(`(?:星期|礼拜)[八九]`, confidenceCertain, CauseImpossible),
		{`(?:[每下本这]个?)?周[八九]`, parseChineseInvalidWeekday},
		{`第一天`, func(m *ruleMatch) bool {
			m.setDate(0, 0, 1)
			return m.followsField(intervalField | shiftField | monthField)
		}},
		{`(?:第({几})|(最后一))个?(?:{周}([一二三四五六日天])|工作日)`, parseChineseOrdinalWeekday},
		{`(?:` + shiftPrefix + `|(每隔一?|隔|每两|每2|每逢|每))?个?{周}([一二三四五六日天1-7])`, parseChineseWeekday},
		{`[一二三四五六日天1-7]`, parseChineseWeekdayContinuation},
		{shiftPrefix + `一?个?({周}|月)`, func(m *ruleMatch) bool {
			unit, _ := parseUnit(m.groups[2])
			return !m.isFollowedBy("报|会|饼|边|围|末") && m.trySetShift(m.groups[1], unit)
		}},
		{`(今|本|明|后|去)年`, func(m *ruleMatch) bool {
			m.shift = newSpan(map[string]float64{"明": 1, "后": 2, "去": -1}[m.groups[1]], recurrence.UnitYear)
			return !m.isFollowedBy("会|检")
		}},
		{`(?:平安夜|圣诞节?|跨年夜|元旦|情人节|国庆节?|劳动节|五一|儿童节)`, parseFixedHoliday},
		newErrorRule(`(?:农历|阴历|旧历)(?:{几}月)?|[正腊]月|大年(?:初{几}|三十)`, confidenceCertain, CauseUnsupported),
		{`春节|除夕|元宵节|清明节?|端午节?|七夕|中秋节?|重阳节?|母亲节|父亲节|感恩节|生日|节假日|初{几}`, parseChineseMovableHoliday},
	}
}

// parseChineseDate parses "2027年3月12日", "3月底" and "3月".
func parseChineseDate(m *ruleMatch) bool {
	year, month := parseYear(m.groups[1]), cmp.Or(parseNumber(m.groups[2]), invalidMonth)
	dayText, monthEndText, monthPartText := m.groups[3], m.groups[4], m.groups[5]
	switch {
	case dayText != "":
		m.setDate(year, month, parseNumber(dayText))
	case monthEndText != "":
		m.setDate(year, month, recurrence.LastInMonth)
	default:
		m.setDate(year, month, 1)
		m.daysOfMonth = nil
	}
	if monthPartText == "" {
		return true
	}
	// "三月初" is vague, and "三月初五" is a lunar date.
	m.errorCause = CauseVague
	if m.isFollowedBy("午|一|二|三|四|五|六|七|八|九|十") {
		m.errorCause = CauseUnsupported
	}
	return true
}

// parseChineseDaysOfMonth parses "15号" and "1、15日", but not the number of a building or a street.
func parseChineseDaysOfMonth(m *ruleMatch) bool {
	mayNumberNoun := m.isFollowedBy(numberedNouns) && !m.followsField(intervalField|shiftField)
	if mayNumberNoun || m.isFollowedBy("楼|线|会议室|电池|出口|窗口") || m.isPrecededBy("路|街|巷|弄|道|买|挂") {
		return false
	}
	// "一日" also means "one day", as in "一日三次".
	if m.groups[0] == "一日" && m.previous == nil {
		return false
	}
	isListSeparator := func(char rune) bool { return strings.ContainsRune("、,和", char) }
	for dayText := range strings.FieldsFuncSeq(m.groups[1], isListSeparator) {
		m.appendDayOfMonth(parseNumber(dayText))
	}
	return m.errorCause == "" || m.isAtClauseStart() || m.previous != nil
}

// parseChineseEndOfMonth parses "下月底" and "每月末". "最后一天" must follow a month or an interval.
func parseChineseEndOfMonth(m *ruleMatch) bool {
	m.daysOfMonth = []int{recurrence.LastInMonth}
	if m.groups[2] != "" {
		m.interval = newSpan(1, recurrence.UnitMonth)
	}
	if strings.HasPrefix(m.groups[0], "最") {
		return m.followsField(intervalField | shiftField | monthField)
	}
	return m.trySetShift(m.groups[1], recurrence.UnitMonth)
}

// parseChineseInvalidWeekday rejects "周八" and "周九" as CauseImpossible. In "每周八点" and "下周九号"
// the numeral starts the next word, and "周九" alone may be a person's name.
func parseChineseInvalidWeekday(m *ruleMatch) bool {
	m.errorCause = CauseImpossible
	isUsedAsWeekday := m.isFollowedBy("早|上午|中午|下午|晚") || !strings.HasPrefix(m.groups[0], "周")
	return isUsedAsWeekday && !m.isFollowedBy("点|时|号|日|月|十|百|千|折|次|遍|小时|分钟|"+chineseClassifiers)
}

// parseChineseOrdinalWeekday parses "第二个周二" and "最后一个周五". The nth workday is unsupported.
func parseChineseOrdinalWeekday(m *ruleMatch) bool {
	m.weekdayOrdinal = parseNumber(m.groups[1] + m.groups[2])
	weekdayName := m.groups[3]
	if weekdayName == "" {
		m.errorCause = CauseUnsupported
		return true
	}
	m.setWeekday(weekdayName)
	if m.weekdayOrdinal == 0 || m.weekdayOrdinal > maxWeekdayOrdinal {
		m.errorCause = CauseImpossible
	}
	return true
}

// trySetShift sets shift from prefix, which is 下, 下下, 上, 这, 本 or empty. It returns false if
// prefix is the end of another word, as in "看一下".
func (m *ruleMatch) trySetShift(prefix string, unit recurrence.Unit) bool {
	if prefix == "" {
		return true
	}
	m.shift = newSpan(float64(strings.Count(prefix, "下")-strings.Count(prefix, "上")), unit)
	return m.previous != nil || !m.isPrecededBy("一|线|马|楼|笔记|版|成|日")
}

// parseChineseWeekday parses "周五", "下周五" and "每两周五", but not the count in "每周三次".
func parseChineseWeekday(m *ruleMatch) bool {
	repeatPrefix, name := m.groups[2], m.groups[3]
	m.setWeekday(name)
	m.isRepeating = repeatPrefix != ""
	if strings.ContainsAny(repeatPrefix, "隔两2") {
		m.interval = newWeekSpan(2)
	}
	startsNumber := isDigit(name[0]) && m.isFollowedBy("点|-|~|"+chineseClassifiers)
	return !startsNumber && !m.isFollowedBy("次|遍") && m.trySetShift(m.groups[1], recurrence.UnitWeek)
}

// parseChineseWeekdayContinuation parses the 三 and 五 of "周一三五" and "周一到五".
func parseChineseWeekdayContinuation(m *ruleMatch) bool {
	if !m.followsField(weekdayField) {
		return false
	}
	m.setWeekday(m.groups[0])
	isAdjacent := m.previous.end == m.start
	isAscending := recurrence.CountDaysSinceMonday(m.weekdays[0]) > recurrence.CountDaysSinceMonday(m.previous.weekdays[0])
	isAdjacentDigit := isAdjacent && isDigit(m.groups[0][0])
	if !isAscending || isAdjacentDigit || m.isFollowedBy(chineseClassifiers) {
		return false
	}
	followsContinuation := isAdjacent && m.previous.end-m.previous.start == len("三")
	extendsRecurrence := m.isPrecededBy("到|至|和") && m.previous.isRepeating
	if followsContinuation || extendsRecurrence || m.isPrecededBy("、") {
		return true
	}
	endsWeekdayList := m.isAtPhraseEnd() || m.isFollowedBy("早|上午|中午|下午|晚|傍晚|的|都|每|日|二|三|四|五|六|七|八|九|十|两")
	if m.isChineseText && endsWeekdayList {
		return true
	}
	// "周一到五打卡" has a range, but "周二到三亚" has a destination.
	m.errorCause = CauseUnparsedText
	return m.isPrecededBy("到|至")
}

// parseChineseMovableHoliday rejects a holiday that is used as a date but has no fixed, known one.
func parseChineseMovableHoliday(m *ruleMatch) bool {
	m.errorCause = CauseUnsupported
	m.markWeakUnless(m.isFollowedBy("提醒|那天|当天"))
	return m.isAtClauseStart() || m.followsField(intervalField) || m.isPrecededBy("和|及")
}
