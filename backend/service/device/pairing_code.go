package device

import (
	"bytes"
	"crypto/sha256"
	"encoding/base32"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"systole/backend/base/apperror"
)

// PairingCode is the content of an invitation.
type PairingCode struct {
	// Fingerprint is the digest of the server's certificate.
	Fingerprint [sha256.Size]byte
	// Secret can be redeemed once.
	Secret    [16]byte
	Addresses []string
}

const (
	// codePrefix and the Base32 payload have only letters and digits, so a double click selects the whole code.
	codePrefix    = "systole1"
	checksumBytes = 4
)

var codeEncoding = base32.StdEncoding.WithPadding(base32.NoPadding)

func computeChecksum(payload []byte) []byte {
	sum := sha256.Sum256(payload)
	return sum[:checksumBytes]
}

func (c PairingCode) String() string {
	payload := slices.Concat(c.Fingerprint[:], c.Secret[:], []byte(strings.Join(c.Addresses, " ")))
	return codePrefix + strings.ToLower(codeEncoding.EncodeToString(append(payload, computeChecksum(payload)...)))
}

// ParsePairingCode decodes text. It ignores anything before the code, such as the command name, and
// the line breaks, punctuation and changes of case or width that mail and chat programs introduce.
func ParsePairingCode(text string) (PairingCode, error) {
	var code PairingCode
	_, encoded, hasPrefix := strings.Cut(normalizeCodeText(text), strings.ToUpper(codePrefix))
	if !hasPrefix {
		return code, apperror.CodeInvalid.Errorf("that is not a pairing code; get one with `systole devices invite NAME` on the engine's machine",
			"这不是配对码；请在引擎所在的机器上运行 `systole devices invite NAME` 获取")
	}
	decoded, err := codeEncoding.DecodeString(encoded)
	addressOffset := len(code.Fingerprint) + len(code.Secret)
	checksumOffset := len(decoded) - checksumBytes
	isComplete := err == nil && checksumOffset > addressOffset
	if !isComplete || !bytes.Equal(computeChecksum(decoded[:checksumOffset]), decoded[checksumOffset:]) {
		return code, apperror.CodeInvalid.Errorf("the pairing code is incomplete or mistyped; copy all of it", "配对码不完整或有误；请完整复制")
	}
	copy(code.Fingerprint[:], decoded)
	copy(code.Secret[:], decoded[len(code.Fingerprint):])
	code.Addresses = strings.Fields(string(decoded[addressOffset:checksumOffset]))
	return code, nil
}

// normalizeCodeText keeps only the letters and digits of text, in upper case.
func normalizeCodeText(text string) string {
	return strings.Map(func(char rune) rune {
		if unicode.IsLetter(char) || unicode.IsDigit(char) {
			return unicode.ToUpper(char)
		}
		return -1
	}, norm.NFKC.String(text))
}
