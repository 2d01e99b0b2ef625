package workspace

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"systole/backend/base/apperror"
)

// ChecklistFileName is the name of the checklist file, and MaxChecklistBytes is its size limit.
const (
	ChecklistFileName = "HEARTBEAT.md"
	MaxChecklistBytes = 1 << 20
)

// maxInvalidBytes is the number of undecodable or NUL bytes that a text file may contain, so that one bad
// byte does not disable a whole checklist.
const maxInvalidBytes = 2

// File is a snapshot of a text file. Version is a content hash, and is empty if the file does not exist.
type File struct {
	Path string
	// Text has \n line endings, unless the file mixes line endings.
	Text       string
	Version    string
	ModifiedAt time.Time
	// InvalidUTF8Line is the number of the first line with an invalid UTF-8 byte, or 0.
	InvalidUTF8Line int

	maxBytes      int64
	byteOrderMark string
	// lineEnding is the line ending on disk, or "" if no conversion is needed.
	lineEnding string
}

// Exists reports whether the file existed when it was read.
func (file File) Exists() bool { return file.Version != "" }

// ReadChecklist reads HEARTBEAT.md.
func (r Root) ReadChecklist() (File, error) {
	return r.Read(r.ResolveCase(ChecklistFileName), MaxChecklistBytes)
}

// Read reads the text file name, which may have at most maxBytes. A missing file is not an error.
func (r Root) Read(name string, maxBytes int64) (File, error) {
	file := File{Path: r.ResolvePath(name), maxBytes: maxBytes}
	source, err := r.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return file, r.Validate()
	}
	if err != nil {
		return file, newReadError(file.Path, err)
	}
	defer source.Close()
	return ReadFrom(source, file.Path, maxBytes)
}

// ReadFrom reads the open text file source, which may have at most maxBytes.
func ReadFrom(source fs.File, path string, maxBytes int64) (File, error) {
	file := File{Path: path, maxBytes: maxBytes}
	raw, err := io.ReadAll(io.LimitReader(source, maxBytes+1))
	if err != nil {
		return file, newReadError(path, err)
	}
	if int64(len(raw)) > maxBytes {
		return file, newSizeLimitError(path, maxBytes)
	}
	if info, err := source.Stat(); err == nil {
		file.ModifiedAt = info.ModTime()
	}
	file.Version = computeVersion(raw)
	file.Text = DecodeText(raw)
	for _, byteOrderMark := range []string{utf8BOM, utf16LittleEndianBOM, utf16BigEndianBOM} {
		if bytes.HasPrefix(raw, []byte(byteOrderMark)) {
			file.byteOrderMark = byteOrderMark
		}
	}
	file.lineEnding = detectLineEnding(file.Text)
	if file.lineEnding != "" {
		file.Text = strings.ReplaceAll(file.Text, file.lineEnding, "\n")
	}
	err = file.checkEncoding(raw)
	return file, err
}

// detectLineEnding returns "\r\n" or "\r" if every line of text ends with it, and otherwise "".
func detectLineEnding(text string) string {
	lineFeedCount := strings.Count(text, "\n")
	if lineFeedCount == 0 {
		if strings.Contains(text, "\r") {
			return "\r"
		}
		return ""
	}
	if lineFeedCount == strings.Count(text, "\r\n") && !strings.Contains(text, "\r\r") {
		return "\r\n"
	}
	return ""
}

// checkEncoding sets InvalidUTF8Line, and returns an error if raw has more than maxInvalidBytes invalid bytes.
func (file *File) checkEncoding(raw []byte) error {
	invalidCount := strings.Count(file.Text, "\uFFFD") - strings.Count(string(raw), "\uFFFD") + strings.Count(file.Text, "\x00")
	if invalidCount <= 0 {
		return nil
	}
	file.InvalidUTF8Line = 1 + strings.Count(file.Text[:strings.IndexAny(file.Text, "\uFFFD\x00")], "\n")
	if invalidCount > maxInvalidBytes {
		return file.NewEncodingError()
	}
	return nil
}

// NewEncodingError returns an error that reports InvalidUTF8Line.
func (file File) NewEncodingError() *apperror.Error {
	return apperror.CodeInvalid.Errorf("line %[2]d of %[1]s is not UTF-8 text; save the file as UTF-8",
		"%[1]s 第 %[2]d 行不是 UTF-8 文本；请以 UTF-8 编码保存", file.Path, file.InvalidUTF8Line)
}

// DecodeText decodes raw as UTF-8, or as UTF-16 if it starts with a UTF-16 byte order mark.
func DecodeText(raw []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw)
	return string(text)
}

func computeVersion(raw []byte) string {
	sum := sha256.Sum256(raw)
	return hex.EncodeToString(sum[:16])
}

func newReadError(path string, err error) error {
	return apperror.CodeFailed.Errorf("%s cannot be read: %v", "无法读取 %s：%v", path, UnwrapPathError(err))
}

func newSizeLimitError(path string, maxBytes int64) error {
	return apperror.CodeInvalid.Errorf("%s is over the limit of %g MiB", "%s 超过 %g MiB 的上限", path, float64(maxBytes)/(1<<20))
}
