// Package systemcheck implements the checks that need no model request. Each check reports the value that it observed.
package systemcheck

import (
	"cmp"
	"context"
	"net"
	"slices"
	"sync"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/locale"
)

// Check is a named system check.
type Check struct {
	Name string
	Run  func(ctx context.Context) (heartbeat.Report, error)
	// Timeout replaces checkTimeout, if it is not 0.
	Timeout time.Duration
}

const (
	// checkTimeout is the deadline of the context that a check receives.
	checkTimeout = 10 * time.Second
	// cancelGracePeriod is how long a check may take to return after that deadline.
	cancelGracePeriod = 5 * time.Second

	offlineScope = "offline"
)

// StartChecks runs checks concurrently and returns a function that waits for their reports. A check that returns
// an error, times out or panics yields a report with a finding about the failure.
func StartChecks(ctx context.Context, lang locale.Language, checks ...Check) func() []heartbeat.Report {
	reports := make([]heartbeat.Report, len(checks))
	var waitGroup sync.WaitGroup
	for i, check := range checks {
		waitGroup.Go(func() { reports[i] = check.runWithTimeout(ctx, lang) })
	}
	return func() []heartbeat.Report {
		waitGroup.Wait()
		return reports
	}
}

func (c Check) runWithTimeout(ctx context.Context, lang locale.Language) heartbeat.Report {
	timeout := cmp.Or(c.Timeout, checkTimeout)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	done := make(chan heartbeat.Report, 1)
	go func() { done <- c.RunWithoutTimeout(ctx, lang) }()
	select {
	case report := <-done:
		return report
	case <-time.After(timeout + cancelGracePeriod):
		return c.newFailureReport(apperror.CodeFailed.Errorf("it timed out", "未能按时完成"), lang)
	}
}

// RunWithoutTimeout runs a check that sets its own deadlines. An error or a panic becomes a failure report.
func (c Check) RunWithoutTimeout(ctx context.Context, lang locale.Language) heartbeat.Report {
	var report heartbeat.Report
	var err error
	if panicErr := apperror.RunWithRecover(func() { report, err = c.Run(ctx) }); panicErr != nil {
		err = panicErr
	}
	if err != nil {
		return c.newFailureReport(err, lang)
	}
	report.Name = c.Name
	report.Cleared = append(report.Cleared, c.getFailureScope())
	return report
}

// getFailureScope returns the scope of the alert that reports a failure of the check itself.
func (c Check) getFailureScope() string { return "check:" + c.Name }

func (c Check) newFailureReport(err error, lang locale.Language) heartbeat.Report {
	report := heartbeat.NewProblemReport(heartbeat.CheckFailed, heartbeat.SourceSystem, c.getFailureScope(), heartbeat.UrgencyMedium,
		lang.Sprintf("The %s check failed", "%s 检查失败", c.Name), apperror.From(err).Localize(lang))
	report.Name = c.Name
	return report
}

// CollapseNetworkFailures replaces the unreachable-host findings of report with a single finding if this machine
// is offline. Otherwise it clears the scope of that finding.
func CollapseNetworkFailures(report heartbeat.Report, lang locale.Language) heartbeat.Report {
	var unreachableHosts []string
	for _, finding := range report.Findings {
		if isNetworkFailure(finding) && !slices.Contains(unreachableHosts, finding.UnreachableHost) {
			unreachableHosts = append(unreachableHosts, finding.UnreachableHost)
		}
	}
	if report.HasReachedNetwork || !isOffline(len(unreachableHosts)) {
		report.Cleared = append(report.Cleared, offlineScope)
		return report
	}
	offlineReport := heartbeat.NewProblemReport(heartbeat.CheckProblem, heartbeat.SourceSystem, offlineScope, heartbeat.UrgencyMedium,
		lang.Sprintf("This machine is offline", "本机已离线"),
		lang.Sprintf("No remote host answers: %v", "所有远程主机均无响应：%v", unreachableHosts))
	report.Findings = append(slices.DeleteFunc(report.Findings, isNetworkFailure), offlineReport.Findings...)
	return report
}

func isNetworkFailure(finding heartbeat.Finding) bool { return finding.UnreachableHost != "" }

// isOffline decides whether the network is down, given that no remote host responded. A single unreachable host
// may itself be down, so the local interfaces decide that case.
func isOffline(unreachableHostCount int) bool {
	if unreachableHostCount == 1 {
		return !hasRoutableAddress()
	}
	return unreachableHostCount > 1
}

// hasRoutableAddress reports whether an interface has a global unicast address. It assumes so if the interfaces
// cannot be listed.
func hasRoutableAddress() bool {
	addresses, err := net.InterfaceAddrs()
	if err != nil {
		return true
	}
	return slices.ContainsFunc(addresses, func(address net.Addr) bool {
		network, ok := address.(*net.IPNet)
		return ok && network.IP.IsGlobalUnicast()
	})
}
