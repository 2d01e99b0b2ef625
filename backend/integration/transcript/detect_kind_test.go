package transcript_test

import (
	"testing"

	"systole/backend/integration/transcript"
	"systole/backend/integration/transcript/transcripttest"
)

func TestValidateKind_AcceptsOnlyTheWritingTool(t *testing.T) {
	for _, actualKind := range sourceKinds {
		root, session := t.TempDir(), &transcripttest.Session{Kind: actualKind, ID: "s1"}
		requireNoError(t, transcript.ValidateKind(actualKind, root))
		requireNoError(t, session.AppendRecords(root, session.FormatUserMessage(baseTime, "hello")))
		for _, kind := range sourceKinds {
			if err := transcript.ValidateKind(kind, root); (err == nil) != (kind == actualKind) {
				t.Errorf("%s as %s: %v", actualKind, kind, err)
			}
		}
	}
}
