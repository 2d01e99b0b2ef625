//go:build unix

package mcp

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	mcpsdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"systole/backend/api/heartbeat"
	"systole/backend/api/mcpapi"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/evidence"
	"systole/backend/store"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "serve" {
		runFakeServer()
		return
	}
	m.Run()
}

// runFakeServer is a non-conforming stdio server: it prints a banner, ignores unknown requests, and
// keeps running after its stdin closes.
func runFakeServer() {
	fmt.Println("Listening on stdio")
	for scanner := bufio.NewScanner(os.Stdin); scanner.Scan(); {
		request := gjson.Parse(scanner.Text())
		writeResponse := func(jsonMember string) {
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.Get("id").Raw, jsonMember)
		}
		writeTextResult := func(text string) {
			writeResponse(fmt.Sprintf(`"result":{"content":[{"type":"text","text":%q}]}`, text))
		}
		switch request.Get("method").String() + " " + request.Get("params.name").String() {
		case "initialize ":
			writeResponse(`"result":{"protocolVersion":"2024-11-05","capabilities":{"tools":{}},"serverInfo":{"name":"fake","version":"1"}}`)
		case "tools/list ":
			writeResponse(`"result":{"tools":[{"name":"env","inputSchema":{"type":"object"}}]}`)
		case "tools/call env":
			writeTextResult(strings.Join(os.Environ(), "\n"))
		case "tools/call fork":
			child := exec.Command("sleep", "600")
			_ = child.Start()
			writeTextResult(fmt.Sprint(os.Getpid(), " ", child.Process.Pid))
		case "tools/call oversized":
			writeTextResult(strings.Repeat("x", 9<<20))
		case "tools/call reject":
			writeResponse(`"error":{"code":-32602,"message":"no such mailbox"}`)
		case "tools/call crash":
			fmt.Fprintln(os.Stderr, "starting\nerror: login failed with", os.Getenv("PASS"))
			os.Exit(3)
		}
	}
	time.Sleep(time.Minute)
}

type fakeSecretStore map[string]string

func (s fakeSecretStore) Put(name, value string) (string, error) {
	s[name] = value
	return "file", nil
}

func (s fakeSecretStore) Get(name, _ string) (string, error) { return s[name], nil }

