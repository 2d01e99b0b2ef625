package checklistfile

import (
	"slices"
	"strings"

	"systole/backend/base/recurrence"
	"systole/backend/base/textmatch"
	"systole/backend/parser/timeexpr"
)

const silenceTokens phraseSet = "heartbeat_ok|no_reply|heartbeat_respond"

var (
	timedProhibitionPattern = textmatch.CompileLazily(`^(?:after |before |on )?(.{1,40}?)(?:以后|之后|以前|之前|后|前)?[, ]*((?:don't|do not|never|不要|别|请勿).*)`)
	quotedLinePattern       = textmatch.CompileLazily(`^["“「][^"“”「」]{8,}["”」]$`)
	settingNamePattern      = textmatch.CompileLazily("^`?[A-Z][A-Z\\d]*(?:_[A-Z\\d]+)+(?:=[^` ]*)?`? *[-–—:：=]")
	datePattern             = textmatch.CompileLazily(`\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d|\d (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)|\d ?月 ?\d|\d{4}-\d\d-\d|\b\d\d?/\d\d?\b`)
	pastTensePattern        = textmatch.CompileLazily(`\b[a-z]{2,}[a-df-z]ed\b`)
)

// lineFeatures is the input of lineRules.
type lineFeatures struct {
	*node
	scope       scope
	firstClause string
	// laterClauses are the clauses after firstClause.
	laterClauses []string
	// canBeGuidance is false for a line with a check, a question or a clock time.
	canBeGuidance, hasWorkClause, asksToNotify bool
}

func extractLineFeatures(n *node, current scope) lineFeatures {
	f := lineFeatures{node: n, scope: current}
	if n.isLong() {
		return f
	}
	f.firstClause, f.laterClauses = cutFirstClause(n.key)
	clauses := splitClauses(n.key)
	f.hasWorkClause = slices.ContainsFunc(clauses, isWorkInstruction)
	f.asksToNotify = terms.TellMe.occursIn(n.key) || terms.NotifyMe.occursIn(n.key)
	hasCheck := slices.ContainsFunc(clauses, isCheckInstruction) && !refersToAllJobs(n.key)
	hasQuestion := strings.Contains(n.key, "?") && !terms.AllClearWords.matchesPrefix(n.key)
	isWatch := terms.FalseProhibitions.matchesPrefix(n.key) || isThreshold(n.key) || hasExplicitProbe(n)
	isRequest := hasCheck || hasQuestion || isWatch
	isTimed := n.getTiming().schedule.HasExplicitTime()
	f.canBeGuidance = !isRequest && !isTimed && n.kind != nodeTable
	return f
}

func (f lineFeatures) isCompleted() bool {
	if f.checkbox != checkboxChecked || f.scope.isRoutine {
		return false
	}
	timing, isFound := f.scope.applyLines(f.node, f.children)
	return !isFound || !timing.schedule.IsRecurring()
}

func (f lineFeatures) isStateField() bool {
	return f.hasField(fieldState, fieldZone) || f.field == fieldStatus && statusValues.matchesName(buildKey(f.value))
}

// isStateInstruction matches "track your checks in state.json", which Systole does itself.
func (f lineFeatures) isStateInstruction() bool {
	text := normalizeText(f.text)
	namesStateFile := strings.Contains(text, ".json") && terms.StateNouns.occursIn(text) && terms.StateVerbs.matchesPrefix(f.key)
	hasOtherWork := slices.ContainsFunc(f.laterClauses, isInstruction) || terms.NotifyVerbs.occursIn(f.key) || f.hasChild(isListEntry)
	return namesStateFile && !hasOtherWork
}

// isIdleNotice matches "No tasks at the moment" and "All clear. Check back later."
func (f lineFeatures) isIdleNotice() bool {
	if !f.isLeaf() || f.kind == nodeTable {
		return false
	}
	if !terms.IdlePrefixes.matchesPrefix(f.key) || !idleWords.matchesName(f.firstClause) {
		return !hasWords(f.key)
	}
	addsWork := func(clause string) bool {
		isRequest := isWorkInstruction(clause) || terms.TellMe.occursIn(clause) || terms.ContrastWords.matchesPrefix(clause)
		return isRequest && !terms.DeferralWords.occursIn(clause)
	}
	return !slices.ContainsFunc(f.laterClauses, addsWork) && !isQuestion(f.key) && !hasReferences(f.node)
}

func (f lineFeatures) isInlineExample() bool {
	return terms.ExampleNames.matchesPrefix(f.key) &&
		(strings.Contains(f.key, "e.g.") || slices.ContainsFunc(extractTags(f.key), terms.ExampleNames.matchesExactly))
}

// isReplyInstruction matches "If nothing needs attention, reply HEARTBEAT_OK".
func (f lineFeatures) isReplyInstruction() bool {
	if !f.canBeGuidance || !silenceTokens.occursIn(f.key) {
		return false
	}
	notifies := f.asksToNotify && !refersToAllJobs(f.key)
	hasOtherWork := f.hasWorkClause || notifies || strings.Contains(f.key, placeholder)
	isOnlyReply := len(f.laterClauses) < 2 || len(f.laterClauses) == 2 && silenceTokens.matchesExactly(f.laterClauses[1])
	isConditionalReply := terms.ConditionPrefixes.matchesPrefix(f.firstClause) && isOnlyReply
	startsWithReply := terms.AllClearWords.occursIn(f.firstClause) || silenceTokens.occursIn(f.firstClause)
	return !hasOtherWork && (startsWithReply || isConditionalReply)
}

