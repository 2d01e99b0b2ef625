//go:build unix

package evidence

import (
	"bytes"
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"systole/backend/api/grantapi"
	"systole/backend/platform/workspace"
)

func TestRunShell_CancellationKillsProcessTree(t *testing.T) {
	reader := &Reader{Workspace: workspace.Root{Dir: t.TempDir()}}
	pidFile := reader.Workspace.ResolvePath("pids")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for pids := []byte{}; bytes.Count(pids, []byte("\n")) < 2; time.Sleep(5 * time.Millisecond) {
			pids, _ = os.ReadFile(pidFile)
		}
	}()
	snapshot := reader.runShell(ctx, `sleep 600 & echo $! >> pids; setsid sh -c 'echo $$ >> pids; exec sleep 600' & wait`, grantapi.ModeCheck)
	pids, _ := os.ReadFile(pidFile)
	for pid := range strings.FieldsSeq(string(pids)) {
		for attempt := 0; isProcessRunning(pid); attempt++ {
			if attempt == 1000 {
				t.Fatalf("process %s is still running after runShell returned %v", pid, snapshot.Err)
			}
			time.Sleep(10 * time.Millisecond)
		}
	}
}

// isProcessRunning reports whether pid exists and is not a zombie.
func isProcessRunning(pid string) bool {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func TestRunShell_RejectsUnboundedOutput(t *testing.T) {
	reader := &Reader{Workspace: workspace.Root{Dir: t.TempDir()}}
	if snapshot := reader.runShell(t.Context(), "yes", grantapi.ModeCheck); !errors.Is(snapshot.Err, ErrTooLarge) {
		t.Fatalf("error is %v, expected ErrTooLarge", snapshot.Err)
	}
}
