package device

import "testing"

func TestNormalizeAddress_AddsPortAndRejectsInvalidInput(t *testing.T) {
	for input, expected := range map[string]string{
		"": ":18791", "9000": ":9000", "192.0.2.1": "192.0.2.1:18791", " 192.0.2.1：9000 ": "192.0.2.1:9000", "::1": "[::1]:18791", "[::1]:1": "[::1]:1",
		"home.example.org": "home.example.org:18791", "https://home.example.org": "", "home:port": "", "home:70000": "", "my home": "",
	} {
		expectsError := expected == ""
		if actual, err := normalizeAddress(input, defaultPort); actual != expected || (err != nil) != expectsError {
			t.Errorf("%q: actual %q, %v; expected %q", input, actual, err, expected)
		}
	}
}

func TestListAdvertisedAddresses_RejectsWildcardAddress(t *testing.T) {
	if _, err := listAdvertisedAddresses(":1", "0.0.0.0"); err == nil {
		t.Error("0.0.0.0 was accepted")
	}
}
