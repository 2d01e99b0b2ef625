package checklistfile

import (
	"cmp"
	"slices"
	"strings"

	"systole/backend/base/recurrence"
	"systole/backend/base/textmatch"
)

// Rules that reviewRules refer to.
const (
	ruleTimedNote    = "timed-note"
	ruleUnscheduled  = "unscheduled-check"
	ruleDefaultCheck = "default-check"
)

// kindRules are evaluated in order; the first match decides.
var kindRules = []rule[kindFeatures, Kind]{
	{"probe", KindCheck, func(f kindFeatures) bool { return f.hasProbe }},
	{"conditional-reminder", KindCheck, func(f kindFeatures) bool { return f.requestKind == KindCheck }},
	{"lookup-reminder", KindReport, func(f kindFeatures) bool { return f.requestKind == KindReport }},
	{"reminder-request", KindReminder, func(f kindFeatures) bool { return f.requestKind == KindReminder && f.isSingleLine }},
	{"reminder-with-steps", KindReport, kindFeatures.isReminderWithSteps},
	{"personal-task", KindReminder, func(f kindFeatures) bool { return f.canBeImplicitReminder && f.isPersonalTask() }},
	{ruleTimedNote, KindReminder, kindFeatures.isTimedNote},
	{"maintenance", KindMaintenance, kindFeatures.isMaintenance},
	{"unconditional-report", KindReport, kindFeatures.isUnconditionalReport},
	{ruleUnscheduled, KindCheck, kindFeatures.isUnscheduledCheck},
	{"failure-notification", KindCheck, kindFeatures.isFailureNotification},
	{"summary-request", KindReport, kindFeatures.isSummaryRequest},
	{"conditional-notification", KindCheck, kindFeatures.isConditionalNotification},
	{"report-request", KindReport, kindFeatures.isReportRequest},
	{"timed-request", KindReport, kindFeatures.isTimedRequest},
	{ruleDefaultCheck, KindCheck, func(kindFeatures) bool { return true }},
}

// kindFeatures is the input of kindRules. Its keys have no cadence, and placeholders instead of paths.
type kindFeatures struct {
	// instruction is the key of the main line, text is that of the whole job, and lines are those of each line.
	instruction, text string
	lines             []string
	schedule          recurrence.Schedule
	// requestKind is set for a scheduled "remind me".
	requestKind Kind
	// isAboutWorkspace is set if the job concerns files or systems, rather than the user's own life.
	isAboutWorkspace bool
	// hasCadence is also set for an explicit "on every heartbeat".
	hasCadence                             bool
	hasProbe, mentionsMemory, isSingleLine bool
	canBeImplicitReminder, isReminderList  bool
}

var runDistancePattern = textmatch.CompileLazily(`^run \d+(?:\.\d+)? ?(?:k|km|miles?|laps)\b`)

func extractKindFeatures(item *Item, j job, current scope, lineKeys []string) kindFeatures {
	sentence, isSingleLine := j.extractInstructionText()
	f := kindFeatures{
		instruction: terms.InstructionPrefixes.trimPrefixes(buildKey(replacePaths(sentence))),
		schedule:    item.Schedule, hasProbe: item.Probe != nil, isSingleLine: isSingleLine, isReminderList: current.isReminderList,
		hasCadence:     j.head.getTiming().isFound || current.isRoutine,
		mentionsMemory: slices.ContainsFunc(lineKeys, terms.MemoryNouns.occursIn),
	}
	for _, key := range lineKeys {
		_, value := parseField(key)
		f.lines = append(f.lines, cmp.Or(value, key))
	}
	f.text = replacePaths(strings.Join(lineKeys, ", "))
	hasReferences := len(item.Files)+len(item.Commands)+len(item.URLs) > 0
	if request := findReminderRequest(sentence); f.isScheduled() {
		f.requestKind = request.classify()
		f.canBeImplicitReminder = request == nil && isSingleLine && !hasReferences
	}
	object, _ := terms.MaintenanceVerbs.cutPrefix(f.instruction)
	_, steps, _ := strings.Cut(f.text, f.instruction)
	context := object + ", " + steps + ", " + buildKey(current.topic)
	if j.head.isHeading() {
		context += ", " + j.head.key
	}
	hasAssistantVerb := object == "" || terms.AssistantVerbs.matchesPrefix(f.instruction) && !terms.MyWords.occursIn(object)
	f.isAboutWorkspace = hasReferences || hasAssistantVerb || terms.WorkspaceNouns.occursIn(context)
	return f
}

