package model

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"systole/backend/integration/llm"
)

const (
	modelListTimeout = 10 * time.Second
	// maxProbeTimeout allows a local server to load its model.
	maxProbeTimeout = 2 * time.Minute
	// MaxVerificationDuration is the longest time that VerifyModels waits for the servers.
	MaxVerificationDuration = 2 * (modelListTimeout + maxProbeTimeout)
)

// VerifyModels updates the health of the primary model, and that of the fallback if it is needed.
// For a healthy model it requests only the model list, which uses no tokens. It sends a probe, which
// is a minimal completion, to confirm or end a failure. If allowsProbe is false, it sends one only
// to a server that has become reachable again.
func (c *BudgetedClient) VerifyModels(ctx context.Context, allowsProbe bool) error {
	if err := c.verifyModel(ctx, Primary, allowsProbe); err != nil {
		return err
	}
	health, err := c.GetHealth()
	if err != nil || health.Failure == nil {
		return err
	}
	if Fallback.selectConfig(c.Config).IsConfigured() {
		if err := c.verifyModel(ctx, Fallback, allowsProbe); err != nil {
			return err
		}
	}
	isConfirmed := slices.Contains(c.calledRoles, Primary) || health.isInRetryAfter(c.Now())
	if !isConfirmed || health.HasAlert {
		return nil
	}
	return c.updateHealth(c.Store, Primary, func(health *Health) { health.HasAlert = health.Failure != nil })
}

func (c *BudgetedClient) verifyModel(ctx context.Context, role Role, allowsProbe bool) error {
	health, err := c.getRoleHealth(role)
	if err != nil || slices.Contains(c.calledRoles, role) || health.isInRetryAfter(c.Now()) {
		return err
	}
	// A failure that has no alert yet is confirmed at once, so that no stale alert is sent.
	isAwaitingRetry := health.HasAlert && health.isInBackoff(c.Now()) && !c.Manual
	if isAwaitingRetry {
		return nil
	}
	isUnverifiedFallback := role == Fallback && !health.isVerified(role.selectConfig(c.Config))
	needsProbe := health.Failure != nil || health.HasAlert || isUnverifiedFallback
	if needsProbe && allowsProbe {
		return c.sendProbe(ctx, role)
	}
	return c.verifyByModelList(ctx, role, health, allowsProbe)
}

// verifyByModelList can show that a model is failing, but never that it works.
func (c *BudgetedClient) verifyByModelList(ctx context.Context, role Role, health Health, allowsProbe bool) error {
	listErr := c.requestModelList(ctx, role)
	if ctx.Err() != nil {
		return nil
	}
	if listErr != nil && isConclusiveListError(listErr) {
		c.calledRoles = appendRole(c.calledRoles, role)
		return c.updateHealth(c.Store, role, func(health *Health) { health.recordProbeFailure(listErr, c.Now()) })
	}
	if health.Failure != nil {
		if health.Failure.Kind == llm.Unreachable {
			return c.sendProbe(ctx, role)
		}
		return nil
	}
	listStatus := 0
	if listErr != nil {
		listStatus = max(listErr.Status, http.StatusOK)
	}
	if listStatus == health.ModelListErrorStatus {
		return nil
	}
	// Many working servers and keys reject the model list, so a probe decides, once for each status.
	if listErr != nil && !allowsProbe {
		return c.updateHealth(c.Store, role, func(health *Health) { health.RequestError = listErr })
	}
	if listErr != nil {
		if err := c.sendProbe(ctx, role); err != nil || !slices.Contains(c.succeededRoles, role) {
			return err
		}
	}
	return c.updateHealth(c.Store, role, func(health *Health) { health.ModelListErrorStatus = listStatus })
}

// isConclusiveListError reports whether a completion would fail for the same reason as the model list.
func isConclusiveListError(listErr *llm.Error) bool {
	return listErr.Kind == llm.Unreachable || listErr.Kind == llm.KeyUnavailable
}

func (c *BudgetedClient) requestModelList(ctx context.Context, role Role) *llm.Error {
	client, keyErr := c.NewAuthenticatedClient(role)
	if keyErr != nil {
		return keyErr
	}
	ctx, cancel := context.WithTimeout(ctx, modelListTimeout)
	defer cancel()
	_, err := client.ListModels(ctx)
	failure, _ := errors.AsType[*llm.Error](err)
	if failure != nil && failure.Kind == llm.TimedOut {
		return &llm.Error{Kind: llm.Unreachable, Proxy: failure.Proxy}
	}
	return failure
}

// sendProbe returns only a storage error. The probe's result is in the model's health.
func (c *BudgetedClient) sendProbe(ctx context.Context, role Role) error {
	probeCtx, cancel := context.WithTimeout(ctx, min(time.Duration(c.Config.Model.TimeoutSeconds)*time.Second, maxProbeTimeout))
	defer cancel()
	_, err := c.callModel(probeCtx, role, llm.NewRequest("This is a connection test.", "Reply with only: OK"), true)
	_, isModelError := errors.AsType[*llm.Error](err)
	if isModelError || errors.Is(err, ErrBudgetExhausted) || ctx.Err() != nil {
		return nil
	}
	return err
}
