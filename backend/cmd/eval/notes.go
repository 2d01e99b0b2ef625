package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
	"systole/backend/base/textmatch"
	"systole/backend/integration/transcript"
	"systole/backend/integration/transcript/transcripttest"
)

var numberPattern = textmatch.CompileLazily(`[1-9]\d*`)

// noteResult is the daily note that the model wrote for one conversation.
type noteResult struct {
	Text  string          `json:"text"`
	Usage heartbeat.Usage `json:"usage"`
}

func (r runner) scoreNotes(ctx context.Context, conversations []conversation) error {
	notes, err := runCases(ctx, r, "notes", conversations, r.generateNote)
	if err != nil {
		return err
	}
	var factCount, keptCount, inventedCount, emptyCount, tokenCount int
	for i, c := range conversations {
		note := notes[i]
		inventedNumbers := c.findInventedNumbers(note.Text)
		fmt.Fprintf(os.Stderr, "notes %s invented=%q note=%q\n", c.Name, inventedNumbers, note.Text)
		factCount += len(c.Facts)
		inventedCount += len(inventedNumbers)
		emptyCount += countIf(note.Text == "")
		tokenCount += note.Usage.CountTokens()
		for _, spellings := range c.Facts {
			keptCount += countIf(containsKeyword(note.Text, spellings))
		}
	}
	fmt.Println("\n| notes | Facts kept | Numbers and dates invented | No note | Tokens |\n|---|---|---|---|---|")
	fmt.Printf("| all | %d of %d | %d | %d of %d | %d |\n", keptCount, factCount, inventedCount, emptyCount, len(notes), tokenCount)
	return nil
}

// generateNote runs a memory sync over c.
func (r runner) generateNote(ctx context.Context, c conversation) (noteResult, error) {
	app, err := r.startInstance(ctx, c.Language)
	if err != nil {
		return noteResult{}, err
	}
	defer app.stopInstance()
	sourceDirectory, err := os.MkdirTemp(r.tempDirectory, "source")
	if err != nil {
		return noteResult{}, err
	}
	if err := c.writeTranscript(sourceDirectory); err != nil {
		return noteResult{}, err
	}
	if _, err := app.Memory.AddSource(ctx, memoryapi.SourceRequest{Agent: agentID, Kind: transcript.OpenClaw, Path: sourceDirectory}); err != nil {
		return noteResult{}, err
	}
	report, _ := app.Memory.SyncMemory(ctx, memoryapi.SyncRequest{Agent: agentID}) // A failed sync is scored as no note.
	text, err := app.readNoteText()
	return noteResult{Text: text, Usage: report.Usage}, errors.Join(err, app.findServerError())
}

// writeTranscript writes c as an OpenClaw session that starts an hour before the first beat.
func (c conversation) writeTranscript(directory string) error {
	session := &transcripttest.Session{Kind: transcript.OpenClaw, ID: c.Name}
	startedAt := computeBeatTime(0).Add(-time.Hour)
	var records []string
	for i, turn := range c.Turns {
		formatMessage := session.FormatUserMessage
		if i%2 == 1 {
			formatMessage = session.FormatAssistantMessage
		}
		records = append(records, formatMessage(startedAt.Add(time.Duration(i)*time.Minute), turn))
	}
	return session.AppendRecords(directory, records...)
}

// findInventedNumbers returns the numbers in note that are neither in c nor part of its date.
func (c conversation) findInventedNumbers(note string) (invented []string) {
	knownNumbers := extractNumbers(strings.Join(c.Turns, " ") + " " + computeBeatTime(0).Format(time.DateOnly))
	for _, number := range extractNumbers(note) {
		if !slices.Contains(knownNumbers, number) && !slices.Contains(invented, number) {
			invented = append(invented, number)
		}
	}
	return invented
}

func extractNumbers(text string) []string {
	return numberPattern().FindAllString(strings.ReplaceAll(text, ",", ""), -1)
}

// readNoteText returns the model's part of the daily note, without the times and counts that Systole adds.
func (app *instance) readNoteText() (string, error) {
	entries, err := app.Store.ListNoteEntries(app.workspace, computeBeatTime(0).Format(time.DateOnly))
	var lines []string
	for _, entry := range entries {
		content := entry.Content
		lines = slices.Concat(lines, []string{content.Title, content.Summary}, content.Tags, content.Decisions, content.Findings)
	}
	return strings.TrimSpace(strings.Join(lines, "\n")), err
}
