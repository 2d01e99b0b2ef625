package checklistfile

import "strings"

// fieldKind is the meaning of a table column, or of the label in a line such as "Schedule: daily".
type fieldKind int

const (
	fieldNone fieldKind = iota
	fieldSchedule
	fieldName
	fieldAction
	fieldDetail
	fieldStatus
	fieldEnabled
	fieldUrgency
	fieldTrigger
	fieldZone
	fieldState
	fieldProbe
)

var fieldLabels = [...]phraseSet{
	fieldSchedule: terms.ScheduleLabels, fieldName: terms.NameLabels, fieldAction: terms.ActionLabels, fieldDetail: terms.DetailLabels,
	fieldStatus: terms.StatusLabels, fieldEnabled: terms.EnabledLabels, fieldUrgency: terms.UrgencyLabels, fieldTrigger: terms.TriggerLabels,
	fieldZone: terms.ZoneLabels, fieldState: terms.StateLabels, fieldProbe: terms.ProbeLabels,
}

// cutLabel splits "label: value". Both results are empty if text has no short label.
func cutLabel(text string) (label, value string) {
	index := strings.IndexAny(text, ":：")
	if index < 0 || index > maxLabelBytes {
		return "", ""
	}
	value = strings.TrimPrefix(strings.TrimPrefix(text[index:], ":"), "：")
	return text[:index], unquoteValue(strings.TrimSpace(value))
}

// parseField returns the kind and value of "label: value", if the label is in the lexicon.
func parseField(text string) (fieldKind, string) {
	label, value := cutLabel(text)
	if field := classifyLabel(label); field != fieldNone {
		return field, value
	}
	return fieldNone, ""
}

// classifyLabel ignores a parenthesized suffix, as in "Time (PT)".
func classifyLabel(label string) fieldKind {
	label, _, _ = strings.Cut(strings.ReplaceAll(normalizeText(label), "_", " "), "(")
	for field, labels := range fieldLabels {
		if labels.matchesExactly(label) {
			return fieldKind(field)
		}
	}
	return fieldNone
}

// unquoteValue removes YAML quotes and block scalar indicators.
func unquoteValue(value string) string {
	if strings.Trim(value, "|>-+") == "" {
		return ""
	}
	if last := len(value) - 1; last > 0 && value[0] == value[last] && startsWithAny(value, `"'`) {
		return value[1:last]
	}
	return value
}
