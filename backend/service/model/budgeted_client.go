// Package model manages an agent's primary and fallback models: their API keys, the daily token
// budget, the backoff after failures, their status, and usage.
package model

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/integration/llm"
	"systole/backend/store"
)

// Complete returns these errors without calling a model.
var (
	ErrNoModel         = errors.New("no model is set")
	ErrBudgetExhausted = errors.New("the day's token budget is spent")
	ErrBackoff         = errors.New("the model failed recently and is in backoff")
)

// capabilityRecords holds what each server and model is known to support.
const capabilityRecords store.RecordKind[llm.Capabilities] = "model-capabilities"

// BudgetedClient is an agent's model client for one unit of work. It is not safe for concurrent use.
type BudgetedClient struct {
	Store     *store.Store
	AgentID   string
	Config    heartbeat.Config
	Transport http.RoundTripper
	// LoadKey is called only before a request, because it may open the keyring. nil means no key.
	LoadKey func(Role) (string, error)
	Now     func() instant.Time
	// OnHealthChange, if set, is called after an interactive call that may have changed the status.
	OnHealthChange func()
	// Manual work ignores the backoff, except for a delay that the server requested.
	Manual bool
	// Interactive work has a user waiting for it. It ignores the budget, and the backoff unless the
	// other model is available.
	Interactive bool
	// ReservedTokens is the part of the budget that this work must leave for the checklist.
	ReservedTokens int
	// Usage is the total of the calls made so far.
	Usage heartbeat.Usage

	// calledRoles and succeededRoles are the models that this client has called, and that have answered it.
	calledRoles, succeededRoles []Role
	// lastRole is the model of the latest call.
	lastRole Role
}

// Complete calls the primary model, or the fallback if the primary model fails or is in backoff. It
// returns ErrNoModel, ErrBudgetExhausted or ErrBackoff without a call. A request-specific error or
// an empty reply starts no backoff and does not select the fallback. The caller sets the deadline.
func (c *BudgetedClient) Complete(ctx context.Context, request llm.Request) (llm.Reply, error) {
	roles, err := c.listAvailableRoles()
	if err != nil {
		return llm.Reply{}, err
	}
	if len(roles) == 1 {
		return c.callModel(ctx, roles[0], request, false)
	}
	return c.callWithFallback(ctx, request)
}

func (c *BudgetedClient) callWithFallback(ctx context.Context, request llm.Request) (llm.Reply, error) {
	primaryRequest, hasStreamedText := request, false
	if request.OnText != nil {
		primaryRequest.OnText = func(chunk string) {
			hasStreamedText = true
			request.OnText(chunk)
		}
	}
	primaryCtx, cancel := reserveFallbackTime(ctx)
	defer cancel()
	primaryReply, err := c.callModel(primaryCtx, Primary, primaryRequest, false)
	failure, isModelError := errors.AsType[*llm.Error](err)
	// The fallback's text would be appended to text that the user has already seen.
	canRepeat := ctx.Err() == nil && !hasStreamedText
	if !isModelError || failure.IsRequestSpecific() || !canRepeat {
		return primaryReply, err
	}
	reply, err := c.callModel(ctx, Fallback, request, false)
	reply.Usage = reply.Usage.Add(primaryReply.Usage)
	return reply, err
}

// reserveFallbackTime halves the time until the deadline of ctx, so that a primary model that does
// not respond leaves time for the fallback.
func reserveFallbackTime(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, hasDeadline := ctx.Deadline()
	if !hasDeadline {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, time.Until(deadline)/2)
}

// listAvailableRoles returns the models that a call may use, in order. It returns at least one, or an error.
func (c *BudgetedClient) listAvailableRoles() ([]Role, error) {
	if !c.Config.Model.IsConfigured() {
		return nil, ErrNoModel
	}
	var availableRoles, overriddenRoles []Role
	for _, role := range allRoles {
		if !role.selectConfig(c.Config).IsConfigured() {
			continue
		}
		health, err := c.getRoleHealth(role)
		if err != nil {
			return nil, err
		}
		// A model that has just failed this client is not tried again while the other one is available.
		hasJustFailed := health.Failure != nil && slices.Contains(c.calledRoles, role)
		isOverriddenByUser := c.Manual && !health.isInRetryAfter(c.Now())
		switch {
		case !health.isInBackoff(c.Now()), isOverriddenByUser && !hasJustFailed:
			availableRoles = append(availableRoles, role)
		case c.Interactive, isOverriddenByUser:
			overriddenRoles = append(overriddenRoles, role)
		}
	}
	if len(availableRoles) > 0 {
		return availableRoles, nil
	}
	if len(overriddenRoles) > 0 {
		return overriddenRoles, nil
	}
	return nil, ErrBackoff
}

// callModel sends request to the model of role, and records the usage and the result.
func (c *BudgetedClient) callModel(ctx context.Context, role Role, request llm.Request, isProbe bool) (llm.Reply, error) {
	estimatedTokens := request.EstimateTokens()
	if err := c.checkBudget(estimatedTokens, isProbe); err != nil {
		return llm.Reply{}, err
	}
	c.lastRole = role
	client, keyErr := c.NewAuthenticatedClient(role)
	if keyErr != nil {
		return llm.Reply{}, errors.Join(keyErr, c.recordResult(c.Store, role, llm.Reply{}, keyErr, isProbe))
	}
	reply, err := client.Complete(ctx, request)
	failure, _ := errors.AsType[*llm.Error](err)
	if failure != nil && reply.Usage.Requests == 0 && failure.IsBillable() {
		reply.Usage = heartbeat.Usage{InputTokens: estimatedTokens, Estimated: true}
	}
	reply.Usage.Requests = 1
	c.Usage = c.Usage.Add(reply.Usage)
	if errors.Is(ctx.Err(), context.Canceled) {
		// A cancelled call says nothing about the model's health.
		return reply, errors.Join(ctx.Err(), c.chargeBudget(c.Store, reply.Usage, estimatedTokens))
	}
	// Each call has its own transaction, so that a crash cannot undo its charge.
	storeErr := c.Store.RunInTransaction(func(tx *store.Store) error {
		return errors.Join(c.chargeBudget(tx, reply.Usage, estimatedTokens), c.recordResult(tx, role, reply, failure, isProbe))
	})
	if c.Interactive && c.OnHealthChange != nil {
		c.OnHealthChange()
	}
	return reply, errors.Join(err, storeErr)
}

