//go:build integration && unix

// Package integration tests the systole program against real model servers. Run it with `make integration`.
package integration

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

const serverStartTimeout = 5 * time.Minute

// chatMLTemplate gives Ollama the tool-call format of SmolLM3 and Qwen. Ollama does not use the
// Jinja template in a GGUF file.
const chatMLTemplate = `<|im_start|>system
{{ .System }}
{{- if .Tools }}

You may call these functions:
<tools>
{{- range .Tools }}
{"type": "function", "function": {{ json .Function }}}
{{- end }}
</tools>

For each function call, return a json object with function name and arguments within <tool_call></tool_call> XML tags:
<tool_call>
{"name": <function-name>, "arguments": <args-json-object>}
</tool_call>
{{- end }}<|im_end|>
{{ range .Messages }}
{{- if or (eq .Role "user") (eq .Role "tool") }}<|im_start|>user
{{ .Content }}<|im_end|>
{{ else if eq .Role "assistant" }}<|im_start|>assistant
{{ if .Content }}{{ .Content }}
{{- else if .ToolCalls }}<tool_call>
{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ json .Function.Arguments }}}
{{ end }}</tool_call>
{{- end }}<|im_end|>
{{ end }}
{{- end }}<|im_start|>assistant
<think>

</think>
`

func requireVariable(t *testing.T, name string) string {
	value := os.Getenv(name)
	if value == "" {
		t.Fatalf("%s is not set; run `make integration`", name)
	}
	return value
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// buildEnvironment returns variables plus a temporary HOME, and none of the user's settings or keys.
func buildEnvironment(t *testing.T, variables ...string) []string {
	return append(variables, "PATH="+os.Getenv("PATH"), "HOME="+t.TempDir())
}

func findFreePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	requireNoError(t, err)
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

// startServer starts command in its own process group, which it kills at the end of the test, and
// waits until healthURL returns 200.
func startServer(t *testing.T, command *exec.Cmd, healthURL string) {
	logFile, err := os.Create(filepath.Join(t.TempDir(), "server.log"))
	requireNoError(t, err)
	command.Stdout, command.Stderr = logFile, logFile
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	requireNoError(t, command.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
		_ = command.Wait()
		_ = logFile.Close()
		if log, _ := os.ReadFile(logFile.Name()); t.Failed() {
			t.Logf("end of the server's log:\n%s", log[max(len(log)-2000, 0):])
		}
	})
	for deadline := time.Now().Add(serverStartTimeout); time.Now().Before(deadline); time.Sleep(time.Second) {
		if response, err := http.Get(healthURL); err == nil {
			_ = response.Body.Close()
			if response.StatusCode == http.StatusOK {
				return
			}
		}
	}
	t.Fatalf("%s did not answer within %s", command.Path, serverStartTimeout)
}

// startLlamaCpp returns the server's origin.
func startLlamaCpp(t *testing.T) string {
	port := findFreePort(t)
	command := exec.Command(requireVariable(t, "LLAMA_SERVER"), "--model", requireVariable(t, "MODEL_GGUF"), "--host", "127.0.0.1", "--port", port,
		"--jinja", "--temp", "0", "--predict", "300", "--parallel", "1", "--ctx-size", "8192", "--reasoning", "off", "--threads", getThreadCount())
	command.Env = buildEnvironment(t)
	origin := "http://127.0.0.1:" + port
	startServer(t, command, origin+"/health")
	return origin
}

// getThreadCount returns MODEL_THREADS, or 0 for the server's default. On a busy machine, more
// threads than idle cores are very slow.
func getThreadCount() string { return cmp.Or(os.Getenv("MODEL_THREADS"), "0") }

