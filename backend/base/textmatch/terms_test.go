package textmatch

import (
	"strings"
	"testing"
)

func TestExtractTerms_AppliesOptions(t *testing.T) {
	const text = "The 2 Backups of v2 failed: 备份的API 错"
	testCases := []struct {
		extractor TermExtractor
		expected  string
	}{
		{TermExtractor{}, "the 2 backups of v2 failed 备份 份的 api 错"},
		{TermExtractor{StopWords: []string{"the"}, StopCharacters: "的", MinWordLength: 3}, "backups failed 备份 api"},
		{TermExtractor{MinWordLength: 4, KeepShortNumbers: true, SplitHanCharacters: true, StripSuffixes: true}, "2 backup fail 备 份 的 错"},
	}
	for _, testCase := range testCases {
		if actual := strings.Join(testCase.extractor.ExtractTerms(text), " "); actual != testCase.expected {
			t.Errorf("%+v extracted %q, expected %q", testCase.extractor, actual, testCase.expected)
		}
	}
}
