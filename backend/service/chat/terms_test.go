package chat

import (
	"slices"
	"testing"
)

func TestExtractKeywords_ReturnsDistinctTermsLongestFirst(t *testing.T) {
	actual := extractKeywords("What did the dentist say at 5pm about invoice 101st? Dentist 我的报告")
	expected := []string{"dentist", "invoice", "报告", "say", "101"}
	if !slices.Equal(actual, expected) {
		t.Errorf("keywords are %q, expected %q", actual, expected)
	}
}
