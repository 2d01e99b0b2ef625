package timeexpr

import (
	"math"
	"strconv"
	"strings"
	"time"

	"systole/backend/base/recurrence"
)

// timeSpan is a length of time. months and days are calendar steps, which preserve the wall-clock
// time. exact is elapsed time.
type timeSpan struct {
	months, days int
	exact        time.Duration
	// unit is that of the last term in the text, normally the smallest. Zero means not set.
	unit recurrence.Unit
}

// maxSpanDuration (100 years) prevents time.Duration overflow.
const maxSpanDuration = 100 * 366 * recurrence.Day

func newSpan(count float64, unit recurrence.Unit) timeSpan {
	const nominalDaysPerMonth = 30
	whole, fraction := math.Modf(count)
	switch unit {
	case recurrence.UnitYear:
		return timeSpan{months: int(math.Round(count * monthsPerYear)), unit: unit}
	case recurrence.UnitMonth:
		return timeSpan{months: int(whole), days: int(fraction * nominalDaysPerMonth), unit: unit}
	case recurrence.UnitWeek:
		return timeSpan{days: int(count * recurrence.DaysPerWeek), unit: unit}
	case recurrence.UnitDay:
		return timeSpan{days: int(whole), exact: time.Duration(fraction * float64(recurrence.Day)).Round(time.Second), unit: unit}
	default:
		return timeSpan{exact: time.Duration(count * float64(unit.GetDuration())).Round(time.Second), unit: unit}
	}
}

func newDaySpan(count int) timeSpan { return newSpan(float64(count), recurrence.UnitDay) }

func newWeekSpan(count int) timeSpan { return newSpan(float64(count), recurrence.UnitWeek) }

// getDuration returns the nominal length of the span.
func (s timeSpan) getDuration() time.Duration {
	return time.Duration(s.months)*recurrence.UnitMonth.GetDuration() + time.Duration(s.days)*recurrence.Day + s.exact
}

// addToDate adds months and days to date. It ignores exact.
func (s timeSpan) addToDate(date time.Time) time.Time {
	return addMonths(date, s.months).AddDate(0, 0, s.days)
}

func (s timeSpan) addToTime(timestamp time.Time) time.Time {
	if s.months != 0 || s.days != 0 {
		secondOfDay := timestamp.Hour()*secondsPerHour + timestamp.Minute()*60 + timestamp.Second()
		timestamp = recurrence.ResolveWallTime(s.addToDate(recurrence.ExtractDate(timestamp)), secondOfDay, timestamp.Location())
	}
	return timestamp.Add(s.exact)
}

func (s timeSpan) subtractFromTime(timestamp time.Time) time.Time {
	return timeSpan{months: -s.months, days: -s.days, exact: -s.exact}.addToTime(timestamp)
}

// addMonths clamps the day to the length of the month, so one month after 31 January is in February.
func addMonths(date time.Time, monthCount int) time.Time {
	year, month := date.Year(), date.Month()+time.Month(monthCount)
	return recurrence.MakeDate(year, month, min(date.Day(), recurrence.CountDaysInMonth(year, month)))
}

// unitPrefixes identifies a unit name by one of its space-separated prefixes. The first match wins.
var unitPrefixes = [...]struct {
	prefixes   string
	unit       recurrence.Unit
	multiplier float64
}{
	{"mo 月", recurrence.UnitMonth, 1},
	{"q 季", recurrence.UnitMonth, 3},
	{"f", recurrence.UnitWeek, 2},
	{"刻", recurrence.UnitMinute, 15},
	{"s 秒", recurrence.UnitSecond, 1},
	{"m 分", recurrence.UnitMinute, 1},
	{"h 小 钟", recurrence.UnitHour, 1},
	{"d 天 日", recurrence.UnitDay, 1},
	{"w 周 星 礼", recurrence.UnitWeek, 1},
}

// parseUnit parses a unit name that a pattern has already matched. For example, "fortnight" is
// UnitWeek with a multiplier of 2. A name with no entry in unitPrefixes is a year.
func parseUnit(name string) (unit recurrence.Unit, multiplier float64) {
	for _, entry := range unitPrefixes {
		for prefix := range strings.FieldsSeq(entry.prefixes) {
			if strings.HasPrefix(name, prefix) {
				return entry.unit, entry.multiplier
			}
		}
	}
	return recurrence.UnitYear, 1
}

// parseUnitSpan returns the span of count units called unitName.
func parseUnitSpan(count float64, unitName string) timeSpan {
	unit, multiplier := parseUnit(unitName)
	return newSpan(count*multiplier, unit)
}

var (
	spanTermPattern = compileGrammarPattern(`{term}|(?:{数}|\d+\.\d+|半)个?半?个?{单位}半?`)
	// termPartsPattern splits a term into its amount, its unit and a trailing fraction.
	termPartsPattern = compileGrammarPattern(`^(.*?)[ -]?({unit}|{单位}|[smhdw])( and a half| and a quarter|半)?$`)
)

// parseSpan parses text that matched {span} or {时长}. ok is false if the span exceeds maxSpanDuration.
func parseSpan(text string) (total timeSpan, ok bool) {
	trailingFractions := map[string]float64{" and a half": .5, "半": .5, " and a quarter": .25}
	for _, term := range spanTermPattern().FindAllString(strings.Replace(text, "the ", "a ", 1), -1) {
		groups := termPartsPattern().FindStringSubmatch(term)
		unit, multiplier := parseUnit(groups[2])
		count := multiplier * (parseAmount(groups[1]) + trailingFractions[groups[3]])
		if count*float64(unit.GetDuration())+float64(total.getDuration()) > float64(maxSpanDuration) {
			return timeSpan{}, false
		}
		termSpan := newSpan(count, unit)
		total.months += termSpan.months
		total.days += termSpan.days
		total.exact += termSpan.exact
		total.unit = unit
	}
	return total, true
}

// parseAmount parses the quantity before a unit: "1.5", "half an", "a couple of", "两个半".
func parseAmount(text string) float64 {
	text = strings.TrimSuffix(strings.ReplaceAll(text, "个", ""), " more")
	for _, halfSuffix := range []string{" and a half", " 1/2", "半"} {
		if whole, ok := strings.CutSuffix(text, halfSuffix); ok {
			return float64(parseNumber(whole)) + .5
		}
	}
	if amount, err := strconv.ParseFloat(text, 64); err == nil {
		return amount
	}
	switch {
	case strings.Contains(text, "half") || text == "1/2":
		return .5
	case strings.Contains(text, "quarter"):
		return float64(max(parseNumber(text), 1)) / 4
	case strings.Contains(text, "couple"):
		return 2
	case startsWithAny(text, "a|an|another"):
		return float64(max(parseNumber(text), 1))
	}
	return float64(parseNumber(text))
}