// isSilenceInstruction matches "If all is well, stay quiet".
func (f lineFeatures) isSilenceInstruction() bool {
	isConditional := terms.AllClearWords.occursIn(f.firstClause) && terms.SilencePhrases.occursIn(f.key)
	isSilence := isConditional || terms.SilencePhrases.occursIn(f.firstClause)
	hasOtherWork := f.hasWorkClause || f.asksToNotify
	return f.canBeGuidance && isSilence && !hasOtherWork
}

func (f lineFeatures) isProhibition() bool {
	return f.canBeGuidance && terms.Prohibitions.matchesPrefix(terms.EmphasisWords.trimPrefixes(f.key)) &&
		!slices.ContainsFunc(f.laterClauses, isWorkInstruction)
}

// isTimedProhibition matches "After 10pm, don't message me".
func (f lineFeatures) isTimedProhibition() bool {
	if !f.canBeGuidance || !terms.QuietPhrases.occursIn(f.key) {
		return false
	}
	match := timedProhibitionPattern().FindStringSubmatch(f.key)
	if match == nil || terms.FalseProhibitions.matchesPrefix(match[2]) || len(splitClauses(match[2])) > 1 {
		return false
	}
	_, err := timeexpr.ParseSchedule(match[1], f.now)
	return err == nil
}

func (f lineFeatures) isLabeledNote() bool {
	hasOtherWork := f.asksToNotify || slices.ContainsFunc(f.laterClauses, isInstruction)
	return f.canBeGuidance && !hasOtherWork && slices.ContainsFunc(extractTags(f.key), terms.NoteLabels.matchesExactly)
}

// isIntroduction matches prose about how to process the checklist.
func (f lineFeatures) isIntroduction() bool {
	isPlainParagraph := f.canBeGuidance && f.isParagraph() && f.field == fieldNone
	namesChecklist := terms.ChecklistNouns.occursIn(f.key)
	if !isPlainParagraph || f.asksToNotify {
		return false
	}
	if refersToAllJobs(f.key) || terms.RotationPhrases.occursIn(f.key) {
		return namesChecklist || !hasReferences(f.node)
	}
	hasInstruction := slices.ContainsFunc(splitClauses(f.key), func(clause string) bool { return isInstruction(terms.BeatWords.trimPrefixes(clause)) })
	isJob := hasInstruction || f.getTiming().isLeading || hasReferences(f.node)
	describesHeartbeat := !f.scope.isNested && (f.isQuoted || terms.HeartbeatNouns.occursIn(f.key))
	return describesHeartbeat && !isJob && !namesChecklist
}

func (f lineFeatures) isFileDescription() bool {
	describesFile := f.isParagraph() && terms.ChecklistNouns.occursIn(f.key)
	return describesFile && len(extractReferences(f.node).urls) == 0 && !isExplicitJob(f.node)
}

// isPreamble matches prose above the first subheading, such as "Reviewed hourly. List your tasks below."
func (f lineFeatures) isPreamble() bool {
	isTopParagraph := f.isParagraph() && !f.scope.isNested && f.field == fieldNone
	if !isTopParagraph || hasReferences(f.node) || isExplicitJob(f.node) {
		return false
	}
	addressesAuthor := terms.AuthoringVerbs.startsAnyClause(f.key) && terms.PositionWords.occursIn(f.key)
	statesRequirement := terms.DiagnosticWords.occursIn(f.key) || terms.FailureWords.occursIn(f.key)
	describesFile := terms.PreamblePrefixes.matchesPrefix(f.key) || terms.PositionWords.matchesSuffix(f.key)
	isDescription := describesFile && !statesRequirement && !requestsAttention(f.node)
	return addressesAuthor || isDescription
}

// isQuotedMessage matches a line that is one quotation. Under a schedule, it is the message to send.
func (f lineFeatures) isQuotedMessage() bool {
	isUnscheduled := f.scope.schedule.Kind == recurrence.KindEachBeat && !f.scope.isReminderList && f.isLeaf()
	return isUnscheduled && quotedLinePattern().MatchString(f.text) && !isExplicitJob(f.node)
}

func (f lineFeatures) isSettingDefinition() bool {
	_, description, _ := strings.Cut(f.key, " ")
	isJob := isCheckRequest(description) || terms.DiagnosticWords.occursIn(description) || f.checkbox != checkboxNone
	return settingNamePattern().MatchString(f.text) && !isJob && f.isLeaf()
}

// isPastEvent matches a dated statement in the past tense, such as "The surveyor came (Aug 21)".
func (f lineFeatures) isPastEvent() bool {
	isNote := f.checkbox == checkboxNone && f.isLeaf() && !f.scope.isReminderList
	if !isNote || !datePattern().MatchString(f.key) {
		return false
	}
	timing := f.getTiming()
	hasClockTime := clockPattern().MatchString(f.key)
	isPlanned := timing.isRecurring() || hasClockTime || terms.FutureWords.occursIn(f.key)
	isPast := terms.PastWords.occursIn(f.key) || pastTensePattern().MatchString(f.key)
	return isPast && !isPlanned && !requestsAttention(f.node)
}
