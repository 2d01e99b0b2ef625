package checklistfile

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// sampleFile is a checklist from testdata and its expected result.
type sampleFile struct{ name, text, expected string }

func loadSamples(t testing.TB) []sampleFile {
	t.Helper()
	paths, _ := filepath.Glob("testdata/*.txt")
	var samples []sampleFile
	for _, path := range paths {
		parts := strings.Split(strings.ReplaceAll(readFile(t, path), "\r\n", "\n"), "\n=== ")
		for i := 1; i+1 < len(parts); i += 2 {
			name, text, _ := strings.Cut(parts[i], "\n")
			samples = append(samples, sampleFile{name, text + "\n", strings.TrimPrefix(parts[i+1], "expected")})
		}
	}
	if len(samples) == 0 {
		t.Fatal("no samples")
	}
	return samples
}

func TestParse_Samples(t *testing.T) {
	for _, sample := range loadSamples(t) {
		t.Run(sample.name, func(t *testing.T) {
			checklist, expected := Parse(sample.text, referenceTime), expectation{Empty: true}
			unexpectedItems := slices.Clone(checklist.Items)
			for line := range strings.Lines(strings.TrimSpace(sample.expected)) {
				switch fields := strings.Split(strings.TrimSpace(line), " | "); fields[0] {
				case "not":
					expected.NotTasks = append(expected.NotTasks, fields[1])
				case "quiet":
					expected.Quiet = fields[1]
				default:
					expected.Empty, expected.Cadences = false, append(expected.Cadences, expectedSchedule{fields[2], fields[0]})
					unexpectedItems = slices.DeleteFunc(unexpectedItems, func(item Item) bool { return strings.Contains(item.Text, fields[2]) })
					if item, found := findItem(checklist, fields[2]); found && fields[1] != "-" && item.Kind != Kind(fields[1]) {
						t.Errorf("%q is a %s, expected a %s", fields[2], item.Kind, fields[1])
					}
				}
			}
			for _, item := range unexpectedItems {
				t.Errorf("%q was parsed as a job", item.Text)
			}
			expected.assertMatches(t, checklist)
		})
	}
}
