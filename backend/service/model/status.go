package model

import (
	"errors"
	"strings"

	"systole/backend/api/heartbeat"
	"systole/backend/integration/llm"
)

// The scopes of the model's alerts.
const (
	// FailureScope is an alert that no model works.
	FailureScope = "model"
	// FallbackScope is an alert that the fallback replaces the primary model.
	FallbackScope = "model-fallback"
)

// Status is what the stored results show about an agent's models.
type Status struct {
	// State is CheckOK only if a completion has succeeded with the current settings and key, no call
	// has failed since, and the model lacks nothing that a beat needs.
	heartbeat.Check
	// Failure is that of the primary model, or nil.
	Failure *llm.Error
	// IsFailureConfirmed is false for a Failure of earlier work that may have ended since.
	IsFailureConfirmed bool
	UsesFallback       bool
	// ClearedScopes are the scopes of the alerts that no longer apply.
	ClearedScopes []string
}

// GetStatus returns the status of the agent's models. It sends no request and reads no key.
func (c *BudgetedClient) GetStatus() (Status, error) {
	lang := c.Config.Language
	if !c.Config.Model.IsConfigured() {
		check := heartbeat.NewNotConfiguredReport(lang).Check
		check.Name = "model"
		return Status{Check: check}, nil
	}
	primary, primaryErr := c.GetHealth()
	fallback, fallbackErr := c.getRoleHealth(Fallback)
	status := Status{Check: c.describeHealth(Primary, primary), Failure: primary.Failure, IsFailureConfirmed: primary.HasAlert}
	fallbackConfig := Fallback.selectConfig(c.Config)
	switch {
	case primary.Failure == nil && !primary.HasAlert:
		status.ClearedScopes = []string{FailureScope, FallbackScope}
	case primary.Failure == nil || !fallbackConfig.IsConfigured():
	case fallback.isVerified(fallbackConfig):
		status.State, status.UsesFallback = heartbeat.CheckProblem, true
		status.ClearedScopes = []string{FailureScope}
		status.Detail = lang.Sprintf("the fallback model is in use (%s); %s fails: %s", "正在使用备用模型（%s）；%s 出错：%s",
			c.describeHealth(Fallback, fallback).Detail, c.Config.Model.Name, status.Detail)
	default:
		status.Detail += lang.Sprintf("; fallback model: %s", "；备用模型：%s", c.describeHealth(Fallback, fallback).Detail)
	}
	return status, errors.Join(primaryErr, fallbackErr)
}

// GetFallbackCheck returns the status of the fallback model alone.
func (c *BudgetedClient) GetFallbackCheck() (heartbeat.Check, error) {
	health, err := c.getRoleHealth(Fallback)
	return c.describeHealth(Fallback, health), err
}

func (c *BudgetedClient) describeHealth(role Role, health Health) heartbeat.Check {
	lang, config := c.Config.Language, role.selectConfig(c.Config)
	check := heartbeat.Check{Name: "model", State: heartbeat.CheckWaiting}
	switch {
	case health.Failure != nil:
		check.State, check.Detail = heartbeat.CheckFailed, health.Failure.Localize(lang)
		return check
	case health.RequestError != nil:
		check.Detail = lang.Sprintf("the last request to %s failed: %s", "上一次对 %s 的请求失败：%s", config.Name, health.RequestError.Localize(lang))
	case health.isVerified(config):
		check.State, check.Detail = heartbeat.CheckOK, lang.Sprintf("%s answers", "%s 回答正常", config.Name)
	default:
		check.Detail = lang.Sprintf("%s has not answered a request yet", "%s 尚未回答过请求", config.Name)
	}
	details := []string{check.Detail}
	for _, limitation := range c.newKeylessClient(role).ListLimitations() {
		details = append(details, limitation.Localize(lang))
		check.State = heartbeat.CheckProblem
	}
	check.Detail = strings.Join(details, lang.Sprintf(". ", "。"))
	return check
}
