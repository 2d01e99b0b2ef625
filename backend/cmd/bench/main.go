// Command bench measures Systole and prints the results as a Markdown table.
//
// Usage: bench PROGRAM [NAME...]
package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// benchmarkRun holds the state that all benchmarks share. Any error aborts the run with a panic.
type benchmarkRun struct {
	ctx context.Context
	// programPath is the `systole` executable under test.
	programPath string
	tempRoot    string
}

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: bench PROGRAM [NAME...]")
		os.Exit(2)
	}
	run := &benchmarkRun{ctx: context.Background(), programPath: must(filepath.Abs(os.Args[1])), tempRoot: must(os.MkdirTemp("", "bench"))}
	defer os.RemoveAll(run.tempRoot)
	benchmarks := []struct {
		name    string
		measure func()
	}{
		{"tokens", run.measureTokens},
		{"startup", run.measureStartup},
		{"engine", run.measureEngine},
		{"tray", run.measureTray},
		{"reminders", run.measureReminders},
		{"commands", run.measureCommands},
		{"memory", run.measureMemorySync},
	}
	selectedNames := os.Args[2:]
	fmt.Println("| Measure | Result | Target |\n|---|---|---|")
	for _, benchmark := range benchmarks {
		if len(selectedNames) == 0 || slices.Contains(selectedNames, benchmark.name) {
			benchmark.measure()
		}
	}
}

// printRow prints one table row. format and args produce the result column.
func printRow(label, target, format string, args ...any) {
	fmt.Printf("| %s | %s | %s |\n", label, fmt.Sprintf(format, args...), target)
}

// printMedianRow prints the median duration of sampleCount calls of operation.
func printMedianRow(label, target string, sampleCount int, operation func()) {
	printRow(label, target, "%s", formatMilliseconds(measureMedian(sampleCount, operation)))
}

func (b *benchmarkRun) createTempDir() string { return must(os.MkdirTemp(b.tempRoot, "")) }

// measureMedian returns the median duration of sampleCount calls of operation.
func measureMedian(sampleCount int, operation func()) time.Duration {
	samples := make([]time.Duration, sampleCount)
	for i := range samples {
		startedAt := time.Now()
		operation()
		samples[i] = time.Since(startedAt)
	}
	return computeMedian(samples)
}

func computeMedian(samples []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}

func formatMilliseconds(duration time.Duration) string {
	return fmt.Sprintf("%.1f ms", duration.Seconds()*1000)
}

func must[T any](value T, err error) T {
	panicOnError(err)
	return value
}

func panicOnError(err error) {
	if err != nil {
		panic(err)
	}
}

func writeFile(directory, name, text string) {
	path := filepath.Join(directory, name)
	panicOnError(os.MkdirAll(filepath.Dir(path), 0o755))
	panicOnError(os.WriteFile(path, []byte(text), 0o644))
}