func (c *BudgetedClient) recordResult(tx *store.Store, role Role, reply llm.Reply, failure *llm.Error, isProbe bool) error {
	c.calledRoles = appendRole(c.calledRoles, role)
	isRequestSpecific := failure == nil || failure.IsRequestSpecific()
	if failure == nil && reply.IsEmpty() {
		failure = &llm.Error{Kind: llm.InvalidReply}
	}
	return c.updateHealth(tx, role, func(health *Health) {
		health.Limits = reply.RateLimits
		health.CalledAt = c.Now()
		switch {
		case failure == nil && len(reply.ToolCalls) > 0:
			// A tool call does not end a failure, or a model that loops would recover on each round.
		case failure == nil:
			c.succeededRoles = appendRole(c.succeededRoles, role)
			health.recordSuccess(buildIdentity(role.selectConfig(c.Config)))
		case isProbe:
			// No request is simpler than a probe, so even a request-specific error is the model's.
			health.recordProbeFailure(failure, c.Now())
		case !isRequestSpecific:
			health.recordFailure(failure, c.Now())
		case !slices.Contains(c.succeededRoles, role):
			health.clearFailure()
			health.RequestError = failure
		}
	})
}

func appendRole(roles []Role, role Role) []Role {
	if slices.Contains(roles, role) {
		return roles
	}
	return append(roles, role)
}

// RecordFailure records and returns a failure of the latest call that only the caller can detect,
// such as ToolRoundLimit.
func (c *BudgetedClient) RecordFailure(failure *llm.Error) error {
	return errors.Join(failure, c.updateHealth(c.Store, c.lastRole, func(health *Health) { health.recordFailure(failure, c.Now()) }))
}

// GetHealth returns the health of the primary model.
func (c *BudgetedClient) GetHealth() (Health, error) { return c.getRoleHealth(Primary) }

func (c *BudgetedClient) getRoleHealth(role Role) (Health, error) {
	return healthRecords.Get(c.Store, c.AgentID, string(role))
}

func (c *BudgetedClient) updateHealth(tx *store.Store, role Role, change func(*Health)) error {
	return healthRecords.Update(tx, c.AgentID, string(role), change)
}

// findActiveRole returns the model that the next call would use first, or Primary if none is available.
func (c *BudgetedClient) findActiveRole() Role {
	if !Fallback.selectConfig(c.Config).IsConfigured() {
		return Primary
	}
	roles, err := c.listAvailableRoles()
	if err != nil {
		return Primary
	}
	return roles[0]
}

// DiscoverContextWindow asks the active model's server for its context size. Call it only before a
// model call, because it can load the model.
func (c *BudgetedClient) DiscoverContextWindow(ctx context.Context) llm.ContextWindow {
	roles, err := c.listAvailableRoles()
	if err != nil {
		return c.GetContextWindow()
	}
	client, keyErr := c.NewAuthenticatedClient(roles[0])
	if keyErr != nil {
		return client.GetContextWindow() // Complete reports keyErr.
	}
	return client.DiscoverContextWindow(ctx)
}

// GetContextWindow returns the active model's known context size. It sends no request and reads no key.
func (c *BudgetedClient) GetContextWindow() llm.ContextWindow {
	return c.newKeylessClient(c.findActiveRole()).GetContextWindow()
}

// GetCapabilities returns what the active model is known to support. It sends no request and reads no key.
func (c *BudgetedClient) GetCapabilities() llm.Capabilities {
	return c.newKeylessClient(c.findActiveRole()).GetCapabilities()
}

// NewAuthenticatedClient returns a client for the model of role that bypasses the budget and the backoff.
func (c *BudgetedClient) NewAuthenticatedClient(role Role) (llm.Client, *llm.Error) {
	client := c.newKeylessClient(role)
	if c.LoadKey == nil {
		return client, nil
	}
	key, err := c.LoadKey(role)
	if err != nil {
		return client, &llm.Error{Kind: llm.KeyUnavailable, Detail: apperror.From(err).Localize(c.Config.Language)}
	}
	client.Key = key
	return client, nil
}

// newKeylessClient returns a client that loads and stores the capabilities of the model of role.
func (c *BudgetedClient) newKeylessClient(role Role) llm.Client {
	client := llm.Client{Model: role.selectConfig(c.Config), Transport: c.Transport}
	recordName := client.BuildCapabilityKey()
	known, _ := capabilityRecords.Get(c.Store, c.AgentID, recordName) // An unreadable record is learned again.
	client.Capabilities = llm.NewCapabilityCache(known, func(learned llm.Capabilities) {
		if err := capabilityRecords.Put(c.Store, c.AgentID, recordName, learned); err != nil {
			slog.Error("cannot store the model's capabilities", "agent", c.AgentID, "error", err)
		}
	})
	return client
}
