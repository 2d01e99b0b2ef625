package model

import (
	"errors"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/store"
)

// GetCurrentDay returns today's date in the agent's time zone.
func (c *BudgetedClient) GetCurrentDay() string {
	return c.Now().In(c.Config.GetLocation()).Format(time.DateOnly)
}

// checkBudget returns ErrBudgetExhausted if a request of estimatedTokens would exceed today's budget.
func (c *BudgetedClient) checkBudget(estimatedTokens int, isProbe bool) error {
	if c.Interactive {
		return nil
	}
	health, err := c.GetHealth()
	if err != nil {
		return err
	}
	today, err := c.Store.GetDayUsage(c.AgentID, c.GetCurrentDay())
	if err != nil {
		return err
	}
	if health.Day == today.Day {
		estimatedTokens += health.OverheadTokens
	}
	if today.CountTokens()+estimatedTokens <= c.Config.DailyTokenBudget-c.ReservedTokens {
		return nil
	}
	isChecklistRequest := c.ReservedTokens == 0 && !isProbe
	if !isChecklistRequest || health.BudgetExhaustedDay == today.Day {
		return ErrBudgetExhausted
	}
	markExhausted := func(health *Health) { health.BudgetExhaustedDay = today.Day }
	return errors.Join(ErrBudgetExhausted, c.updateHealth(c.Store, Primary, markExhausted))
}

// chargeBudget adds usage to today's total. estimatedTokens is the estimated size of the request.
func (c *BudgetedClient) chargeBudget(tx *store.Store, usage heartbeat.Usage, estimatedTokens int) error {
	if c.Interactive {
		return nil
	}
	day, billedTokens := c.GetCurrentDay(), usage.CountTokens()
	if err := tx.AddUsage(c.AgentID, heartbeat.DayUsage{Day: day, Usage: usage}); err != nil || billedTokens == 0 {
		return err
	}
	return c.updateHealth(tx, Primary, func(health *Health) {
		health.Day = day
		health.LastCallTokens = billedTokens
		health.OverheadTokens = max(billedTokens-estimatedTokens, 0)
	})
}
