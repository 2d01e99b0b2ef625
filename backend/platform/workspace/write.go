package workspace

import (
	"errors"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"systole/backend/base/apperror"
)

const (
	utf8BOM              = "\xEF\xBB\xBF"
	utf16LittleEndianBOM = "\xFF\xFE"
	utf16BigEndianBOM    = "\xFE\xFF"
)

// Write atomically replaces the content of file with text, or creates the file. It preserves the encoding, line
// endings, mode and symlink. If the file changed on disk after it was read, the error has CodeConflict.
func (r Root) Write(file File, text string) (File, error) {
	if file.InvalidUTF8Line > 0 && strings.Contains(text, "\uFFFD") {
		return file, file.NewEncodingError() // Writing would permanently replace the invalid byte with U+FFFD.
	}
	raw := file.encodeText(text)
	if int64(len(raw)) > file.maxBytes {
		return file, newSizeLimitError(file.Path, file.maxBytes)
	}
	current, err := r.Read(file.Path, file.maxBytes)
	if err != nil {
		return file, err
	}
	if current.Version != file.Version {
		return file, NewConflictError(file.Path)
	}
	err = r.replaceAtomically(file.Path, raw)
	if errors.Is(err, errConcurrentWrite) {
		return file, NewConflictError(file.Path)
	}
	if err != nil {
		return file, apperror.CodeFailed.Errorf("%s cannot be written: %v", "无法写入 %s：%v", file.Path, UnwrapPathError(err))
	}
	file.Text = text
	file.Version = computeVersion([]byte(raw))
	file.InvalidUTF8Line = 0
	return file, nil
}

// NewConflictError returns the error for a file that was modified after it was read.
func NewConflictError(path string) error {
	return apperror.CodeConflict.Errorf("%s was changed by something else, so it was not overwritten", "%s 已被其他程序修改，因此未覆盖", path)
}

func (file File) encodeText(text string) string {
	if file.lineEnding != "" {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", file.lineEnding)
	}
	if file.byteOrderMark == utf16LittleEndianBOM || file.byteOrderMark == utf16BigEndianBOM {
		endianness := unicode.BigEndian
		if file.byteOrderMark == utf16LittleEndianBOM {
			endianness = unicode.LittleEndian
		}
		text, _ = unicode.UTF16(endianness, unicode.IgnoreBOM).NewEncoder().String(text)
	}
	return file.byteOrderMark + text
}
