package checklistfile

import (
	"reflect"
	"strings"
	"testing"
)

// A phrase that normalizeText would change can never match a key.
func TestLexicon_PhrasesAreNormalized(t *testing.T) {
	for field, value := range reflect.ValueOf(*terms).Fields() {
		for phrase := range strings.SplitSeq(value.String(), "|") {
			if phrase == "" || phrase != normalizeText(phrase) {
				t.Errorf("%s has the invalid phrase %q", field.Name, phrase)
			}
		}
	}
}