func (s fakeSecretStore) Delete(name, _ string) error {
	delete(s, name)
	return nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newTestRegistry(t *testing.T) Registry {
	db := must(store.Open(filepath.Join(t.TempDir(), "db")))
	t.Cleanup(func() { db.Close() })
	config := heartbeat.NewDefaultConfig(locale.Locale{})
	config.Workspace = t.TempDir()
	if err := db.SaveAgent(store.Agent{ID: "main", Config: config}); err != nil {
		t.Fatal(err)
	}
	return Registry{Store: db, Secrets: fakeSecretStore{}, Transport: http.DefaultTransport, Agent: "main", Config: config, Now: func() instant.Time { return 1 }}
}

// addFakeServer adds this test binary, running runFakeServer, as the server "mail".
func addFakeServer(t *testing.T, registry Registry, password string, extraArgs ...string) mcpapi.Server {
	command := append([]string{must(os.Executable()), "serve"}, extraArgs...)
	return must(registry.AddServer(t.Context(), mcpapi.AddRequest{Name: "mail", Command: command, Env: map[string]string{"PASS": password}}))
}

// callTools calls each tool of the server "mail" in one ToolSet. timeout applies to each call.
func callTools(t *testing.T, registry Registry, timeout time.Duration, toolNames ...string) ([]evidence.Snapshot, heartbeat.Report) {
	toolSet := must(registry.OpenToolSet())
	var snapshots []evidence.Snapshot
	for _, toolName := range toolNames {
		ctx, cancel := context.WithTimeout(t.Context(), timeout)
		snapshots = append(snapshots, toolSet.CallTool(ctx, heartbeat.NewToolCallRef("mail/"+toolName, "{}")))
		cancel()
	}
	report, _, err := toolSet.Close()
	return snapshots, must(report, err)
}

func assertContains(t *testing.T, text, substring string) {
	t.Helper()
	if !strings.Contains(text, substring) {
		t.Errorf("%q is missing from %.500q", substring, text)
	}
}

func assertNotContains(t *testing.T, text, substring string) {
	t.Helper()
	if strings.Contains(text, substring) {
		t.Errorf("%q is in %.500q", substring, text)
	}
}

func waitForProcessExit(t *testing.T, pid string) {
	t.Helper()
	deadline := time.Now().Add(10 * time.Second)
	for isProcessRunning(pid) {
		if time.Now().After(deadline) {
			t.Fatalf("process %s is still running", pid)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// isProcessRunning returns false for a zombie process.
func isProcessRunning(pid string) bool {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	return syscall.Kill(must(strconv.Atoi(pid)), 0) == nil && !strings.Contains(string(stat), ") Z ")
}

func TestToolSet_IsolatesEnvironmentAndKillsProcesses(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "systole's own")
	registry := newTestRegistry(t)
	addFakeServer(t, registry, "open sesame")
	snapshots, report := callTools(t, registry, time.Minute, "reject", "env", "fork")
	assertContains(t, snapshots[0].FormatError(), "no such mailbox")
	assertContains(t, snapshots[1].Text, "PASS=[hidden]")
	assertNotContains(t, snapshots[1].Text, "OPENAI_API_KEY")
	assertContains(t, string(report.State), "ok")
	serverPID, childPID, _ := strings.Cut(snapshots[2].Text, " ")
	waitForProcessExit(t, serverPID)
	waitForProcessExit(t, childPID)
}

func TestToolSet_ReportsServerFailureForRestOfBeat(t *testing.T) {
	for toolName, expectedCause := range map[string]string{"crash": "exit status 3", "oversized": "8 MiB", "hang": "time limit"} {
		t.Run(toolName, func(t *testing.T) {
			t.Parallel()
			registry := newTestRegistry(t)
			addFakeServer(t, registry, "open sesame")
			timeout := time.Minute
			if toolName == "hang" {
				timeout = time.Second
			}
			snapshots, report := callTools(t, registry, timeout, toolName, "env")
			assertContains(t, snapshots[0].FormatError(), expectedCause)
			assertContains(t, snapshots[1].FormatError(), expectedCause)
			const crashOutput = "login failed with [hidden]"
			if toolName == "crash" {
				assertContains(t, report.Findings[0].Content, crashOutput)
			} else {
				assertNotContains(t, report.Findings[0].Content, crashOutput)
			}
			assertContains(t, must(registry.ListServers())[0].Problem, expectedCause)

			callTools(t, registry, time.Minute, "env")
			assertNotContains(t, must(registry.ListServers())[0].Problem, expectedCause)
		})
	}
}

func TestAddServer_KeepsGrantsOnlyWhenSecretsAloneChange(t *testing.T) {
	t.Parallel()
	registry := newTestRegistry(t)
	addFakeServer(t, registry, "first one")
	must(registry.DecideToolGrant("mail", "env", "approve_action"))
	must(registry.DecideToolGrant("mail", "env", "approve"))
	assertContains(t, string(addFakeServer(t, registry, "second one").Tools[0].Granted), "check")

	_, err := registry.AddServer(t.Context(), mcpapi.AddRequest{Name: "mail", Command: []string{"true"}})
	if err == nil || len(must(registry.OpenToolSet()).Tools) != 1 {
		t.Error("a replacement that does not respond must fail and keep the old server; error:", err)
	}

	assertNotContains(t, string(addFakeServer(t, registry, "third one", "--other").Tools[0].Granted), "check")
	if secrets := registry.Secrets.(fakeSecretStore); len(secrets) != 1 {
		t.Error("expected only the last secret, actual", secrets)
	}
}

// startHTTPServer serves the tool "count" to the bearer token "sesame", and has paths that
// misbehave. stop may be called before the test ends.
func startHTTPServer(t *testing.T) (baseURL string, stop func()) {
	mcpServer := mcpsdk.NewServer(&mcpsdk.Implementation{Name: "mail"}, nil)
	mcpsdk.AddTool(mcpServer, &mcpsdk.Tool{Name: "count"}, func(context.Context, *mcpsdk.CallToolRequest, struct{}) (*mcpsdk.CallToolResult, any, error) {
		return &mcpsdk.CallToolResult{Content: []mcpsdk.Content{&mcpsdk.TextContent{Text: "done"}}}, map[string]int{"unread": 2}, nil
	})
	mcpHandler := mcpsdk.NewStreamableHTTPHandler(func(*http.Request) *mcpsdk.Server { return mcpServer }, nil)
	redirectTarget := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	t.Cleanup(redirectTarget.Close)
	stopped := make(chan struct{})
	httpServer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/moved":
			http.Redirect(w, r, redirectTarget.URL, http.StatusTemporaryRedirect)
		case r.URL.Path == "/page":
			fmt.Fprint(w, "<html>Welcome</html>")
		case r.URL.Path == "/hang":
			<-stopped
		case r.Header.Get("Authorization") != "Bearer sesame":
			w.WriteHeader(http.StatusUnauthorized)
		default:
			mcpHandler.ServeHTTP(w, r)
		}
	}))
	stop = sync.OnceFunc(func() {
		close(stopped)
		httpServer.Close()
	})
	t.Cleanup(stop)
	return httpServer.URL, stop
}

