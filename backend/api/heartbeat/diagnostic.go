package heartbeat

// Diagnostic is one result of `systole doctor`.
type Diagnostic struct {
	Check
	// How to fix the problem.
	Fix string `json:"fix,omitempty"`
}

// TestResult is the outcome of a connection or notification test.
type TestResult struct {
	OK bool `json:"ok"`
	// A localized description of the outcome.
	Detail string `json:"detail"`
	// For a model test: the models that the server offers.
	Models []string `json:"models"`
}
