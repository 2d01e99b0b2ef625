package proxy

import (
	"slices"
	"testing"
)

func TestListPersistableVariables_OmitsCredentials(t *testing.T) {
	for _, name := range []string{"http_proxy", "https_proxy", "all_proxy", "no_proxy", "HTTP_PROXY", "ALL_PROXY"} {
		t.Setenv(name, "")
	}
	t.Setenv("NO_PROXY", "a.example, b.example")
	for address, expected := range map[string][]string{
		"http://127.0.0.1:7890":            {"HTTPS_PROXY=http://127.0.0.1:7890", "NO_PROXY=a.example,b.example"},
		"http://ann:secret@127.0.0.1:7890": nil,
		"http://ann:se/cret@127.0.0.1":     nil,
		"":                                 nil,
	} {
		t.Setenv("HTTPS_PROXY", address)
		if actual := ListPersistableVariables(); !slices.Equal(actual, expected) {
			t.Errorf("%q: actual %q, expected %q", address, actual, expected)
		}
	}
}
