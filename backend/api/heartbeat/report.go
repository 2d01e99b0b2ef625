package heartbeat

import "systole/backend/base/locale"

// CheckState is the status of a check or a checklist item.
type CheckState string

// Check states. CheckWaiting means not evaluated yet, and must not be treated as CheckOK.
const (
	CheckOK      CheckState = "ok"
	CheckProblem CheckState = "problem"
	CheckFailed  CheckState = "failed"
	CheckWaiting CheckState = "waiting"
	CheckOff     CheckState = "off"
)

// Check is the result of one check.
type Check struct {
	// In a beat: `checklist`, `model`, `tasks`, `checkins`, `gateway`, `quota` or `update`.
	Name string `json:"name"`
	// `problem` means that the check found a problem, `failed` that it could not run, `waiting` that it has not been
	// evaluated yet and `off` that it is not configured.
	State CheckState `json:"state"`
	// A localized description of what the check observed.
	Detail string `json:"detail"`
}

// Report is the output of one check to the beat.
type Report struct {
	Check
	Findings []Finding
	// Cleared lists the scopes that have no problem, and the keys of individual alerts that have ended.
	Cleared []string
	// Removed lists the cleared scopes that were deleted instead of fixed.
	Removed []string
	// HasReachedNetwork is true if a remote host responded, which shows that the machine is online.
	HasReachedNetwork bool
}

// Merge adds the findings, scopes and reachability of other to r.
func (r *Report) Merge(other Report) {
	r.Findings = append(r.Findings, other.Findings...)
	r.Cleared = append(r.Cleared, other.Cleared...)
	r.Removed = append(r.Removed, other.Removed...)
	r.HasReachedNetwork = r.HasReachedNetwork || other.HasReachedNetwork
}

// NewProblemReport returns a report of an ongoing problem. The user is notified once, and again when scope is
// cleared.
func NewProblemReport(state CheckState, source Source, scope string, urgency Urgency, title, detail string) Report {
	return Report{State: state, Detail: detail, Findings: []Finding{{
		Source: source, Subject: scope, Title: title, Content: detail, Urgency: urgency, Scope: []string{scope}, NotifiesRecovery: true,
	}}}
}

// NewOKReport returns a report without findings that clears clearedScopes.
func NewOKReport(detail string, clearedScopes ...string) Report {
	return Report{State: CheckOK, Detail: detail, Cleared: clearedScopes}
}

// NewNotConfiguredReport returns the report of a disabled check, which marks scopes as cleared and removed.
func NewNotConfiguredReport(lang locale.Language, scopes ...string) Report {
	return Report{State: CheckOff, Detail: lang.Sprintf("not configured", "未配置"), Cleared: scopes, Removed: scopes}
}

// RecordReachability returns report annotated with whether host responded. An empty host means the local machine,
// whose response does not indicate that the network is available.
func RecordReachability(report Report, host string, hasResponded bool) Report {
	report.HasReachedNetwork = hasResponded && host != ""
	for i := range report.Findings {
		if !hasResponded {
			report.Findings[i].UnreachableHost = host
		}
	}
	return report
}
