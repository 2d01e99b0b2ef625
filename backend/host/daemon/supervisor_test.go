package daemon

import (
	"fmt"
	"os"
	"testing"
	"time"
)

func TestCrashCounter_BacksOffAndResetsAfterStableUptime(t *testing.T) {
	startedAt := time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)
	for _, testCase := range []struct {
		crashCount            int
		uptime, expectedDelay time.Duration
	}{
		{1, time.Second, 5 * time.Second},
		{2, time.Second, 10 * time.Second},
		{7, time.Minute, 5 * time.Minute},
		{1000, time.Second, 5 * time.Minute},
		{1000, time.Hour, 5 * time.Second},
	} {
		t.Setenv(crashCounterVariable, fmt.Sprint(testCase.crashCount, startedAt.UnixNano()))
		crashes := readCrashCounter()
		crashes.resetIfStable(startedAt.Add(testCase.uptime))
		if actual := crashes.computeRestartDelay(); actual != testCase.expectedDelay {
			t.Errorf("%+v: the delay is %v", testCase, actual)
		}
		if os.Getenv(crashCounterVariable) != "" {
			t.Errorf("%s is still set", crashCounterVariable)
		}
	}
}
