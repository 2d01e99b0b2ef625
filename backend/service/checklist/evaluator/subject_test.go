package evaluator

import (
	"maps"
	"slices"
	"testing"

	"systole/backend/evidence"
)

func TestExtractCitationTerms_KeepsNumbersLongLatinWordsAndHanCharacters(t *testing.T) {
	actual := slices.Sorted(maps.Keys(extractCitationTerms("The Disk2 has 95GB, café ошибка 磁盘")))
	expected := []string{"2", "95", "café", "disk", "盘", "磁"}
	if !slices.Equal(actual, expected) {
		t.Errorf("terms are %q, expected %q", actual, expected)
	}
}

func TestFindCitedLineDigest_IgnoresTermsOfItem(t *testing.T) {
	snapshots := []evidence.Snapshot{{Text: "backup 17 failed\nbackup 18 finished\n"}}
	for message, expected := range map[string]string{
		"Backup 17 did not finish": evidence.ComputeDigest("backup17failed"),
		"The backup has a problem": "",
	} {
		if actual := findCitedLineDigest(message, "Check the backup", snapshots); actual != expected {
			t.Errorf("%q: digest is %q, expected %q", message, actual, expected)
		}
	}
}
