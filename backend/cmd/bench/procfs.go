package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// memoryUsage is the memory of a process, in MiB.
type memoryUsage struct {
	// pss is the proportional set size, which includes the resident pages of the executable.
	pss float64
	// anonymous is the part of pss that no file backs: the heap, stacks and modified data pages.
	anonymous float64
}

func (m memoryUsage) String() string {
	return fmt.Sprintf("%.1f MiB PSS, %.1f MiB anonymous", m.pss, m.anonymous)
}

func readMemoryUsage(pid int) memoryUsage {
	rollup := readProcessFile(pid, "smaps_rollup")
	return memoryUsage{pss: parseMiBField(rollup, "Pss"), anonymous: parseMiBField(rollup, "Pss_Anon")}
}

// readPeakRSS returns the peak resident set size of pid in MiB, including the pages of its executable.
func readPeakRSS(pid int) float64 { return parseMiBField(readProcessFile(pid, "status"), "VmHWM") }

// readCPUTime returns the total time that the threads of pid have run.
func readCPUTime(pid int) time.Duration {
	var total time.Duration
	for _, path := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))) {
		fields := strings.Fields(string(must(os.ReadFile(path))))
		total += time.Duration(must(strconv.ParseInt(fields[0], 10, 64)))
	}
	return total
}

func readProcessFile(pid int, name string) string {
	return string(must(os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))))
}

// parseMiBField returns the value of the line "name: N kB" of text, in MiB.
func parseMiBField(text, name string) float64 {
	_, remainder, _ := strings.Cut(text, "\n"+name+":")
	return must(strconv.ParseFloat(strings.Fields(remainder)[0], 64)) / 1024
}
