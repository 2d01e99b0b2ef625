package evaluator

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"systole/backend/api/heartbeat"
	"systole/backend/base/redact"
	"systole/backend/base/textmatch"
	"systole/backend/base/textutil"
	"systole/backend/integration/llm"
)

// These limits on text from the model are in characters.
const (
	maxReplyLength   = 16_000
	maxSummaryLength = 500
	maxSubjectLength = 100
)

// maxRecheckMinutes keeps "recheck_minutes" from overflowing a time.Duration.
const maxRecheckMinutes = 1e6

// parsedReply is the model's reply to one batch.
type parsedReply struct {
	// isStructured means that the reply contained JSON verdicts.
	isStructured bool
	// isEmpty means that the reply had no text except reasoning.
	isEmpty bool
	// isUnrecognized means that the reply is neither verdicts, an all-clear nor the text of an alert.
	isUnrecognized bool
	// results has one element for each item, in request order.
	results []itemResult
	// sharedProblems contains the problems that identify no item.
	sharedProblems []Problem
}

// itemResult is the part of a reply that concerns one item.
type itemResult struct {
	isAnswered bool
	// isUnknown means that the item could not be checked, for the reason in unknownReason.
	isUnknown     bool
	unknownReason string
	problems      []Problem
	// okMessages lists the messages of entries with an OK status.
	okMessages []string
	// clearedSubjects lists the subjects of entries with an OK status.
	clearedSubjects []string
	recheckInterval time.Duration
	// citedTargets lists the evidence in the entries' "used" keys.
	citedTargets []string
}

func (r itemResult) citesEvidence(ref heartbeat.Ref) bool {
	return slices.Contains(r.citedTargets, ref.Target)
}

func (r parsedReply) citesEvidence(ref heartbeat.Ref) bool {
	return slices.ContainsFunc(r.results, func(result itemResult) bool { return result.citesEvidence(ref) })
}

func (r parsedReply) hasProblems() bool {
	return len(r.sharedProblems) > 0 || slices.ContainsFunc(r.results, func(result itemResult) bool { return len(result.problems) > 0 })
}

func (r parsedReply) hasUnknownResult() bool {
	return slices.ContainsFunc(r.results, func(result itemResult) bool { return result.isUnknown })
}

func (r parsedReply) hasUnansweredItem() bool {
	return slices.ContainsFunc(r.results, func(result itemResult) bool { return !result.isAnswered })
}

// validateFormat returns an llm.InvalidReply error if r is unrecognized.
func (r parsedReply) validateFormat() error {
	if r.isUnrecognized {
		return &llm.Error{Kind: llm.InvalidReply}
	}
	return nil
}

var (
	numberPattern = textmatch.CompileLazily(`\d+`)
	// unknownStatuses are the "status" values for an item that the model could not check.
	unknownStatuses = []string{"unknown", "skip", "skipped", "未知"}
)

// parseReply parses a complete structured or plain-text reply to a request with itemCount items.
func parseReply(text string, itemCount int) parsedReply {
	content, _ := llm.StripReasoning(text)
	reply := parsedReply{results: make([]itemResult, itemCount)}
	if strings.TrimSpace(content) == "" {
		reply.isEmpty = true
		return reply
	}
	entries, prose, isStructured := extractEntries(convertFieldsToJSON(content))
	reply.isStructured = isStructured
	if hasUnclosedVerdictJSON(content) || !isStructured && !isPlainTextReply(content) {
		reply.isUnrecognized = true
		return reply
	}
	reply.addEntries(entries)
	// The prose may report a problem that the JSON omits.
	if !reply.hasProblems() {
		reply.addProblemFromProse(prose)
	}
	if len(entries) == 0 {
		reply.markAnsweredByProse(prose)
	}
	return reply
}

// addEntries assigns entries to the items. Entries without an "id" answer all items if there is
// one entry in total, or one for each item.
func (r *parsedReply) addEntries(entries []gjson.Result) {
	anonymousCount := 0
	for _, entry := range entries {
		if index := findItemIndex(entry, len(r.results)); index >= 0 {
			r.results[index].addEntry(entry)
			continue
		}
		var unassigned itemResult
		unassigned.addEntry(entry)
		if !entry.Get("id").Exists() && unassigned.isAnswered && !unassigned.isUnknown {
			anonymousCount++
		}
		for _, problem := range unassigned.problems {
			r.addSharedProblem(problem.Message, problem.Urgency)
		}
	}
	isSingleAnswer := anonymousCount == 1 && len(entries) == 1
	if isSingleAnswer || anonymousCount == len(r.results) {
		r.markAllAnswered()
	}
}

