package timeexpr

// confidence classifies how certain it is that a token or phrase is a time expression.
type confidence int

const (
	confidenceCertain confidence = iota
	// confidenceWeak text counts only next to certain text: "PT", "一点".
	confidenceWeak
	// confidenceAmbiguous is like confidenceWeak, but a reminder may ignore the text only if other
	// text sets the same fields: "sat", "after lunch".
	confidenceAmbiguous
	// confidenceNumeral is a number that only the adjacent tokens can make a time or a day.
	confidenceNumeral
	// confidenceModifier text describes the task and joins no other token: "weekly" in "the weekly report".
	confidenceModifier
)

// boundMarker classifies a word that marks the start or the end of a recurrence.
type boundMarker int

const (
	markerNone        boundMarker = iota
	markerStartPrefix             // "from", "从"
	markerStartSuffix             // "onwards", "起"
	markerEndPrefix               // "until", "直到"
	markerEndSuffix               // "为止"
)

// token is the result of one grammar rule.
type token struct {
	textRange
	timeFields
	confidence confidence
	marker     boundMarker
	// isExclusion is true if weekdays lists the days that remain after an exclusion: "except Sunday".
	isExclusion bool
	// numeralValue is the number of a confidenceNumeral token.
	numeralValue int
}

// isStandalone reports whether the token must form a phrase of its own. For example, the vague
// "睡前" must not invalidate "每天10点" in "每天10点睡前".
func (t *token) isStandalone() bool {
	isOnlyError := t.confidence == confidenceAmbiguous && t.errorCause != "" && !t.hasAny(allFields)
	return isOnlyError || t.confidence == confidenceModifier || t.hasAny(durationField)
}
