// Package probe evaluates the checklist items that need no model: URL, command, file age and disk space probes.
package probe

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/redact"
	"systole/backend/evidence"
	"systole/backend/parser/checklistfile"
	"systole/backend/service/checklist/schedule"
	"systole/backend/service/grant"
	"systole/backend/service/systemcheck"
)

// probeResult is the outcome of one probe. If err is set, the probe has failed regardless of hasPassed.
type probeResult struct {
	hasPassed bool
	// detail describes the observed value.
	detail string
	err    error
}

// EvaluateItem runs the probe of item. A probe that lacks a grant is reported as waiting, not as OK.
func EvaluateItem(ctx context.Context, item schedule.Item, isDue bool, reader *evidence.Reader, now instant.Time) heartbeat.Report {
	lang := reader.Config.Language
	result := runProbe(ctx, item, isDue, reader, now)
	if grant.IsDenied(result.err) {
		return heartbeat.Report{State: heartbeat.CheckWaiting, Detail: grant.DescribeDenial(result.err, lang)}
	}

	var report heartbeat.Report
	switch {
	case result.err != nil:
		report = newFailureReport(item, strings.TrimSpace(lang.FormatError(result.err)+"\n"+result.detail))
	case !result.hasPassed:
		report = newFailureReport(item, result.detail)
	default:
		report = heartbeat.NewOKReport(result.detail, item.ID)
	}
	if item.Probe.Kind == checklistfile.ProbeURL && item.Probe.ParseError == "" {
		hasResponded := systemcheck.HasServerResponded(evidence.Snapshot{Err: result.err})
		return heartbeat.RecordReachability(report, heartbeat.GetRemoteHost(item.Probe.Target), hasResponded)
	}
	return report
}

func newFailureReport(item schedule.Item, detail string) heartbeat.Report {
	urgency, _ := heartbeat.Urgency(item.Urgency).ValidateOrDefault()
	return heartbeat.NewProblemReport(heartbeat.CheckProblem, heartbeat.SourceChecklist, item.ID, urgency,
		redact.MaskSecrets(item.Title), redact.MaskSecrets(detail))
}

func runProbe(ctx context.Context, item schedule.Item, isDue bool, reader *evidence.Reader, now instant.Time) probeResult {
	if item.Probe.ParseError != "" {
		err := apperror.CodeInvalid.Errorf("The probe on line %d cannot be parsed: %s", "无法解析第 %d 行的探测：%s", item.Line, item.Probe.ParseError)
		return probeResult{err: err}
	}
	// An action grant applies only to a scheduled occurrence. On every beat it would be polling, which needs a check grant.
	readEvidence := reader.Read
	if isDue && !item.RunsEveryBeat() {
		readEvidence = reader.ReadOrRunAction
	}
	switch item.Probe.Kind {
	case checklistfile.ProbeURL:
		response := readEvidence(ctx, heartbeat.Ref{Kind: heartbeat.RefURL, Target: item.Probe.Target}, item.Title)
		return evaluateResponse(response, item.Probe.ExpectedStatus)
	case checklistfile.ProbeCommand:
		return evaluateCommandOutput(readEvidence(ctx, heartbeat.Ref{Kind: heartbeat.RefCommand, Target: item.Probe.Target}, item.Title))
	case checklistfile.ProbeAge:
		return probeFileAge(item, reader, now)
	default:
		return probeDiskSpace(item, reader)
	}
}

// evaluateResponse compares the HTTP status with expectedStatus. If that is 0, any 2xx status passes.
func evaluateResponse(response evidence.Snapshot, expectedStatus int) probeResult {
	if errors.Is(response.Err, evidence.ErrTooLarge) {
		response.Err = nil // The probe ignores the body.
	}
	isDefaultSuccess := expectedStatus == 0 && response.Code/100 == 2
	return probeResult{hasPassed: isDefaultSuccess || response.Code == expectedStatus, detail: response.Status, err: response.Err}
}

func evaluateCommandOutput(output evidence.Snapshot) probeResult {
	if output.Err == nil && output.Code == 0 {
		return probeResult{hasPassed: true, detail: output.Status}
	}
	return probeResult{detail: strings.TrimSpace(output.Status + "\n" + evidence.ExtractOutputTail(output.Text)), err: output.Err}
}

func probeFileAge(item schedule.Item, reader *evidence.Reader, now instant.Time) probeResult {
	probe, lang := item.Probe, reader.Config.Language
	info, err := reader.Stat(probe.Target, item.Title)
	if err != nil {
		return probeResult{err: fmt.Errorf("%s: %w", probe.Target, err)}
	}
	age := max(now.Sub(instant.FromTime(info.ModTime())), 0)
	return probeResult{
		hasPassed: age <= probe.MaxAge,
		detail: lang.Sprintf("%s was changed %s ago (limit %s)", "%s 最后修改于 %s前（上限 %s）",
			probe.Target, lang.FormatDuration(age), lang.FormatDuration(probe.MaxAge)),
	}
}

func probeDiskSpace(item schedule.Item, reader *evidence.Reader) probeResult {
	const bytesPerGigabyte = 1e9
	probe, lang := item.Probe, reader.Config.Language
	freeBytes, totalBytes, err := readDiskSpace(reader.Workspace.ResolvePath(probe.Target))
	if err != nil {
		return probeResult{err: fmt.Errorf("%s: %w", probe.Target, err)}
	}
	freePercent := 100 * float64(freeBytes) / float64(max(totalBytes, 1))
	return probeResult{
		hasPassed: freePercent >= probe.MinFreePercent && freeBytes >= probe.MinFreeBytes,
		detail:    lang.Sprintf("%.1f GB free (%.1f%%)", "剩余 %.1f GB（%.1f%%）", float64(freeBytes)/bytesPerGigabyte, freePercent),
	}
}
