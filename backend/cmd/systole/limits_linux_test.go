package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/sys/unix"

	"systole/backend/api/checklistapi"
	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/integration/llm/llmtest"
	"systole/backend/integration/transcript"
	"systole/backend/integration/transcript/transcripttest"
)

const kib, mib = 1 << 10, 1 << 20

// newResourceLimitedHarness starts an engine that is limited to 1 GiB of data and 30 s of CPU time. It
// fails the test if that engine is no longer running at cleanup.
func newResourceLimitedHarness(t *testing.T) *cliHarness {
	cli := newCLIHarness(t).initAgent()
	serve := cli.newServeCommand(binaryPath)
	cli.startForegroundEngine(serve).Close()
	for resource, limit := range map[int]uint64{unix.RLIMIT_DATA: 1024 * mib, unix.RLIMIT_CPU: 30} {
		cli.assertNoError(unix.Prlimit(serve.Process.Pid, resource, &unix.Rlimit{Cur: limit, Max: limit}, nil))
	}
	cli.Cleanup(func() {
		cli.assertEqual(cli.getStatus().EnginePID, &serve.Process.Pid)
		status := cli.readFile(fmt.Sprintf("/proc/%d/status", serve.Process.Pid))
		_, peakMemory, _ := strings.Cut(status, "VmHWM:")
		cli.runCommand("quit")
		cli.assertNoError(serve.Wait())
		t.Logf("engine CPU time %v, peak resident memory %s KiB", serve.ProcessState.UserTime()+serve.ProcessState.SystemTime(), strings.Fields(peakMemory)[0])
	})
	return cli
}

// padToSize returns exactly size bytes: repetitions of unit followed by suffix.
func padToSize(unit, suffix string, size int) string {
	return strings.Repeat(unit, size/len(unit)+1)[:size-len(suffix)] + suffix
}

func TestLimit_ChecklistSize(t *testing.T) {
	cli := newResourceLimitedHarness(t)
	for _, unit := range []string{"> ", "[(`", "<!--", "1 ", "|a"} {
		cli.writeChecklist(padToSize(unit, "\n", mib))
		cli.runCommand("checklist")
	}
	cli.writeChecklist(padToSize("\n", "- Check the backup\n", mib))
	cli.assertEqual(len(queryJSON[checklistapi.Checklist](cli, "checklist").Items), 1)
	cli.writeChecklist(padToSize("- a\n", "\n", mib+1))
	cli.assertCommandFails(2, "limit of 1 MiB", "checklist")
	cli.runCommand("wake", "all else goes on")
	tickOutput := cli.runCommand("tick")
	cli.assertContains(tickOutput, "limit of 1 MiB")
	cli.assertContains(cli.runCommand("alerts"), "all else goes on")
}

func TestLimit_TextSize(t *testing.T) {
	cli := newResourceLimitedHarness(t)
	for _, command := range [][]string{{"remind", "-"}, {"wake", "-"}, {"tasks", "add", "-"}, {"chat"}} {
		cli.runExpectingStatus(0, "remind me tomorrow at 9am to add"+padToSize(" 1", "", 256*kib-32), command...)
		_, errorOutput := cli.runExpectingStatus(2, padToSize("1 ", "1", 256*kib+1), command...)
		cli.assertContains(errorOutput, "256 KiB")
	}
	cli.assertEqual([]int{len(cli.listTaskTitles()), len(cli.listAlerts(heartbeat.SourceEvent))}, []int{3, 1})
	_, errorOutput := cli.runExpectingStatus(2, padToSize("at 9am, ", "", 32*kib), "remind", "-")
	cli.assertEqual(len(errorOutput) < 400, true)
}

func TestLimit_APIBodySize(t *testing.T) {
	cli := newResourceLimitedHarness(t)
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("unix", cli.dataDir.SocketPath())
	}}}
	for size, expected := range map[int]string{256 * kib: `"running"`, 256*kib + 1: "256 KiB"} {
		response, err := client.Post("http://systole/v1/status", "application/json", strings.NewReader(padToSize(" ", `{"agent":"main"}`, size)))
		cli.assertNoError(err)
		body, _ := io.ReadAll(response.Body)
		cli.assertNoError(response.Body.Close())
		cli.assertContains(string(body), expected)
	}
}

