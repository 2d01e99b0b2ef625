package checklistfile

// rule is one row of a decision table over the features F.
type rule[F, R any] struct {
	name    string
	result  R
	matches func(F) bool
}

// decision is the name and result of the rule that matched.
type decision[R any] struct {
	name   string
	result R
}

// applyRules returns the decision of the first rule that matches features, or the zero decision.
func applyRules[F, R any](rules []rule[F, R], features F) decision[R] {
	for _, candidate := range rules {
		if candidate.matches(features) {
			return decision[R]{candidate.name, candidate.result}
		}
	}
	return decision[R]{}
}
