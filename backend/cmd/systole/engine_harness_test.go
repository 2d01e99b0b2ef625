//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"systole/backend/api/rpc"
	"systole/backend/integration/llm/llmtest"
	"systole/backend/integration/transcript"
	"systole/backend/integration/transcript/transcripttest"
	"systole/backend/store"
)

// startForegroundEngine starts the `serve` command and returns a client as soon as it accepts connections.
func (cli *cliHarness) startForegroundEngine(serve *exec.Cmd) *rpc.Client {
	cli.Helper()
	cli.assertNoError(serve.Start())
	cli.Cleanup(func() {
		_ = serve.Process.Kill()
		_ = serve.Wait()
	})
	deadline := time.Now().Add(waitTimeout)
	for {
		client, err := rpc.Attach(context.Background(), cli.dataDir, nil)
		if err == nil {
			cli.assertEqual(client.PID, serve.Process.Pid)
			return client
		}
		if time.Now().After(deadline) {
			cli.Fatal(err)
		}
		time.Sleep(2 * time.Millisecond)
	}
}

// assertDatabaseIntact runs an integrity check on the database. The engine must not be running.
func (cli *cliHarness) assertDatabaseIntact() {
	cli.Helper()
	db, err := store.Open(cli.dataDir.DatabasePath())
	cli.assertNoError(err)
	cli.assertNoError(db.CheckIntegrity())
	cli.assertNoError(db.Close())
}

// transcriptSource is a conversation source in which message N contains the unique marker "pNq".
type transcriptSource struct {
	directory    string
	messageCount int
	sessions     [7]*transcripttest.Session
}

// addTranscriptSource adds a source that contains one message.
func (cli *cliHarness) addTranscriptSource() *transcriptSource {
	source := &transcriptSource{directory: filepath.Join(cli.homeDir, "transcripts")}
	for i := range source.sessions {
		source.sessions[i] = &transcripttest.Session{Kind: transcript.OpenClaw, ID: fmt.Sprint("s", i)}
	}
	cli.assertNoError(source.appendMessage())
	cli.runCommand("sources", "add", "openclaw", source.directory)
	return source
}

// appendMessage appends to the sessions in rotation. Messages are 36 minutes apart, which is 40 per day.
func (s *transcriptSource) appendMessage() error {
	session := s.sessions[s.messageCount%len(s.sessions)]
	sentAt := time.Date(2020, 1, 1, 0, 36*s.messageCount, 0, 0, time.UTC)
	s.messageCount++
	text := fmt.Sprintf("The parcel is number p%dq.", s.messageCount)
	return session.AppendRecords(s.directory, session.FormatUserMessage(sentAt, text))
}

// newEchoModel returns a model script that summarizes a conversation as the list of its markers, and
// replies HEARTBEAT_OK to any other request.
func newEchoModel() func(llmtest.Request) llmtest.Reply {
	messagePattern := regexp.MustCompile(`User: The parcel is number (p\d+q)`)
	return func(request llmtest.Request) llmtest.Reply {
		prompt := request.JoinMessages()
		if !strings.Contains(prompt, "daily notes. Summarise") {
			return llmtest.Reply{Text: "HEARTBEAT_OK", PromptTokens: 1}
		}
		summary := "Parcels"
		for _, match := range messagePattern.FindAllStringSubmatch(prompt, -1) {
			summary += " " + match[1]
		}
		return llmtest.Reply{Text: fmt.Sprintf(`{"title": "Parcels", "summary": %q}`, summary), PromptTokens: 1}
	}
}

// assertMessagesNotedOnce requires that each marker of source appears exactly once in the daily notes.
func (cli *cliHarness) assertMessagesNotedOnce(source *transcriptSource) {
	cli.Helper()
	notePaths, _ := filepath.Glob(filepath.Join(cli.workspace, "memory", "daily", "*.md"))
	markerPattern := regexp.MustCompile(`p\d+q`)
	countByMarker := map[string]int{}
	for _, path := range notePaths {
		for _, marker := range markerPattern.FindAllString(cli.readFile(path), -1) {
			countByMarker[marker]++
		}
	}
	for i := 1; i <= source.messageCount; i++ {
		if count := countByMarker[fmt.Sprintf("p%dq", i)]; count != 1 {
			cli.Errorf("message %d appears %d times in the daily notes, expected 1", i, count)
		}
	}
}

// listTemporaryFiles returns the workspace files that are neither Markdown nor JSON.
func (cli *cliHarness) listTemporaryFiles() (paths []string) {
	cli.assertNoError(filepath.WalkDir(cli.workspace, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if !slices.Contains([]string{".md", ".json"}, filepath.Ext(path)) {
			paths = append(paths, path)
		}
		return nil
	}))
	return paths
}

// webhookReceiver records webhook deliveries by message ID.
type webhookReceiver struct {
	mu                sync.Mutex
	deliveryCountByID map[string]int
	payloads          strings.Builder
}

func (cli *cliHarness) addWebhookReceiver() *webhookReceiver {
	receiver := &webhookReceiver{deliveryCountByID: map[string]int{}}
	cli.addChannel("webhook", map[string]string{"url": cli.startHTTPServer(receiver), "secret": "a-secret-for-the-test"})
	return receiver
}

func (r *webhookReceiver) ServeHTTP(_ http.ResponseWriter, request *http.Request) {
	var payload json.RawMessage
	if err := json.NewDecoder(request.Body).Decode(&payload); err != nil {
		return
	}
	r.mu.Lock()
	r.deliveryCountByID[request.Header.Get("webhook-id")]++
	r.payloads.Write(payload)
	r.mu.Unlock()
	// Delay the response, so that a kill can occur after the engine sends and before it records the delivery.
	time.Sleep(5 * time.Millisecond)
}

// summarizeDeliveries returns the concatenated payloads, the number of distinct message IDs and the
// number of repeated deliveries.
func (r *webhookReceiver) summarizeDeliveries() (payloads string, distinctCount, duplicateCount int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, deliveryCount := range r.deliveryCountByID {
		duplicateCount += deliveryCount - 1
	}
	return r.payloads.String(), len(r.deliveryCountByID), duplicateCount
}
