package offer

import (
	"testing"
	"time"
)

func TestParseReminder_KeepsLeadingClauseOnlyIfRequired(t *testing.T) {
	sentAt := time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	for sentence, expected := range map[string]string{
		"that is done. remind me tomorrow at 9 to call Ann":   "call Ann",
		"Thanks, and remind me tomorrow at 9 to call Dr. Lin": "call Dr. Lin",
		"好的，明天上午9点提醒我交周报":                                     "交周报",
		"明天上午9点，提醒我交周报":                                       "交周报",
		"The rent is due, remind me tomorrow at 9":            "The rent is due",
		"The rent is due, remind me tomorrow at 9 to pay it":  "The rent is due to pay it",
	} {
		if actual, err := parseReminder(sentence, sentAt); err != nil || actual.Title != expected {
			t.Errorf("%s: actual %q, %v", sentence, actual.Title, err)
		}
	}
}
