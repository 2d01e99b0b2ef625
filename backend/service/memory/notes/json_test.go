package notes

import (
	"testing"

	"systole/backend/platform/workspace"
)

func FuzzSetJSONMembers(f *testing.F) {
	for _, seed := range []string{`{"title":"Trip","tags":["travel"]}`, `{"memorySave": {"enabled": true}, /* c */}`, "- a (2026-03-02)\n## b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		newText, err := SetJSONMembers(workspace.File{Text: text}, []JSONMember{{Path: []string{"memorySave", "a/b"}, Value: 1}})
		if err != nil {
			return
		}
		if _, err := ParseJSONObject(workspace.File{Text: newText}); err != nil {
			t.Fatalf("result %q is invalid: %v", newText, err)
		}
	})
}
