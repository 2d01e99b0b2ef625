package timeexpr

import (
	"cmp"
	"strings"
)

// chineseClassifiers follow a number that counts or identifies something.
const chineseClassifiers = "个|位|人|名|本|张|件|份|块|元|次|遍|片|粒|颗|杯|瓶|斤|克|公里|米|楼|层|号|路|岁|度|折|倍|万|台|条|套|只|页|道|分钟|小时|天|箱|包|班"

// chineseRequestVerbs usually follow the time of a reminder.
const chineseRequestVerbs = "提醒|叫我"

var (
	leadingClockPattern = compileGrammarPattern(`^(?:{几}[点时]|\d\d?:\d\d)`)
	// decimalDigitsPattern matches the text after 点 where it is a decimal point: "三点五公斤".
	decimalDigitsPattern = compileGrammarPattern(`^[` + hanDigits + `]+(?:[寸折倍斤米万亿元度版升]|公里|公斤)`)
)

func listChineseClockRules() []rule {
	const hour = `({几})(点钟?|时)`
	return []rule{
		{hour + `(?:整|正)?`, parseChineseWholeHour},
		{hour + `(?:过|零)?(?:(半)钟?|([一三13])刻钟?|({分}|{几})分钟?(?:({分}|{几})秒)?)`, parseChineseHourAndMinute},
		{hour + `({分})`, func(m *ruleMatch) bool {
			m.setClock(m.groups[1], parseNumber(m.groups[3]), 0, "")
			return !m.isFollowedBy(chineseClassifiers)
		}},
		// "八点五" may be 8:05 or 8:50.
		{hour + `[一二三四五六七八九]`, func(m *ruleMatch) bool {
			m.errorCause = CauseUnparsedText
			return m.after == "" || m.isFollowedBy(chineseRequestVerbs)
		}},
		{`差(?:({几})分钟?|(一)刻钟?)` + hour + `|` + hour + `差(?:({几})分?钟?|(一)刻钟?)`, parseChineseMinutesToHour},
		{`(\d\d?):(\d\d)(?:分|时|点)`, func(m *ruleMatch) bool {
			m.setClock(m.groups[1], parseNumber(m.groups[2]), 0, "")
			return !m.isFollowedBy("候|间|享|析")
		}},
		{`(?:{几}点多|[一二两三四五六七八九][二两三四五六七八九]点)钟?`, parseChineseApproximateHour},
		{`凌晨|清晨|一大早|大清早|清早|黎明|一早|早上|早晨|早间|上午|中午|正午|午间|下午|午后|傍晚|黄昏|晚上|晚间|夜里|夜间|夜晚|深夜|半夜|午夜`, parseChineseDayPart},
		{`早|晚|夜|朝`, parseChineseShortDayPart},
		newConstantRule(`这个?时候|这个时间|这时|此时|同一时间|这个点儿?`, confidenceWeak, timeFields{clocks: []clockTime{{isCurrentTime: true}}}),
		newConstantRule(`早晚(?:各一次)?`, confidenceWeak, timeFields{dayParts: []dayPart{partMorning, partEvening}}),
		newConstantRule(`早中晚(?:各一次)?`, confidenceWeak, timeFields{dayParts: []dayPart{partMorning, partNoon, partEvening}}),
	}
}

// parseChineseWholeHour parses "八点" and "8时". 点 also means "item", "a little" and the decimal point.
func parseChineseWholeHour(m *ruleMatch) bool {
	hourText, hourSuffix := m.groups[1], m.groups[2]
	if m.isFollowedBy("建议|意见|要求|原因|想法|内容|问题|注意|说明|看法|体会|理由|点|儿|都|也|区|间|期|候|差") {
		return false
	}
	if m.previous == nil {
		isDecimal := !m.isAtClauseStart() && decimalDigitsPattern().MatchString(m.after)
		isSmallAmount := hourText == "一" && m.isPrecededBy("多|少|早|晚|快|慢|好|大|小|有|喝|吃|买|带|加|放|存|留|学|做|这|那|差|轻")
		if isDecimal || isSmallAmount {
			return false
		}
	}
	// "一点" also means "a little", and "一时" means "temporarily".
	switch {
	case hourSuffix == "点" && hourText == "一":
		m.markWeakUnless(m.isFollowedBy(chineseRequestVerbs) || m.isAtClauseStart())
	case hourSuffix == "时":
		m.markWeakUnless(isDigit(hourText[0]) || parseNumber(hourText) >= 3)
	}
	m.setClock(hourText, 0, 0, "")
	return true
}

// parseChineseHourAndMinute parses "八点半", "八点一刻" and "八点五分十秒".
func parseChineseHourAndMinute(m *ruleMatch) bool {
	minute := parseNumber(m.groups[5]) + 15*parseNumber(m.groups[4]) + 30*strings.Count(m.groups[3], "半")
	m.setClock(m.groups[1], minute, parseNumber(m.groups[6]), "")
	return !m.isFollowedBy("小时|个")
}

// parseChineseMinutesToHour parses "差十分八点" and "八点差一刻".
func parseChineseMinutesToHour(m *ruleMatch) bool {
	m.setClock(m.groups[3]+m.groups[5], 0, 0, "")
	minutesBefore := parseNumber(m.groups[1]+m.groups[7]) + 15*parseNumber(m.groups[2]+m.groups[8])
	m.clocks[0].secondsPastHour = -minutesBefore * 60
	return true
}

// parseChineseApproximateHour rejects "八点多" and "三四点" as CauseVague.
func parseChineseApproximateHour(m *ruleMatch) bool {
	m.errorCause = CauseVague
	// In "8点多喝水", 多 belongs to the task. In "周一三点", the first numeral belongs to the weekday.
	endsInsideTask := strings.Contains(m.groups[0], "多") && !m.isAtPhraseEnd()
	return !endsInsideTask && !m.isFollowedBy("建议|意见|原因") && !m.followsField(weekdayField)
}

// parseChineseDayPart parses "下午", but not "下午茶" unless it follows a date.
func parseChineseDayPart(m *ruleMatch) bool {
	m.dayParts = []dayPart{cmp.Or(parseDayPart(m.groups[0]), partMorning)}
	m.markWeakUnless(m.isAtClauseStart() || m.isFollowedBy(chineseRequestVerbs))
	return !m.isFollowedBy("茶") || m.followsField(dateFields)
}

// parseChineseShortDayPart parses the one character in "早8点" and "周五晚". "早一点" means "earlier".
func parseChineseShortDayPart(m *ruleMatch) bool {
	m.confidence = confidenceWeak
	m.setDayPart(m.groups[0])
	isComparative := m.isFollowedBy("一点") && !m.isFollowedBy("一点半")
	precedesClock := leadingClockPattern().MatchString(m.after) && !isComparative
	return precedesClock || (m.followsField(weekdayField) && m.isAtPhraseEnd())
}
