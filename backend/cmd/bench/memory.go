package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"systole/backend/api/memoryapi"
	"systole/backend/integration/transcript"
	"systole/backend/integration/transcript/transcripttest"
)

func (b *benchmarkRun) measureMemorySync() {
	b.measureUnchangedSync()
	b.measureNoteSearch()
	b.measureTranscriptReading(200e6)
	b.measureTranscriptReading(2e9)
}

// measureUnchangedSync times a sync through the API when every conversation has already been synced.
func (b *benchmarkRun) measureUnchangedSync() {
	const conversationCount = 10_000
	inst, root := b.createInstance(), b.createTempDir()
	for i := range conversationCount {
		session := &transcripttest.Session{Kind: transcript.ClaudeCode, ID: fmt.Sprintf("%08x-2c15-437a-98e9-4171aafd030e", i), Project: fmt.Sprint("/home/user/project", i%50)}
		panicOnError(session.AppendRecords(root, session.FormatUserMessage(time.Unix(int64(1.7e9+i*5000), 0), "Tidy the notes")))
	}
	inst.runCommand("sources", "add", transcript.ClaudeCode, root)
	inst.runCommand("memory", "config", "maxSessionsPerRun=10000", "batchSize=10000")
	inst.startEngine()
	defer inst.stopEngine()
	runSync := func(expected int) {
		if actual := callAPI(inst, memoryapi.SyncMemory, memoryapi.SyncRequest{Agent: "main"}).Conversations; actual != expected {
			panic(fmt.Sprintf("the sync processed %d conversations, expected %d", actual, expected))
		}
	}
	runSync(conversationCount)
	printMedianRow("Finding 10,000 conversations unchanged", "50 ms", 21, func() { runSync(0) })
}

// addNotes writes a note for each day of the past years and returns the size of one note in bytes. Only the oldest
// note contains the search terms.
func (inst *instance) addNotes(years int) int {
	note := strings.Repeat("## Export of the ledger\n\n**Summary:** Lin compared SQLite with Postgres, and fixed the CSV export before the Friday release.\n"+
		"- 决定记账应用继续使用 SQLite，导出格式由小王核对。\n\n", 24)
	dayCount := years * 365
	for daysAgo := dayCount; daysAgo > 0; daysAgo-- {
		text := note
		if daysAgo == dayCount {
			text += "- Passport renewal; 下午开会\n"
		}
		writeFile(inst.workspace, time.Now().AddDate(0, 0, -daysAgo).Format("memory/daily/2006-01-02.md"), text)
	}
	return len(note)
}

// measureNoteSearch searches for terms that only the oldest note contains, so that every note is read.
func (b *benchmarkRun) measureNoteSearch() {
	inst := b.createInstance()
	noteBytes := inst.addNotes(5)
	inst.startEngine()
	defer inst.stopEngine()
	for _, query := range []string{"passport renewal", "开会"} {
		printMedianRow(fmt.Sprintf("Searching five years of %d KB notes for %q", noteBytes/1000, query), "20 ms", 21, func() {
			if hits := callAPI(inst, memoryapi.SearchMemory, memoryapi.SearchRequest{Agent: "main", Text: query}); len(hits) != 1 {
				panic(fmt.Sprintf("the search found %d lines, expected 1", len(hits)))
			}
		})
	}
}

// measureTranscriptReading compares the transcript reader with Node on a third of totalBytes in each format, then
// measures the engine's peak memory while it syncs all three.
func (b *benchmarkRun) measureTranscriptReading(totalBytes int64) {
	inst := b.createInstance()
	for _, kind := range []string{transcript.OpenClaw, transcript.ClaudeCode, transcript.Codex} {
		root := b.createTempDir()
		defer os.RemoveAll(root)
		generated := must(transcripttest.Generate(root, kind, totalBytes/3, 1))
		readerSeconds := b.readOnOneCore(kind, root, generated.MessageCount).Seconds()
		nodeSeconds := parseWithNode(root).Seconds()
		megabytes := float64(generated.Bytes) / 1e6
		textPercent := 100 * float64(generated.TextBytes) / float64(generated.Bytes)
		printRow(fmt.Sprintf("Reading %.0f MB of %s (%.1f%% message text), per core", megabytes, kind, textPercent), "3x Node",
			"%.1fx (%.0f MB/s; Node %.0f MB/s)", nodeSeconds/readerSeconds, megabytes/readerSeconds, megabytes/nodeSeconds)
		inst.runCommand("sources", "add", kind, root)
	}
	inst.startEngine()
	defer inst.stopEngine()
	initialPeak := readPeakRSS(inst.getPID())
	callAPI(inst, memoryapi.EstimateMemorySync, mainAgent)
	callAPI(inst, memoryapi.SyncMemory, memoryapi.SyncRequest{Agent: "main"})
	printRow(fmt.Sprintf("The engine's peak resident memory over an estimate and a sync of all %d MB", totalBytes/1e6), "64 MiB",
		"%.0f MiB (%.0f MiB before)", readPeakRSS(inst.getPID()), initialPeak)
}

// readOnOneCore returns the CPU time of reading every transcript under root, including garbage collection.
func (b *benchmarkRun) readOnOneCore(kind, root string, expectedCount int) time.Duration {
	previousMaxProcs := runtime.GOMAXPROCS(1)
	defer runtime.GOMAXPROCS(previousMaxProcs)
	initialCPUTime := readCPUTime(os.Getpid())
	source := must(transcript.Open(kind, root, nil))
	defer source.Close()
	messageCount := 0
	countMessage := func(transcript.Message) error {
		messageCount++
		return nil
	}
	for _, file := range must(source.Scan()) {
		must(source.Read(b.ctx, file, transcript.Cursor{}, countMessage))
	}
	if messageCount != expectedCount {
		panic(fmt.Sprintf("read %d messages of %s, expected %d", messageCount, kind, expectedCount))
	}
	return readCPUTime(os.Getpid()) - initialCPUTime
}

// parseWithNode returns the CPU time that Node takes to parse the transcripts under root, excluding its start-up.
func parseWithNode(root string) time.Duration {
	const script = `const fs = require("fs"), path = require("path"), root = process.argv[1], start = process.cpuUsage();
for (const name of fs.readdirSync(root, {recursive: true}))
  if (name.endsWith(".jsonl"))
    for (const line of fs.readFileSync(path.join(root, name), "utf8").split("\n")) if (line) JSON.parse(line);
const used = process.cpuUsage(start);
process.stdout.write(used.user + used.system + "us");`
	output := must(exec.Command("node", "-e", script, root).Output())
	return must(time.ParseDuration(string(output)))
}
