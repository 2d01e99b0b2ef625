package transcript_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"

	"systole/backend/integration/transcript"
	"systole/backend/integration/transcript/transcripttest"
)

var (
	sourceKinds = []string{transcript.OpenClaw, transcript.ClaudeCode, transcript.Codex}
	baseTime    = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
)

type testReporter interface {
	Helper()
	Fatal(...any)
}

func requireNoError(t testReporter, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// incrementalReader reads a source repeatedly with saved cursors, and deduplicates messages by ID.
type incrementalReader struct {
	kind, root     string
	projects       []string
	cursors        map[string]transcript.Cursor
	seenIDs        map[int64]bool
	errorMessages  []string
	messages       []transcript.Message
	duplicateCount int
}

func newIncrementalReader(kind, root string) *incrementalReader {
	return &incrementalReader{kind: kind, root: root, cursors: map[string]transcript.Cursor{}, seenIDs: map[int64]bool{}}
}

// readNewMessages returns the new messages as "u:text" and "a:text".
func (r *incrementalReader) readNewMessages(t testReporter) (texts []string) {
	t.Helper()
	source, err := transcript.Open(r.kind, r.root, r.projects)
	requireNoError(t, err)
	defer source.Close()
	transcripts, err := source.Scan()
	requireNoError(t, err)
	slices.SortFunc(transcripts, func(first, second transcript.Transcript) int { return strings.Compare(first.Key, second.Key) })
	for _, file := range transcripts {
		result, err := source.Read(context.Background(), file, r.cursors[file.Key], func(message transcript.Message) error {
			if r.seenIDs[message.ID] {
				r.duplicateCount++
				return nil
			}
			r.seenIDs[message.ID] = true
			texts = append(texts, string(message.Role[0])+":"+message.Text)
			r.messages = append(r.messages, message)
			return nil
		})
		requireNoError(t, err)
		r.cursors[file.Key] = result.Cursor
		for _, recordErr := range result.Errors {
			r.errorMessages = append(r.errorMessages, recordErr.Error())
		}
	}
	return texts
}

func assertStrings(t testReporter, actual []string, expected ...string) {
	t.Helper()
	if !slices.Equal(actual, expected) {
		t.Fatal(fmt.Sprintf("actual   %.300q\nexpected %.300q", actual, expected))
	}
}

func writeFile(t testReporter, path, text string) {
	t.Helper()
	requireNoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	requireNoError(t, os.WriteFile(path, []byte(text), 0o644))
}

func compressText(text string) string {
	encoder, _ := zstd.NewWriter(nil)
	return string(encoder.EncodeAll([]byte(text), nil))
}

// hashFiles returns the path and SHA-256 hash of every file under root.
func hashFiles(t testReporter, root string) (files []string) {
	requireNoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			data, _ := os.ReadFile(path)
			files = append(files, fmt.Sprintf("%s %x", path, sha256.Sum256(data)))
		}
		return err
	}))
	return files
}

func TestRead_YieldsExactlyTheGeneratedMessages(t *testing.T) {
	for _, kind := range sourceKinds {
		root := t.TempDir()
		stats, err := transcripttest.Generate(root, kind, 8<<20, 1)
		requireNoError(t, err)
		reader := newIncrementalReader(kind, root)
		reader.readNewMessages(t)
		var textBytes int64
		for _, message := range reader.messages {
			textBytes += int64(len(message.Text))
		}
		if len(reader.messages) != stats.MessageCount || textBytes != stats.TextBytes || reader.errorMessages != nil {
			t.Errorf("%s: read %d messages of %d bytes, with %q; wrote %+v", kind, len(reader.messages), textBytes, reader.errorMessages, stats)
		}
		if textRatio := float64(textBytes) / float64(stats.Bytes); textRatio < 0.01 || textRatio > 0.07 {
			t.Errorf("%s: message text is %.1f%% of the bytes, expected 1%% to 7%%", kind, 100*textRatio)
		}
	}
}