// markAnsweredByProse marks the items that a reply without entries answers. An all-clear that
// numbers its lines and has no silence token answers only those items.
func (r *parsedReply) markAnsweredByProse(prose string) {
	if r.hasProblems() || hasSilenceToken(prose) {
		r.markAllAnswered()
		return
	}
	if !containsAllClear(prose) {
		return
	}
	itemLabels := itemNumberPattern().FindAllString(strings.ToLower(prose), -1)
	if len(itemLabels) == 0 {
		r.markAllAnswered()
	}
	for _, label := range itemLabels {
		if id, _ := strconv.Atoi(numberPattern().FindString(label)); id >= 1 && id <= len(r.results) {
			r.results[id-1].isAnswered = true
		}
	}
}

func (r *parsedReply) markAllAnswered() {
	for i := range r.results {
		r.results[i].isAnswered = true
	}
}

// findItemIndex returns the zero-based index of the item that entry refers to, or -1. With a single
// item, the "id" is ignored.
func findItemIndex(entry gjson.Result, itemCount int) int {
	if itemCount == 1 {
		return 0
	}
	id, _ := strconv.Atoi(numberPattern().FindString(entry.Get("id").String()))
	if id < 1 || id > itemCount {
		return -1
	}
	return id - 1
}

func (r *parsedReply) addProblemFromProse(prose string) {
	var alertText string
	if r.isStructured {
		alertText = extractAlertTextAroundJSON(boilerplatePattern().ReplaceAllString(prose, ""))
	} else {
		alertText = ExtractAlertText(prose)
	}
	if alertText != "" {
		alertText = sanitizeText(alertText)
		r.addSharedProblem(alertText, inferUrgency(alertText))
	}
}

func (r *parsedReply) addSharedProblem(message string, urgency heartbeat.Urgency) {
	r.sharedProblems = append(r.sharedProblems, Problem{Subject: message, Message: message, Urgency: urgency, Shared: true})
}

// addEntry merges one JSON entry into r. An item has one entry for each of its problems.
func (r *itemResult) addEntry(entry gjson.Result) {
	subject := textutil.Truncate(sanitizeText(entry.Get("subject").String()), maxSubjectLength)
	message := sanitizeText(entry.Get("message").String())
	if strings.Trim(message, ".…") == "" {
		message = "" // buildFinding uses the item's text instead.
	}
	if minutes := entry.Get("recheck_minutes").Float(); minutes > 0 {
		r.limitRecheckInterval(time.Duration(min(minutes, maxRecheckMinutes) * float64(time.Minute)))
	}
	for _, target := range entry.Get("used").Array() {
		r.citedTargets = append(r.citedTargets, target.String())
	}
	status := strings.TrimSpace(entry.Get("status").String())
	switch {
	case status == "" && message == "":
		return
	case slices.Contains(unknownStatuses, strings.ToLower(status)):
		r.isUnknown = true
		r.unknownReason = textutil.Truncate(message, maxSummaryLength)
	case isOKStatus(cmp.Or(status, message)):
		r.okMessages = append(r.okMessages, message)
		if subject != "" {
			r.clearedSubjects = append(r.clearedSubjects, subject)
		}
	default:
		urgency := parseUrgency(entry.Get("urgency").String())
		r.problems = append(r.problems, Problem{Subject: subject, Message: cmp.Or(message, subject), Urgency: urgency})
	}
	r.isAnswered = true
}

// isOKStatus reports whether status states that all is well and nothing else.
func isOKStatus(status string) bool {
	return containsAllClear(status) && ExtractAlertText(status) == ""
}

// limitRecheckInterval shortens r.recheckInterval to interval. An interval of 0 means no recheck.
func (r *itemResult) limitRecheckInterval(interval time.Duration) {
	if interval > 0 {
		r.recheckInterval = min(cmp.Or(r.recheckInterval, interval), interval)
	}
}

// parseUrgency infers the urgency from keywords if value is not a defined level.
func parseUrgency(value string) heartbeat.Urgency {
	value = strings.ToLower(value)
	if urgency := heartbeat.Urgency(value); urgency.GetRank() != 0 {
		return urgency
	}
	return inferUrgency(value)
}

// sanitizeText trims text, masks its secrets and truncates it to maxReplyLength.
func sanitizeText(text string) string {
	return textutil.Truncate(redact.MaskSecrets(strings.TrimSpace(text)), maxReplyLength)
}
