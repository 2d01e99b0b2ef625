package checklistfile

import (
	"strings"
	"time"

	"systole/backend/base/recurrence"
	"systole/backend/base/textmatch"
	"systole/backend/parser/timeexpr"
)

var zoneSentencePattern = textmatch.CompileLazily(`(?i)^\(?(?:(?:all )?times(?: are)?(?: in)?|(?:所有|以下)?时间(?:均为|都是|均按|按))\s*(.{2,60})$`)

// findFileZone finds "Time zone: Asia/Shanghai" or "All times are PT" outside jobs, and presets the role of that line.
func findFileZone(section *node, now time.Time) *time.Location {
	isSettings := terms.GuidanceNames.matchesName(section.key) || isHoursName(section.key) || classifyLabel(section.text) == fieldZone
	if section.level > 1 && !isSettings {
		return nil
	}
	for _, n := range section.children {
		if n.isHeading() {
			if location := findFileZone(n, now); location != nil {
				return location
			}
		} else if location := parseZone(n, now); location != nil {
			n.presetRole = roleDecision{"time-zone", roleState}
			return location
		}
	}
	return nil
}

func parseZone(n *node, now time.Time) *time.Location {
	value := n.value
	if n.field != fieldZone {
		match := zoneSentencePattern().FindStringSubmatch(n.text)
		if match == nil {
			return nil
		}
		value = match[1]
	}
	isDelimiter := func(r rune) bool { return strings.ContainsRune("()（）,，。`", r) }
	for name := range strings.FieldsFuncSeq(truncateText(value, maxLabelBytes), isDelimiter) {
		schedule, err := timeexpr.ParseSchedule("daily 09:00 "+strings.Trim(name, " ."), now)
		if err != nil || schedule.Zone == "" {
			continue
		}
		if location, err := time.LoadLocation(schedule.Zone); err == nil {
			return location
		}
	}
	return nil
}

// applyZone gives a schedule without a zone the one stated in lines, or else the file's.
func (p *parser) applyZone(schedule recurrence.Schedule, lines []*node) recurrence.Schedule {
	if schedule.Zone != "" || !hasTimeOfDay(schedule) {
		return schedule
	}
	schedule.Zone = p.zone
	for _, n := range lines {
		if location := parseZone(n, n.now); location != nil && schedule.Kind == recurrence.KindCalendar {
			schedule.Zone = location.String()
		}
	}
	return schedule
}