func TestRead_GrowingFileYieldsEachMessageOnce(t *testing.T) {
	parentDirectory := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		root, err := os.MkdirTemp(parentDirectory, "")
		requireNoError(t, err)
		session := &transcripttest.Session{Kind: rapid.SampledFrom(sourceKinds).Draw(t, "kind"), ID: "s1"}
		var content string
		var expected, actual []string
		for i, text := range rapid.SliceOfN(rapid.StringMatching(`[a-c好]([a-c"\\{}好\n ]{0,20}[a-c])?`), 1, 8).Draw(t, "texts") {
			timestamp := baseTime.Add(time.Duration(i) * time.Second)
			content += session.FormatUserMessage(timestamp, text) + session.FormatToolCall(timestamp, text, text) + session.FormatAssistantMessage(timestamp, text)
			expected = append(expected, "u:"+text, "a:"+text)
		}
		if rapid.Bool().Draw(t, "windows") {
			content = "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n")
		}
		offsets := rapid.SliceOfN(rapid.IntRange(0, len(content)), 0, 6).Draw(t, "offsets")
		offsets = append(offsets, strings.LastIndexByte(content, '}')+1, len(content))
		slices.Sort(offsets)
		reader := newIncrementalReader(session.Kind, root)
		for _, offset := range offsets {
			writeFile(t, session.GetPath(root), content[:offset])
			actual = append(actual, reader.readNewMessages(t)...)
		}
		assertStrings(t, actual, expected...)
		assertStrings(t, reader.errorMessages)
		if reader.duplicateCount > 0 {
			t.Fatalf("read %d messages again", reader.duplicateCount)
		}
	})
}

func TestRead_HandlesRewriteRenameAndCompression(t *testing.T) {
	root, session := t.TempDir(), &transcripttest.Session{Kind: transcript.OpenClaw, ID: "s1"}
	firstExchange := session.FormatUserMessage(baseTime, "one") + session.FormatAssistantMessage(baseTime, "two")
	writeFile(t, session.GetPath(root), firstExchange+session.FormatUserMessage(baseTime, "[OpenClaw heartbeat poll]")+session.FormatAssistantMessage(baseTime, "HEARTBEAT_OK"))
	reader := newIncrementalReader(session.Kind, root)
	assertStrings(t, reader.readNewMessages(t), "u:one", "a:two")

	// Replace the heartbeat with an exchange of exactly the same length.
	content := firstExchange + session.FormatUserMessage(baseTime, "twenty-five characters...") + session.FormatAssistantMessage(baseTime, "twelve chars")
	writeFile(t, session.GetPath(root), content)
	assertStrings(t, reader.readNewMessages(t), "u:twenty-five characters...", "a:twelve chars")

	requireNoError(t, os.Remove(session.GetPath(root)))
	writeFile(t, session.GetPath(root)+".deleted.2026-03-02T13-00-00Z.ab12.zst", compressText(content+session.FormatUserMessage(baseTime, "last")))
	assertStrings(t, reader.readNewMessages(t), "u:last")
}

func TestRead_ReportsCorruptRecordsAndContinues(t *testing.T) {
	root, session := t.TempDir(), &transcripttest.Session{Kind: transcript.ClaudeCode, ID: "s1"}
	oversizedRecord := `{"type":"user","message":{"content":"` + strings.Repeat("a", transcript.MaxRecordBytes) + "\"}}\n"
	longText := strings.Repeat("long ", 200_000) + "end"
	requireNoError(t, session.AppendRecords(root, session.FormatUserMessage(baseTime, "one"), "\x00\x00\n", `{"type":"user","message":{}`+"\n", `{"type":"new-kind"}`+"\n", oversizedRecord,
		session.FormatToolCall(baseTime, longText, longText), session.FormatUserMessage(baseTime, longText)))
	corruptSession := &transcripttest.Session{Kind: transcript.ClaudeCode, ID: "s2"}
	writeFile(t, corruptSession.GetPath(root)+".zst", "not zstd")
	reader := newIncrementalReader(session.Kind, root)
	assertStrings(t, reader.readNewMessages(t), "u:one", "u:"+longText)
	assertStrings(t, reader.errorMessages, session.GetPath(root)+": line 2 is not a JSON record", session.GetPath(root)+": line 3 is not a JSON record",
		session.GetPath(root)+": line 5 is over the limit of 64 MiB", corruptSession.GetPath(root)+".zst: line 0 cannot be decompressed from here on")
}