func TestLimit_TranscriptRecordSize(t *testing.T) {
	cli := newResourceLimitedHarness(t)
	directory, sentAt := filepath.Join(cli.homeDir, "transcripts"), time.Now()
	for id, size := range map[string]int{"under": 64 * mib, "over": 64*mib + 3} {
		session := &transcripttest.Session{Kind: transcript.OpenClaw, ID: id}
		cli.assertNoError(session.AppendRecords(directory, session.FormatUserMessage(sentAt, "Opening of "+id)))
		record := session.FormatAssistantMessage(sentAt, "Reply of "+id+"…")
		cli.assertNoError(session.AppendRecords(directory, strings.Replace(record, "…", padToSize(" word", "", size-len(record)+len("…\n")), 1), session.FormatUserMessage(sentAt, "Closing of "+id)))
	}
	cli.runCommand("sources", "add", "openclaw", directory)
	cli.assertContains(cli.runCommand("memory", "sync"), "64 MiB")
	for text, expected := range map[string]int{"Reply of under": 1, "Reply of over": 0, "Closing of over": 1} {
		cli.assertEqual(strings.Count(cli.runCommand("memory", "show", sentAt.UTC().Format(time.DateOnly)), text), expected)
	}
}

func TestLimit_DecompressedRecordSize(t *testing.T) {
	cli := newResourceLimitedHarness(t)
	directory, session := filepath.Join(cli.homeDir, "transcripts"), &transcripttest.Session{Kind: transcript.Codex, ID: "bomb"}
	cli.assertNoError(session.AppendRecords(directory, session.FormatUserMessage(time.Now(), "Before the bomb")))
	encoder, err := zstd.NewWriter(nil)
	cli.assertNoError(err)
	compressFrame := func(text string) []byte { return encoder.EncodeAll([]byte(text), nil) }
	compressed := append(compressFrame(cli.readFile(session.GetPath(directory))), bytes.Repeat(compressFrame(strings.Repeat("a", mib)), 2048)...)
	cli.writeFile(session.GetPath(directory)+".zst", string(append(compressed, compressFrame("\n"+session.FormatUserMessage(time.Now(), "After the bomb"))...)))
	cli.assertNoError(os.Remove(session.GetPath(directory)))
	cli.runCommand("sources", "add", "codex", directory)
	cli.assertContains(cli.runCommand("memory", "sync"), "64 MiB")
	cli.assertContains(cli.runCommand("memory", "search", "bomb"), "After the bomb")
}

func TestLimit_ModelReplySizeAndToolRounds(t *testing.T) {
	cli := newResourceLimitedHarness(t)
	model := cli.startModelServer()
	for _, size := range []int{mib, mib + 1} {
		body, _ := json.Marshal(map[string]any{"choices": []any{map[string]any{"finish_reason": "stop", "message": map[string]string{"content": "HEARTBEAT_OK"}}}})
		model.SetReply(llmtest.Reply{Handler: func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, padToSize(" ", string(body), size)) }})
		cli.assertEqual(strings.Contains(cli.runCommand("tick", "--fresh"), "limit of 1 MiB"), size > mib)
	}
	for _, roundCount := range []int{8, 9} {
		model.SetScript(func(request llmtest.Request) llmtest.Reply {
			if completedRounds := strings.Count(request.Body, `"role":"tool"`); completedRounds < roundCount {
				return llmtest.Reply{Tool: "list_dir", Arguments: fmt.Sprintf(`{"path": "d%d"}`, completedRounds)}
			}
			return llmtest.Reply{Text: "HEARTBEAT_OK"}
		})
		cli.assertEqual(strings.Contains(cli.runCommand("tick", "--fresh"), "limit of 8 rounds"), roundCount > 8)
	}
}

func TestLimit_WebPageAndCommandOutputSize(t *testing.T) {
	cli := newResourceLimitedHarness(t)
	cli.startModelServer()
	pagePath := cli.writeFile(filepath.Join(cli.workspace, "page"), "")
	siteURL := cli.startHTTPServer(http.FileServer(http.Dir(cli.workspace)))
	cli.writeChecklist("- Read " + siteURL + "/page and tell me of news\n- Run `cat page` and mention anything odd\n")
	cli.runCommand("tick")
	cli.runCommand("grants", "approve", "1")
	cli.runCommand("grants", "approve", "2")
	for size, expected := range map[int]int{8 * mib: 0, 8*mib + 1: 2} {
		cli.writeFile(pagePath, padToSize("a line\n", "", size))
		cli.runCommand("tick", "--fresh")
		cli.assertEqual(strings.Count(fmt.Sprint(queryJSON[[]grantapi.AuditEntry](cli, "audit")[:2]), "limit of 8 MiB"), expected)
	}
}