// startOllama serves modelPath as testModelName at Ollama's default context size, and returns the origin.
func startOllama(t *testing.T, modelPath string) string {
	program, address := requireVariable(t, "OLLAMA"), "127.0.0.1:"+findFreePort(t)
	environment := buildEnvironment(t, "OLLAMA_HOST="+address, "OLLAMA_NO_CLOUD=1")
	serve := exec.Command(program, "serve")
	serve.Env = environment
	startServer(t, serve, "http://"+address+"/api/version")

	modelfilePath := filepath.Join(t.TempDir(), "Modelfile")
	modelfile := strings.Join([]string{
		"FROM " + modelPath, `TEMPLATE """` + chatMLTemplate + `"""`,
		"PARAMETER temperature 0", "PARAMETER num_predict 300", "PARAMETER num_thread " + getThreadCount(),
	}, "\n")
	requireNoError(t, os.WriteFile(modelfilePath, []byte(modelfile), 0o600))
	create := exec.Command(program, "create", testModelName, "-f", modelfilePath)
	create.Env = environment
	if output, err := create.CombinedOutput(); err != nil {
		t.Fatalf("ollama create: %v\n%s", err, output)
	}
	return "http://" + address
}

const testModelName = "integration"

// exchange is one completion request with its response.
type exchange struct {
	requestBody, responseBody string
	status                    int
}

// testEnv is an agent whose model requests pass through a recording reverse proxy.
type testEnv struct {
	t           *testing.T
	environment []string
	workspace   string
	// editRequest, if set, changes the fields of each completion request.
	editRequest func(fields map[string]json.RawMessage)

	mu        sync.Mutex
	exchanges []exchange
}

func newTestEnv(t *testing.T, serverOrigin string) *testEnv {
	env := &testEnv{t: t, workspace: t.TempDir(), environment: buildEnvironment(t, "SYSTOLE_HOME="+t.TempDir())}
	target, err := url.Parse(serverOrigin)
	requireNoError(t, err)
	recorder := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }, Transport: env})
	t.Cleanup(recorder.Close)
	env.runSystole("init", "--workspace", env.workspace, "notify_channel=ui",
		"model.base_url="+recorder.URL+"/v1", "model.name="+testModelName, "model.timeout_seconds=3600")
	return env
}

func (env *testEnv) RoundTrip(request *http.Request) (*http.Response, error) {
	if !strings.HasSuffix(request.URL.Path, "/chat/completions") {
		return http.DefaultTransport.RoundTrip(request)
	}
	requestBody, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	if env.editRequest != nil {
		var fields map[string]json.RawMessage
		if err := json.Unmarshal(requestBody, &fields); err != nil {
			return nil, err
		}
		env.editRequest(fields)
		requestBody, _ = json.Marshal(fields) // The values were just decoded.
	}
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(requestBody)), int64(len(requestBody))
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	responseBody, err := io.ReadAll(response.Body)
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(responseBody))
	env.t.Logf("HTTP %d, %d prompt tokens: %s", response.StatusCode,
		gjson.GetBytes(responseBody, "usage.prompt_tokens").Int(), gjson.GetBytes(responseBody, "choices.0.message").Raw)
	env.mu.Lock()
	defer env.mu.Unlock()
	env.exchanges = append(env.exchanges, exchange{requestBody: string(requestBody), responseBody: string(responseBody), status: response.StatusCode})
	return response, err
}

func (env *testEnv) listExchanges() []exchange {
	env.mu.Lock()
	defer env.mu.Unlock()
	return slices.Clone(env.exchanges)
}

func (env *testEnv) writeFile(name, text string) {
	requireNoError(env.t, os.WriteFile(filepath.Join(env.workspace, name), []byte(text), 0o600))
}

// runSystole returns the JSON output of a command, and fails the test if the command fails.
func (env *testEnv) runSystole(args ...string) gjson.Result {
	env.t.Helper()
	command := exec.Command(requireVariable(env.t, "SYSTOLE_PROGRAM"), append(args, "--json")...)
	command.Env = env.environment
	var stderr bytes.Buffer
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		env.t.Fatalf("systole %s: %v\n%s%s", strings.Join(args, " "), err, output, &stderr)
	}
	return gjson.ParseBytes(output)
}
