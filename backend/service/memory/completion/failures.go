package completion

import (
	"time"

	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/service/memory/notes"
	"systole/backend/store"
)

// After backoffThreshold consecutive failures, automatic runs attempt a job once per backoffDuration.
const (
	backoffThreshold = 3
	backoffDuration  = 24 * time.Hour
)

// Failure counts the consecutive runs in which one job ended with a request-specific error.
type Failure struct {
	RunCount int          `json:"runs"`
	FailedAt instant.Time `json:"at"`
	// Message and MessageZh describe the last error.
	Message   string `json:"why,omitempty"`
	MessageZh string `json:"why_zh,omitempty"`
}

// FailureRecords is keyed by job name.
const FailureRecords store.RecordKind[Failure] = "memory-failure"

// GetError returns the last error of the job.
func (f Failure) GetError() error {
	return &apperror.Error{Code: apperror.CodeFailed, Message: f.Message, MessageZh: f.MessageZh}
}

// IsInBackoff reports whether an automatic run must skip the job at now, so that a job that keeps
// failing does not cost tokens on every beat.
func (f Failure) IsInBackoff(now instant.Time) bool {
	return f.RunCount >= backoffThreshold && now.Sub(f.FailedAt).Abs() < backoffDuration
}

// RecordOutcome increments previous if jobErr is request-specific, and deletes it if jobErr is nil.
func RecordOutcome(files *notes.Files, jobName string, previous Failure, jobErr error) error {
	switch {
	case IsRequestSpecificError(jobErr):
		description := DescribeError(jobErr)
		failure := Failure{RunCount: previous.RunCount + 1, FailedAt: files.Now(), Message: description.Message, MessageZh: description.MessageZh}
		return FailureRecords.Put(files.Store, files.GetOwnerKey(), jobName, failure)
	case jobErr == nil && previous.RunCount > 0:
		return FailureRecords.Delete(files.Store, files.GetOwnerKey(), jobName)
	}
	return nil
}
