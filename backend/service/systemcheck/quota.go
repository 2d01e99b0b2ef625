package systemcheck

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/base/textutil"
	"systole/backend/integration/llm"
	"systole/backend/service/model"
)

const (
	budgetScope    = "budget"
	rateLimitScope = "rate-limit"
	balanceScope   = "balance"

	// maxRateLimitAge is the longest window of a rate limit, after which its headers are stale.
	maxRateLimitAge = 24 * time.Hour
	// A balance below lowBalance, or below lowBalanceCNY in yuan, is low.
	lowBalance        = 1
	lowBalanceCNY     = 5
	maxCurrencyLength = 8
)

// NewQuotaCheck reports on the day's budget, the server's rate limits and the account's balance.
func NewQuotaCheck(client *model.BudgetedClient) Check {
	return Check{Name: "quota", Run: func(ctx context.Context) (heartbeat.Report, error) {
		lang := client.Config.Language
		if !client.Config.Model.IsConfigured() {
			return heartbeat.NewNotConfiguredReport(lang, rateLimitScope, balanceScope), nil
		}
		health, err := client.GetHealth()
		if err != nil {
			return heartbeat.Report{}, err
		}
		today, err := client.Store.GetDayUsage(client.AgentID, client.GetCurrentDay())
		report := checkBudget(today, health, client.Config)
		for _, part := range []heartbeat.Report{checkRateLimits(health, client.Now(), lang), checkBalance(ctx, client)} {
			report.Merge(part)
			if part.Detail != "" {
				report.Detail += lang.Sprintf("; ", "；") + part.Detail
			}
			if part.State == heartbeat.CheckProblem {
				report.State = part.State
			}
		}
		return report, err
	}}
}

// checkBudget reports at most one warning and one exhaustion for each day. Both end with the day.
func checkBudget(today heartbeat.DayUsage, health model.Health, config heartbeat.Config) heartbeat.Report {
	lang, usedTokens, budget := config.Language, today.CountTokens(), config.DailyTokenBudget
	detail := lang.Sprintf("%d of %d tokens used today", "今日已用 %d / %d token", usedTokens, budget)
	isNearLimit := usedTokens > 0 && usedTokens >= budget-budget/5
	wouldNextCallExceed := health.Day == today.Day && usedTokens+health.LastCallTokens > budget
	finding := heartbeat.Finding{Subject: today.Day, Content: detail, Scope: []string{budgetScope}}
	switch {
	case health.BudgetExhaustedDay == today.Day, isNearLimit && wouldNextCallExceed:
		finding.Source, finding.Urgency = heartbeat.SourceBudget, heartbeat.UrgencyMedium
		finding.Title = lang.Sprintf("Today's token budget is spent", "今天的 token 预算已用完")
		finding.Content += lang.Sprintf(". Items that need the model wait until tomorrow, or until daily_token_budget is raised.",
			"。需要模型的事项将等到明天，或等你调高 daily_token_budget。")
	case isNearLimit:
		finding.Source, finding.Urgency = heartbeat.SourceQuota, heartbeat.UrgencyLow
		finding.Title = lang.Sprintf("%d%% of today's token budget is used", "今天的 token 预算已用 %d%%", usedTokens*100/max(budget, 1))
	default:
		return heartbeat.NewOKReport(detail, budgetScope)
	}
	return heartbeat.Report{State: heartbeat.CheckProblem, Detail: detail, Findings: []heartbeat.Finding{finding}, Cleared: []string{budgetScope}}
}

func checkRateLimits(health model.Health, now instant.Time, lang locale.Language) heartbeat.Report {
	if failure := health.Failure; failure != nil && (failure.Kind == llm.QuotaExhausted || failure.Kind == llm.RateLimited) {
		return heartbeat.Report{State: heartbeat.CheckProblem, Detail: failure.Localize(lang)} // The model check raises the alert.
	}
	if now.Sub(health.CalledAt) >= maxRateLimitAge {
		return heartbeat.NewOKReport("", rateLimitScope)
	}
	var descriptions []string
	isLow := false
	for _, limit := range health.Limits {
		descriptions = append(descriptions, lang.Sprintf("%d of %d %s left", "%[3]s 剩余 %[1]d / %[2]d", limit.Remaining, limit.Total, limit.Resource))
		isLow = isLow || limit.Remaining <= limit.Total/10
	}
	detail := strings.Join(descriptions, ", ")
	if isLow {
		title := lang.Sprintf("The model's rate limit is nearly reached", "模型的速率配额即将用尽")
		return heartbeat.NewProblemReport(heartbeat.CheckProblem, heartbeat.SourceQuota, rateLimitScope, heartbeat.UrgencyLow, title, detail)
	}
	return heartbeat.NewOKReport(detail, rateLimitScope)
}

// checkBalance queries the primary model's provider, if the provider table has its balance endpoint.
func checkBalance(ctx context.Context, client *model.BudgetedClient) heartbeat.Report {
	lang := client.Config.Language
	path := llm.FindProvider(client.Config.Model.BaseURL).BalancePath
	if path == "" {
		return heartbeat.Report{Cleared: []string{balanceScope}, Removed: []string{balanceScope}}
	}
	unknownReport := heartbeat.NewOKReport(lang.Sprintf("balance unknown", "余额未知"))
	serverClient, keyErr := client.NewAuthenticatedClient(model.Primary)
	if keyErr != nil {
		return unknownReport
	}
	document, err := serverClient.GetJSON(ctx, path)
	if err != nil {
		return unknownReport
	}
	amounts, isLow := parseBalance(document)
	if amounts == nil {
		return heartbeat.NewOKReport("", balanceScope) // The key has no limit of its own.
	}
	detail := lang.Sprintf("balance %s", "余额 %s", strings.Join(amounts, ", "))
	if isLow {
		title := lang.Sprintf("The model account's balance is low", "模型账户余额不足")
		return heartbeat.NewProblemReport(heartbeat.CheckProblem, heartbeat.SourceQuota, balanceScope, heartbeat.UrgencyMedium, title, detail)
	}
	return heartbeat.NewOKReport(detail, balanceScope)
}

// parseBalance reads a key's spending limit, or an account's balance in each currency.
func parseBalance(document gjson.Result) (amounts []string, isLow bool) {
	if remaining := document.Get("data.limit_remaining"); remaining.Value() != nil {
		return []string{fmt.Sprintf("%.2f USD", remaining.Float())}, remaining.Float() <= document.Get("data.limit").Float()/10
	}
	isLow = true
	for _, balance := range document.Get("balance_infos").Array() {
		amount, currency := balance.Get("total_balance").Float(), textutil.Truncate(balance.Get("currency").String(), maxCurrencyLength)
		amounts = append(amounts, fmt.Sprintf("%.2f %s", amount, currency))
		threshold := float64(lowBalance)
		if currency == "CNY" {
			threshold = lowBalanceCNY
		}
		isLow = isLow && amount < threshold
	}
	return amounts, isLow || document.Get("is_available").Value() == false
}