func (f kindFeatures) isScheduled() bool { return f.schedule.Kind != recurrence.KindEachBeat }

func (f kindFeatures) notifies() bool { return terms.NotifyVerbs.occursIn(f.text) }

func (f kindFeatures) hasStep(verbs phraseSet) bool {
	return verbs.startsInstruction(f.instruction) || verbs.startsAnyClause(f.text)
}

func (f kindFeatures) isReminderWithSteps() bool {
	return f.requestKind == KindReminder && !terms.ConditionPrefixes.startsAnyClause(f.text) && !terms.SkipWords.startsAnyClause(f.text)
}

// isPersonalTask matches something that only the user can do: "call mom", "clean the fish tank".
func (f kindFeatures) isPersonalTask() bool {
	key := f.instruction
	hasSetDays := len(f.schedule.Weekdays)+len(f.schedule.DaysOfMonth) > 0 || f.schedule.Kind == recurrence.KindOnce
	isUsersOwn := f.schedule.HasExplicitTime() && hasSetDays || terms.MyWords.occursIn(key)
	isHousework := terms.MaintenanceVerbs.matchesPrefix(key) && isUsersOwn
	isPersonal := terms.PersonalVerbs.matchesPrefix(key) || runDistancePattern().MatchString(key) || isHousework
	if !isPersonal || f.isAboutWorkspace {
		return false
	}
	return !assistantTaskWords.occursIn(key) && !isQuestion(key) && !hasObservableCondition(key)
}

// isNote matches text that requests nothing from the assistant, such as "dentist".
func (f kindFeatures) isNote() bool {
	key := f.instruction
	return !isInstruction(key) && !terms.LookupPrefixes.matchesPrefix(key) && !requestWords.occursIn(key)
}

func (f kindFeatures) isTimedNote() bool {
	isAppointment := f.isReminderList || f.schedule.Kind == recurrence.KindOnce
	return f.canBeImplicitReminder && isAppointment && f.isNote()
}

// isMaintenance is strict, because a maintenance job does not notify: "Sync errors in sync.log" is a check.
func (f kindFeatures) isMaintenance() bool {
	if f.notifies() || strings.Contains(f.text, "?") || terms.DiagnosticWords.occursIn(f.text) {
		return false
	}
	if !reportNouns.occursIn(f.text) {
		writesMemory := f.mentionsMemory && (terms.WriteVerbs.occursIn(f.text) || terms.IntoFile.occursIn(f.text))
		startsWithWrite := terms.WriteVerbs.matchesPrefix(f.instruction) || terms.ObjectMarkers.matchesPrefix(f.instruction) && terms.WriteVerbs.occursIn(f.instruction)
		writesFile := startsWithWrite && terms.FileDestinations.occursIn(f.text)
		if writesMemory || writesFile && !f.hasStep(terms.CheckVerbs) {
			return true
		}
	}
	endsWithWrite := len(f.lines) > 1 && terms.MaintenanceNouns.occursIn(f.lines[0]) && f.hasStep(terms.MaintenanceVerbs)
	isUpdate := terms.MaintenanceVerbs.matchesPrefix(f.instruction) && !f.hasStep(terms.CheckVerbs)
	return f.isAboutWorkspace && (isUpdate || endsWithWrite)
}

func (f kindFeatures) isUnconditionalReport() bool {
	return terms.AlwaysPhrases.occursIn(f.text) || terms.RegardlessWords.occursIn(f.text) && f.notifies()
}

func (f kindFeatures) isUnscheduledCheck() bool {
	sendsOnEveryBeat := f.hasCadence && terms.SendRequests.matchesPrefix(f.instruction)
	return !f.isScheduled() && !sendsOnEveryBeat
}

