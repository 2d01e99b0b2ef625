package evidence

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/platform/workspace"
)

// MaxBytes limits a response body, a command's output, and the part of a file that is read.
const MaxBytes = 8 << 20

// digestBytes is the length of the SHA-256 prefix that ComputeDigest keeps.
const digestBytes = 12

// ErrTooLarge means that the output exceeded MaxBytes.
var ErrTooLarge error = apperror.CodeFailed.Errorf("the output is over the limit of 8 MiB", "输出超过 8 MiB 的上限")

// Snapshot is the result of one read.
type Snapshot struct {
	Ref heartbeat.Ref
	// Status is a one-line description: an exit status, an HTTP status, or a file's size and date.
	Status string
	// Text is the content. Its secrets are not masked.
	Text string
	// Err is the reason that the read failed. Its English text is an input of Digest, so rewording
	// an error invalidates the verdicts that depend on it.
	Err error
	// Code is the exit code or the HTTP status code.
	Code int
	// IsActionOutput marks the output of an action, which must never be run again to detect change.
	IsActionOutput bool
	// Digest covers Status, Text and Err.
	Digest string
}

// FormatError returns the English text of s.Err, or "" if it is nil.
func (s Snapshot) FormatError() string {
	if s.Err == nil {
		return ""
	}
	return s.Err.Error()
}

// FormatSummary returns the English text of s.Err, or s.Status if there is no error.
func (s Snapshot) FormatSummary() string {
	if s.Err != nil {
		return s.FormatError()
	}
	return s.Status
}

// ComputeDigest returns a hexadecimal hash of texts that also depends on their order and boundaries.
func ComputeDigest(texts ...string) string {
	hash := sha256.New()
	for _, text := range texts {
		hash.Write([]byte(text))
		hash.Write([]byte{0})
	}
	return hex.EncodeToString(hash.Sum(nil)[:digestBytes])
}

// decodeText converts data to text with LF line endings. Binary data is replaced by its size and
// digest, so that a change is still detected.
func decodeText(data []byte) string {
	text := workspace.DecodeText(data)
	hasManyNULs := strings.Count(text, "\x00") > len(text)/1000
	if hasManyNULs && strings.Contains(text, "\uFFFD") {
		return fmt.Sprintf("[binary data, %d bytes, digest %s]", len(data), ComputeDigest(string(data)))
	}
	return strings.NewReplacer("\r\n", "\n", "\x00", "").Replace(text)
}
