package device

import (
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/width"
	"pgregory.net/rapid"
)

func drawPairingCode(t *rapid.T) PairingCode {
	var code PairingCode
	copy(code.Fingerprint[:], rapid.SliceOfN(rapid.Byte(), 32, 32).Draw(t, "fingerprint"))
	copy(code.Secret[:], rapid.SliceOfN(rapid.Byte(), 16, 16).Draw(t, "secret"))
	code.Addresses = rapid.SliceOfN(rapid.SampledFrom([]string{"192.0.2.1:18791", "[2001:db8::1]:1", "home.example.org:443"}), 1, 4).Draw(t, "addresses")
	return code
}

func TestParsePairingCode_AcceptsReformattedText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		expected := drawPairingCode(t)
		text := expected.String()
		offset := rapid.IntRange(0, len(text)).Draw(t, "offset")
		quotedCommand := "\uFEFFsystole pair “" + text[:offset] + "\r\n> " + text[offset:] + "”。"
		for _, reformatted := range []string{text, strings.ToUpper(text), width.Widen.String(text), quotedCommand} {
			if actual, err := ParsePairingCode(reformatted); err != nil || !reflect.DeepEqual(actual, expected) {
				t.Fatalf("%q parses as %v, %v", reformatted, actual, err)
			}
		}
	})
}

func TestParsePairingCode_NeverDecodesCorruptTextAsAnotherCode(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		original := drawPairingCode(t)
		text := original.String()
		offset := rapid.IntRange(0, len(text)-1).Draw(t, "offset")
		mistyped := text[:offset] + rapid.StringMatching(`[a-z0-9]?`).Draw(t, "typo") + text[offset+1:]
		for _, corrupted := range []string{text[:offset], mistyped} {
			if actual, err := ParsePairingCode(corrupted); err == nil && !reflect.DeepEqual(actual, original) {
				t.Fatalf("%q parses as %v", corrupted, actual)
			}
		}
	})
}
