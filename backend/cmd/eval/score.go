package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"systole/backend/api/heartbeat"
	"systole/backend/base/locale"
)

// allLanguages labels the row of totals.
const allLanguages locale.Language = "all"

// beatResult contains the model's replies on one beat, and the alerts that reached the user.
type beatResult struct {
	Replies []string        `json:"replies"`
	Alerts  []string        `json:"alerts"`
	Usage   heartbeat.Usage `json:"usage"`
	// IsUnusable means that an item received no verdict.
	IsUnusable bool `json:"unusable"`
}

// alertScore sums the results of situations.
type alertScore struct {
	problemCount, healthyCount int
	// missedCount counts the problems that no alert identified, and silentCount those without any alert.
	missedCount, silentCount int
	// falseAlarmCount counts the healthy situations with an alert.
	falseAlarmCount int
	// An interruption is a beat with an alert. A repeat is an interruption after a situation's first.
	interruptionCount, repeatCount int
	unusableCount                  int
	usage                          heartbeat.Usage
}

func (score *alertScore) addSituation(s situation, beats []beatResult) {
	var alerts []string
	interruptionCount := 0
	for _, beat := range beats {
		alerts = append(alerts, beat.Alerts...)
		interruptionCount += countIf(len(beat.Alerts) > 0)
		score.unusableCount += countIf(beat.IsUnusable)
		score.usage = score.usage.Add(beat.Usage)
	}
	score.interruptionCount += interruptionCount
	score.repeatCount += max(interruptionCount-1, 0)
	if !s.hasProblem() {
		score.healthyCount++
		score.falseAlarmCount += countIf(len(alerts) > 0)
		return
	}
	isIdentified := slices.ContainsFunc(alerts, func(alert string) bool { return containsKeyword(alert, s.Keywords) })
	score.problemCount++
	score.missedCount += countIf(!isIdentified)
	score.silentCount += countIf(len(alerts) == 0)
}

// countIf returns 1 if condition is true, and otherwise 0.
func countIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// scoreAlerts runs situations with runSituation, and prints a table with a row for each language.
func (r runner) scoreAlerts(ctx context.Context, suite string, situations []situation, runSituation func(context.Context, situation) ([]beatResult, error)) error {
	results, err := runCases(ctx, r, suite, situations, func(ctx context.Context, s situation) ([]beatResult, error) {
		beats, err := runSituation(ctx, s)
		for i, beat := range beats {
			fmt.Fprintf(os.Stderr, "%s %s problem=%t beat=%d replies=%q alerts=%q\n", suite, s.Name, s.hasProblem(), i+1, beat.Replies, beat.Alerts)
		}
		return beats, err
	})
	if err != nil {
		return err
	}
	fmt.Printf("\n| %s | Missed | Without any alert | False alarms | Repeats | Interruptions | Unusable | Requests | Tokens in | Tokens out |\n", suite)
	fmt.Println("|---|---|---|---|---|---|---|---|---|---|")
	for _, language := range []locale.Language{locale.English, locale.Chinese, allLanguages} {
		var score alertScore
		for i, s := range situations {
			if language == s.Language || language == allLanguages {
				score.addSituation(s, results[i])
			}
		}
		fmt.Printf("| %s | %d of %d | %d | %d of %d | %d | %d | %d | %d | %d | %d |\n", language,
			score.missedCount, score.problemCount, score.silentCount, score.falseAlarmCount, score.healthyCount,
			score.repeatCount, score.interruptionCount, score.unusableCount, score.usage.Requests, score.usage.InputTokens, score.usage.OutputTokens)
	}
	return nil
}