// isFailureNotification matches a condition without "if": "notify me on failure", "report errors".
func (f kindFeatures) isFailureNotification() bool {
	startsWithCheck := terms.CheckVerbs.matchesPrefix(f.instruction)
	producesContent := terms.ReportVerbs.matchesPrefix(f.instruction) && !terms.TellVerbs.matchesPrefix(f.instruction)
	namesReport := terms.SummaryNouns.occursIn(f.text) || terms.ReportPhrases.occursIn(f.text)
	if producesContent || namesReport && !startsWithCheck {
		return false
	}
	matches := false
	for _, clause := range splitClauses(truncateText(f.text, maxRuleBytes)) {
		if !terms.NotifyVerbs.occursIn(clause) && !terms.ReportVerbs.startsInstruction(clause) {
			continue
		}
		_, lastRequest, _ := strings.Cut(clause, " and ")
		if resultNouns.occursIn(cmp.Or(lastRequest, clause)) && !isImplicitCondition(clause) {
			return false
		}
		isConditional := terms.FailureWords.occursIn(f.text) || isImplicitCondition(clause) || terms.AnyWords.occursIn(clause)
		if isConditional || startsWithCheck && isSelectiveNotification(clause) {
			matches = true
		}
	}
	return matches
}

// isSelectiveNotification matches a request for only some findings: "notify me above 90%", "快过期通知我".
func isSelectiveNotification(clause string) bool {
	clause = trimPunctuation(clause)
	if phrase := terms.NotifySuffixes.findFirst(clause); phrase != "" && strings.HasSuffix(clause, phrase) {
		before := strings.TrimSuffix(clause, phrase)
		return hasWords(before) && !isCheckInstruction(before) && !terms.SequenceAdverbs.occursIn(before)
	}
	_, topic, hasTopic := strings.Cut(clause, " me about ")
	isSubset := hasTopic && !terms.LookupPrefixes.matchesPrefix(topic) && !terms.DefiniteWords.matchesPrefix(topic)
	return isSubset || terms.SelectivePhrases.occursIn(clause)
}

// isSummaryRequest matches a job with an unconditional step such as "Summarize the day", whatever its title.
func (f kindFeatures) isSummaryRequest() bool {
	isSummaryStep := func(line string) bool {
		first, _ := cutFirstClause(line)
		isTimedPrompt := f.schedule.HasExplicitTime() && terms.PromptVerbs.startsInstruction(line)
		return (isTimedPrompt || terms.SummaryVerbs.startsInstruction(line)) && !terms.IfWords.occursIn(first)
	}
	canStaySilent := terms.OnlyWords.occursIn(f.text) || silenceTokens.occursIn(f.text) || terms.SilencePhrases.occursIn(f.text)
	return !canStaySilent && slices.ContainsFunc(f.lines, isSummaryStep)
}

// isConditionalNotification matches "tell me if the backup failed".
func (f kindFeatures) isConditionalNotification() bool {
	if !terms.ConditionWords.occursIn(f.text) || reportNouns.occursIn(f.instruction) {
		return false
	}
	first, _ := cutFirstClause(f.instruction)
	return !terms.ReportVerbs.matchesPrefix(f.instruction) || terms.ConditionWords.occursIn(first) || terms.OnlyWords.occursIn(f.text)
}

func (f kindFeatures) isReportRequest() bool {
	namesReport := reportNouns.occursIn(f.text) && !terms.CheckVerbs.matchesPrefix(f.instruction)
	return namesReport || f.hasStep(terms.ReportVerbs) || terms.RemindWords.matchesPrefix(f.instruction)
}

// isTimedRequest matches a job at a clock time that asks for a reply, or has nothing to check.
func (f kindFeatures) isTimedRequest() bool {
	inspectsWorkspace := f.isAboutWorkspace && (f.hasStep(instructionVerbs) || isQuestion(f.text))
	isCheck := inspectsWorkspace || f.hasStep(terms.CheckVerbs) || terms.FailureWords.occursIn(f.text)
	return f.schedule.HasExplicitTime() && (f.notifies() || !isCheck)
}
