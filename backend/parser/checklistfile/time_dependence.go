package checklistfile

import (
	"slices"

	"systole/backend/base/textmatch"
)

var (
	timeSpanPattern = textmatch.CompileLazily(`(?:\b\d+[ +-]*|\b(?:an?|one|two|three|four|five|six|seven|eight|nine|ten|twelve|few|several|couple of|thirty|ninety|next|last|past)[ +-]+)` +
		`(?:(?:business|working) )?(?:min|mins|minutes?|h|hrs?|hours?|d|days?|weeks?|months?)\b|[\d一二两三四五六七八九十半几] ?个?(?:分钟|小时|天|周|星期|个月|工作日)|` +
		`(?:by|before|after|past|until) (?:\d{1,2}(?::\d\d| ?[ap]m)|noon|midnight)|\d(?::\d\d|点) ?(?:[之以]?[前后]|还)`)
	// timeIndependentPattern matches time words in idioms, error names, measured durations and rates.
	timeIndependentPattern = textmatch.CompileLazily(`as soon as|\bdue to\b|(?:this|next|last) (?:week|month)\b|\b[23]d (?:print|model|render|scan|file)|deadline exceeded|["“「][^"”」]*["”」]|` +
		`(?:expired|stale|stuck)(?:[ -]\w+)? (?:errors?|warnings?|messages?)\b|\b(?:takes?|took|lasted|latency|duration)\b[^,;]*|\d-day\b|` +
		`(?:once|twice|times|messages?|alerts?|\d) (?:an?|per) (?:minute|hour|day|week|month)|\bevery \w+ (?:minutes|hours|days|weeks)|` +
		`(?:连接|请求|接口|查询|读取|网关)超时|超时(?:错误|报错|异常|日志)|(?:耗时|延迟|用时)[^,;。]*|(?:周|星期|第|统)[一二三四五六]|每[\d一二两三四五六七八九十半 ]+个?(?:分钟|小时|天|周)`)
	datedPathPattern = textmatch.CompileLazily(`(?i)yyyy[-_./]?mm|[{<](?:date|today)[}>]`)
)

// setTimeDependence sets ClockDependent and DateDependent.
func (item *Item) setTimeDependence(f kindFeatures) {
	hasDatedPath := slices.ContainsFunc(item.Files, datedPathPattern().MatchString)
	item.DateDependent = hasDatedPath || slices.ContainsFunc(f.lines, terms.DateWords.occursIn)
	// Whether something is done "today" depends on the hour. Whether there were errors today does not.
	isDueToday := terms.TodayWords.occursIn(f.text) && !terms.FailureWords.occursIn(f.text) && !hasDatedPath
	text := timeIndependentPattern().ReplaceAllString(f.text, ",")
	hasDeadlineFile := slices.ContainsFunc(item.Files, func(file string) bool { return terms.DeadlineNouns.occursIn(normalizeText(file)) })
	hasDeadline := isDueToday || hasDeadlineFile || terms.ClockWords.occursIn(text)
	isScheduledMaintenance := item.Kind == KindMaintenance && f.isScheduled()
	item.ClockDependent = hasDeadline || !isScheduledMaintenance && timeSpanPattern().MatchString(text)
}
