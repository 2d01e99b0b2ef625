// Package logging provides the engine's log, which rotates by size and redacts secrets.
package logging

import (
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/DeRuina/timberjack"

	"systole/backend/base/redact"
	"systole/backend/platform/datadir"
)

const (
	maxFileMegabytes = 2
	maxRotatedFiles  = 3
	// maxValueBytes keeps a record far below maxFileMegabytes. The writer rejects a larger record.
	maxValueBytes = 64 << 10
	// maxStderrBytes limits how much of the standard error file CollectStderrLog reads.
	maxStderrBytes = 1 << 20
)

// NewLogger returns a logger that writes to w and redacts secrets.
func NewLogger(w io.Writer) *slog.Logger {
	return slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{ReplaceAttr: redactAttribute}))
}

// redactAttribute masks secrets in attribute before it is quoted or truncated, because escaping or
// truncation could stop a secret from matching its pattern.
func redactAttribute(_ []string, attribute slog.Attr) slog.Attr {
	if kind := attribute.Value.Kind(); kind != slog.KindString && kind != slog.KindAny {
		return attribute
	}
	text := redact.MaskSecrets(attribute.Value.String())
	if len(text) > maxValueBytes {
		text = strings.ToValidUTF8(text[:maxValueBytes], "") + "…"
	}
	return slog.String(attribute.Key, text)
}

// NewRotatingFile returns the writer of the log in dir. The first write opens the file.
func NewRotatingFile(dir datadir.Dir) io.WriteCloser {
	return &timberjack.Logger{
		Filename:   filepath.Join(dir.LogDirectory(), "engine.log"),
		MaxSize:    maxFileMegabytes,
		MaxBackups: maxRotatedFiles,
		FileMode:   0o600,
	}
}

// CollectStderrLog moves the standard error output of earlier engines, such as a crash trace, to logger.
func CollectStderrLog(dir datadir.Dir, logger *slog.Logger) {
	file, err := os.OpenFile(dir.StderrLogPath(), os.O_RDWR, 0)
	if err != nil {
		return
	}
	defer file.Close()
	output, _ := io.ReadAll(io.LimitReader(file, maxStderrBytes))
	if len(output) == 0 {
		return
	}
	logger.Warn("an earlier engine wrote to standard error", "stderr", string(output))
	_ = file.Truncate(0)
}