func TestHTTPServer_ReportsErrorsWithoutLeakingURL(t *testing.T) {
	t.Parallel()
	const urlSecret = "in-the-address"
	baseURL, stopServer := startHTTPServer(t)
	registry := newTestRegistry(t)
	for requestPath, expectedCause := range map[string]string{"/mcp?key=" + urlSecret: "HTTP 401", "/moved": "not followed", "/page": "as an MCP server", "/hang": "time limit of 1 s"} {
		caseRegistry := registry
		if requestPath == "/hang" {
			caseRegistry.Config.CommandTimeoutSeconds = 1
		}
		_, err := caseRegistry.AddServer(t.Context(), mcpapi.AddRequest{Name: "mail", URL: baseURL + requestPath})
		assertContains(t, fmt.Sprint(err), expectedCause)
		assertNotContains(t, fmt.Sprint(err), urlSecret)
	}

	added := must(registry.AddServer(t.Context(), mcpapi.AddRequest{Name: "mail", URL: baseURL + "/mcp?key=" + urlSecret, Headers: map[string]string{"Authorization": "Bearer sesame"}}))
	assertNotContains(t, fmt.Sprint(added, must(serverRecords.GetAll(registry.Store, "main"))), urlSecret)
	snapshots, _ := callTools(t, registry, time.Minute, "count")
	assertContains(t, snapshots[0].Text, "done\n"+`{"unread":2}`)

	stopServer()
	_, report := callTools(t, registry, time.Minute, "count")
	assertContains(t, report.Detail, "cannot be reached")
}

func TestBuildFunctionName_IsValidAndUnique(t *testing.T) {
	validNamePattern := regexp.MustCompile(`^[a-zA-Z][\w-]{0,63}$`)
	toolIDGenerator := rapid.StringMatching(`(a|a_|a__b|邮|件|a\.b|a_b)/(b{60})?[b_./]{1,3}`)
	rapid.Check(t, func(t *rapid.T) {
		firstID, secondID := toolIDGenerator.Draw(t, "first ID"), toolIDGenerator.Draw(t, "second ID")
		firstName, secondName := buildFunctionName(firstID), buildFunctionName(secondID)
		if !validNamePattern.MatchString(firstName) {
			t.Fatalf("%q is not a valid function name", firstName)
		}
		if firstID != secondID && firstName == secondName {
			t.Fatalf("%q and %q both become %q", firstID, secondID, firstName)
		}
	})
}
