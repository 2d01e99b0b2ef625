package logging

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"systole/backend/platform/datadir"
)

func TestLogger_RedactsMessageAndAttributes(t *testing.T) {
	var output strings.Builder
	NewLogger(&output).With("url", "https://me:hunter2pass@example.com/").Error("Authorization: Bearer abcDEF1234567890ghiJKL",
		"error", errors.New(`bad reply {"api_key": "Zq81kdLw02nfYx73"}`), slog.Group("mail", "text", "密码是 Tr0ub4dor&3"), "count", 7)
	for _, secret := range []string{"hunter2pass", "abcDEF", "Zq81kd", "Tr0ub4dor"} {
		if strings.Contains(output.String(), secret) {
			t.Errorf("the secret %s is in the output %s", secret, &output)
		}
	}
	if !strings.Contains(output.String(), "example.com") || !strings.Contains(output.String(), "count=7") {
		t.Errorf("values that are not secrets were redacted: %s", &output)
	}
}

func TestRotatingFile_LimitsSizeCountAndPermissions(t *testing.T) {
	const expectedFileCount = 1 + maxRotatedFiles
	dir := datadir.Dir(t.TempDir())
	writer := NewRotatingFile(dir)
	defer writer.Close()
	for range 7 {
		if _, err := writer.Write(make([]byte, 3<<19)); err != nil {
			t.Fatal(err)
		}
		time.Sleep(2 * time.Millisecond) // The name of a rotated file has millisecond resolution.
	}
	NewLogger(writer).Error("huge", "text", strings.Repeat("长", 1<<20))

	var files []os.DirEntry
	for attempt := 0; len(files) != expectedFileCount && attempt < 1000; attempt++ {
		time.Sleep(10 * time.Millisecond)
		files, _ = os.ReadDir(dir.LogDirectory())
	}
	if len(files) != expectedFileCount {
		t.Errorf("found %d files, expected %d", len(files), expectedFileCount)
	}
	for _, file := range files {
		info, _ := file.Info()
		if info.Size() > maxFileMegabytes<<20 || info.Mode().Perm() != 0o600 {
			t.Errorf("%s has %d bytes and mode %v", file.Name(), info.Size(), info.Mode())
		}
	}
	currentLog, _ := os.ReadFile(filepath.Join(dir.LogDirectory(), "engine.log"))
	if !strings.Contains(string(currentLog), "msg=huge") {
		t.Error("the oversized record was dropped instead of truncated")
	}
}

func TestCollectStderrLog_MovesRedactedCrashOnce(t *testing.T) {
	dir := datadir.Dir(t.TempDir())
	if err := os.WriteFile(dir.StderrLogPath(), []byte("panic: https://me:hunter2pass@example.com/\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	var output strings.Builder
	CollectStderrLog(dir, NewLogger(&output))
	CollectStderrLog(dir, NewLogger(&output))
	if strings.Count(output.String(), "panic:") != 1 || strings.Contains(output.String(), "hunter2pass") {
		t.Error(output.String())
	}
}
