package chat

import "testing"

func TestApplyReplacement_AppendsBeforeManagedSection(t *testing.T) {
	for text, expected := range map[string]string{
		"": "- b\n", "- a": "- a\n- b\n", "- a\n\n<!-- systole:x -->\n": "- a\n- b\n\n<!-- systole:x -->\n",
	} {
		if actual, _ := applyReplacement(text, "", "- b"); actual != expected {
			t.Errorf("%q: actual %q, expected %q", text, actual, expected)
		}
	}
}
