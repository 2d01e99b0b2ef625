package engine

import "systole/backend/service/systemcheck"

// SetExtraChecks makes each full beat run checks beside the built-in ones.
func (e *Engine) SetExtraChecks(checks []systemcheck.Check) { e.extraChecks = checks }

const EventMergeWindow = eventMergeWindow
