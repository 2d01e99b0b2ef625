package model

import (
	"errors"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/backoff"
	"systole/backend/base/instant"
	"systole/backend/integration/llm"
	"systole/backend/store"
)

// retryTolerance lets a beat that starts just before the retry time call the model, instead of
// waiting for a whole interval.
const retryTolerance = 5 * time.Second

var failureBackoff = backoff.Exponential{Initial: time.Minute, Max: time.Hour}

// Health is the result of the latest calls to one model.
type Health struct {
	// Failure is set from a failed call until the server processes a request again.
	Failure      *llm.Error   `json:"failure,omitempty"`
	FailureCount int          `json:"failures,omitempty"`
	FailedAt     instant.Time `json:"failed_at"`
	// HasAlert is set from when the model check confirms a Failure until a completion succeeds.
	HasAlert bool `json:"has_alert,omitempty"`
	// RequestError is the latest request-specific error, if no completion has succeeded since. It
	// shows neither that the model works nor that it is failing.
	RequestError *llm.Error `json:"request_error,omitempty"`
	// VerifiedIdentity identifies the settings with which the latest completion succeeded. A failure clears it.
	VerifiedIdentity string `json:"verified_identity,omitempty"`
	// ModelListErrorStatus is the HTTP status with which a working server rejects the model list, or 0.
	ModelListErrorStatus int `json:"model_list_error_status,omitempty"`
	// Limits are from the headers of the last reply, which arrived at CalledAt.
	Limits   []llm.RateLimit `json:"limits,omitempty"`
	CalledAt instant.Time    `json:"called_at"`

	// The remaining fields concern the budget. They are stored with the primary model only.

	// Day is the date on which LastCallTokens and OverheadTokens were measured. They apply only on
	// that day, so that one very large bill cannot block the model permanently.
	Day            string `json:"day"`
	LastCallTokens int    `json:"last_call"`
	// OverheadTokens is the billed size of the last call minus the estimated size of its request.
	OverheadTokens int `json:"overhead"`
	// BudgetExhaustedDay is the last date on which the budget rejected a checklist request.
	BudgetExhaustedDay string `json:"spent_on"`
}

// healthRecords are named by Role.
const healthRecords store.RecordKind[Health] = "model"

// ComputeRetryTime returns the end of the backoff, or 0 if there is no Failure.
func (h Health) ComputeRetryTime() instant.Time {
	if h.Failure == nil {
		return 0
	}
	return h.FailedAt.Add(max(h.Failure.RetryAfter, failureBackoff.ComputeDelay(h.FailureCount-1)))
}

// isInBackoff is false if FailedAt is in the future, which means that the clock was set back.
func (h Health) isInBackoff(now instant.Time) bool {
	if h.Failure == nil || h.FailedAt > now {
		return false
	}
	return h.isInRetryAfter(now) || now.Add(retryTolerance) < h.ComputeRetryTime()
}

// isInRetryAfter reports whether the delay that the server requested is still running.
func (h Health) isInRetryAfter(now instant.Time) bool {
	if h.Failure == nil || h.FailedAt > now {
		return false
	}
	return now.Sub(h.FailedAt) < h.Failure.RetryAfter
}

func (h *Health) recordFailure(failure *llm.Error, now instant.Time) {
	h.Failure = failure
	h.FailedAt = now
	h.FailureCount++
	h.VerifiedIdentity = ""
}

// recordProbeFailure does not lengthen the backoff, so that the failed checks of an idle agent do
// not delay its next real request.
func (h *Health) recordProbeFailure(failure *llm.Error, now instant.Time) {
	if h.Failure == nil || failure.RetryAfter > 0 {
		h.FailedAt = now
	}
	h.Failure = failure
	h.FailureCount = max(h.FailureCount, 1)
	h.VerifiedIdentity = ""
}

func (h *Health) recordSuccess(identity string) {
	h.clearFailure()
	h.HasAlert = false
	h.RequestError = nil
	h.VerifiedIdentity = identity
}

// isVerified reports whether a completion has succeeded with config, and no call has failed since.
func (h Health) isVerified(config heartbeat.ModelConfig) bool {
	return h.VerifiedIdentity == buildIdentity(config)
}

func (h *Health) clearFailure() {
	h.Failure = nil
	h.FailedAt = 0
	h.FailureCount = 0
}

// ResetHealth ends the backoff and the budget stop, after the user has changed their possible cause.
// An open alert stays open until a completion succeeds.
func ResetHealth(db *store.Store, agentID string) error {
	reset := func(health *Health) {
		*health = Health{HasAlert: health.HasAlert, VerifiedIdentity: health.VerifiedIdentity}
	}
	return errors.Join(
		healthRecords.Update(db, agentID, string(Primary), reset),
		healthRecords.Update(db, agentID, string(Fallback), reset),
	)
}