func TestRead_FiltersByProject(t *testing.T) {
	for _, kind := range sourceKinds {
		root := t.TempDir()
		for _, name := range []string{"app", "app-secret"} {
			session := &transcripttest.Session{Kind: kind, ID: name, Project: "/home/user/" + name}
			requireNoError(t, session.AppendRecords(root, session.FormatUserMessage(baseTime, name)))
		}
		for _, project := range []string{"/home/user/app", "/home/user/app/", "app"} {
			reader := newIncrementalReader(kind, root)
			reader.projects = []string{project}
			assertStrings(t, reader.readNewMessages(t), "u:app")
		}
	}
}

func TestScan_ListsOnlyConversationFiles(t *testing.T) {
	root, linkTarget := t.TempDir(), filepath.Join(t.TempDir(), "linked.jsonl")
	writeFile(t, linkTarget, "{}")
	for _, name := range []string{"a.jsonl", "a-topic-7.jsonl", "b.jsonl.reset.2026-02-27T15-29-48.817Z", "c.jsonl.deleted.2026-02-27T15-29-48Z",
		"a.trajectory.jsonl", "a.checkpoint.1f.jsonl", "a.jsonl.bak.2026-02-27T15-29-48Z", "a.jsonl.lock", "sessions.json"} {
		writeFile(t, filepath.Join(root, "sessions", name), "{}")
	}
	_ = os.Symlink(linkTarget, filepath.Join(root, "sessions", "link.jsonl"))
	source, _ := transcript.Open(transcript.OpenClaw, root, nil)
	transcripts, err := source.Scan()
	requireNoError(t, err)
	var actual []string
	for _, file := range transcripts {
		actual = append(actual, file.Name+" "+string(file.State))
	}
	slices.Sort(actual)
	assertStrings(t, actual, "a active", "a-topic-7 active", "b reset", "c deleted")
}

func TestDiscoverSources_FindsAndResolvesDefaultDirectories(t *testing.T) {
	home, _ := filepath.EvalSymlinks(t.TempDir())
	for _, directory := range []string{".openclaw/agents/main/sessions", ".claude/projects", ".codex/sessions"} {
		requireNoError(t, os.MkdirAll(filepath.Join(home, directory), 0o755))
	}
	var actual []string
	for _, source := range transcript.DiscoverSources(home, func(string) string { return "" }) {
		actual = append(actual, source.Kind+" "+filepath.ToSlash(strings.TrimPrefix(source.Path, home)))
	}
	assertStrings(t, actual, "openclaw /.openclaw/agents/main", "claude-code /.claude/projects", "codex /.codex/sessions")
	if path, _ := transcript.ResolveDirectory(transcript.Codex, filepath.Join(home, ".codex")); filepath.Base(path) != "sessions" {
		t.Errorf("the Codex home directory resolved to %q", path)
	}
	for kind, path := range map[string]string{"gemini": home, "codex": filepath.Join(home, "none"), "openclaw": filepath.Join(home, ".openclaw"), "claude-code": "relative"} {
		if _, err := transcript.ResolveDirectory(kind, path); err == nil {
			t.Errorf("%s %s was accepted", kind, path)
		}
	}
}

func FuzzRead(f *testing.F) {
	for i, kind := range sourceKinds {
		session := &transcripttest.Session{Kind: kind, ID: "s1"}
		f.Add(uint8(i), session.FormatUserMessage(baseTime, "one")+session.FormatToolCall(baseTime, "in", "out")+session.FormatAssistantMessage(baseTime, "two"))
	}
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, kind uint8, text string) {
		writeFile(t, filepath.Join(root, "s.jsonl"), text)
		reader := newIncrementalReader(sourceKinds[int(kind)%len(sourceKinds)], root)
		reader.readNewMessages(t)
		assertStrings(t, reader.readNewMessages(t))
	})
}
