package cli

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/spf13/cobra"
	encoding "golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/modelapi"
	"systole/backend/api/rpc"
	"systole/backend/api/taskapi"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/platform/datadir"
)

// cliHarness runs the command line against an API server whose replies each test stubs.
type cliHarness struct {
	*testing.T
	server   *rpc.Server
	stdin    string
	language locale.Language
}

func newCLIHarness(t *testing.T) *cliHarness {
	dir := t.TempDir()
	t.Setenv("SYSTOLE_HOME", dir)
	t.Setenv("HOME", dir)
	listener, err := rpc.Listen(datadir.Dir(dir))
	if err != nil {
		t.Fatal(err)
	}
	server := rpc.NewServer(rpc.Handshake{IsDaemon: true})
	go server.Serve(listener)
	t.Cleanup(server.Close)
	return &cliHarness{T: t, server: server}
}

// stubCommand makes command return reply and err. The result points to the last request received.
func stubCommand[Request, Reply any](harness *cliHarness, command rpc.Command[Request, Reply], reply Reply, err error) *Request {
	lastRequest := new(Request)
	command.Handle(harness.server, func(_ context.Context, request Request) (Reply, error) {
		*lastRequest = request
		return reply, err
	})
	return lastRequest
}

func (h *cliHarness) runCommand(expectedExitCode int, args ...string) (stdout, stderr string) {
	h.Helper()
	var stdoutBuffer, stderrBuffer strings.Builder
	invocation := &app{locale: locale.Locale{Language: h.language}, stdin: strings.NewReader(h.stdin), stdout: &stdoutBuffer, stderr: &stderrBuffer}
	invocation.host.Connect = func(ctx context.Context, dir datadir.Dir, _ time.Time) (*rpc.Client, func(), error) {
		client, err := rpc.Attach(ctx, dir, nil)
		return client, func() { client.Close() }, err
	}
	if exitCode := invocation.executeCommand(args); exitCode != expectedExitCode {
		h.Errorf("%q: exit code %d, expected %d\n%s", args, exitCode, expectedExitCode, &stderrBuffer)
	}
	return stdoutBuffer.String(), stderrBuffer.String()
}

func (h *cliHarness) assertEqual(actual, expected any) {
	h.Helper()
	if !reflect.DeepEqual(actual, expected) {
		h.Errorf("actual   %#v\nexpected %#v", actual, expected)
	}
}

func (h *cliHarness) writeConfigFile(content string) (path string) {
	path = filepath.Join(h.TempDir(), "config.json")
	h.assertEqual(os.WriteFile(path, []byte(content), 0o600), nil)
	return path
}

func TestUsageError_ExitsWithCode2AndSupportsJSON(t *testing.T) {
	harness := newCLIHarness(t)
	for _, line := range []string{
		"nonsense", "config", "config nonsense", "completion nonsense", "tick --nonsense", "tick extra", "tick --now tomorrow",
		"alerts ack", "alerts ack one", "alerts snooze 1 --for 0m", "alerts snooze 1 --for 90s", "alerts snooze 1 --for 5",
		"config set", "config set interval_minutes", "init --config missing.json", "key set", "tasks edit 1",
		"checkin backup --grace 1h", "checkin backup --every 1d --rm", "checkin backup --every -1h",
	} {
		stdout, stderr := harness.runCommand(2, strings.Fields(line+" --json")...)
		var appErr apperror.Error
		if json.Unmarshal([]byte(stderr), &appErr) != nil || appErr.Code != apperror.CodeInvalid || stdout != "" {
			t.Errorf("%s: %q, %q", line, stdout, stderr)
		}
	}
}

func TestExitCode_DependsOnErrorCode(t *testing.T) {
	for code, exitCode := range map[apperror.Code]int{apperror.CodeInvalid: 2, apperror.CodeNotFound: 2, apperror.CodeConflict: 1, apperror.CodeFailed: 1} {
		harness := newCLIHarness(t)
		stubCommand(harness, agentapi.Tick, heartbeat.Result{}, code.Errorf("no\x1b[2J", "不"))
		_, stderr := harness.runCommand(exitCode, "tick")
		harness.assertEqual(stderr, "systole: no\\x1b[2J\n")
	}
}

func TestFlags_AcceptedBeforeAndAfterCommand(t *testing.T) {
	harness := newCLIHarness(t)
	request := stubCommand(harness, taskapi.ActOnTask, taskapi.Task{}, nil)
	for _, line := range []string{"--agent work --json tasks snooze 7 --for 1d2h", "tasks snooze --for 26h 7 --json --agent=work"} {
		stdout, _ := harness.runCommand(0, strings.Fields(line)...)
		harness.assertEqual(*request, heartbeat.ActionRequest{Agent: "work", ID: 7, Action: "snooze", Minutes: 26 * 60})
		harness.assertEqual(json.Valid([]byte(stdout)), true)
	}
}

func TestConfigFile_AcceptsEncodingsAndComments(t *testing.T) {
	harness := newCLIHarness(t)
	request := stubCommand(harness, agentapi.Init, agentapi.InitResult{}, nil)
	const plainJSON = `{"interval_minutes": 15, "quiet_hours_start": null, "model": {"name": "通义"}}`
	littleEndian, _ := encoding.UTF16(encoding.LittleEndian, encoding.UseBOM).NewEncoder().String(plainJSON)
	bigEndian, _ := encoding.UTF16(encoding.BigEndian, encoding.UseBOM).NewEncoder().String(plainJSON)
	for _, text := range []string{plainJSON, "\ufeff" + plainJSON, littleEndian, bigEndian, plainJSON + " // the end",
		"{\r\n// mine\r\n\"Interval_Minutes\": 15, /* none */ \"quiet_hours_start\": null,\r\n\"model.name\": \"通义\",\r\n}\r\n"} {
		harness.runCommand(0, "init", "--config", harness.writeConfigFile(text))
		harness.assertEqual(request.Config, heartbeat.Patch{"interval_minutes": 15.0, "quiet_hours_start": nil, "model.name": "通义"})
	}
	for text, expectedReason := range map[string]string{
		"": "empty", "null": "{", "[]": "{", "{\n\"a\": 1\n\"b\": 2}": "line 3", strings.Repeat(" ", heartbeat.MaxTextBytes) + "{}": "256 KiB",
		`{"model": {"name": "a"}, "Model.Name": "b"}`: "model.name is given twice",
	} {
		if _, stderr := harness.runCommand(2, "init", "--config", harness.writeConfigFile(text)); !strings.Contains(stderr, expectedReason) {
			t.Errorf("%q does not name %q", stderr, expectedReason)
		}
	}
}

func TestInit_MakesWorkspaceAbsolute(t *testing.T) {
	harness := newCLIHarness(t)
	workingDirectory, configPath := t.TempDir(), harness.writeConfigFile(`{"workspace": "notes"}`)
	t.Chdir(workingDirectory)
	request := stubCommand(harness, agentapi.Init, agentapi.InitResult{}, nil)
	for expected, args := range map[string][]string{
		filepath.Join(workingDirectory, "a"):             {"--workspace", "a", "--config", configPath},
		filepath.Join(workingDirectory, "b=c"):           {"Workspace=./b=c"},
		filepath.Join(os.Getenv("HOME"), "d"):            {"--workspace=~/d"},
		filepath.Join(filepath.Dir(configPath), "notes"): {"--config", configPath},
		"": {"--workspace="},
	} {
		harness.runCommand(0, append([]string{"init"}, args...)...)
		harness.assertEqual(request.Config["workspace"], expected)
	}
}

func TestConfigGet_PrintsValueWithoutKey(t *testing.T) {
	harness := newCLIHarness(t)
	stubCommand(harness, agentapi.GetConfig, heartbeat.Config{DailyTokenBudget: 2_000_000_000, Model: heartbeat.ModelConfig{Name: "qwen"}}, nil)
	for line, expected := range map[string]string{
		"model.name": "qwen", "model.name --json": `"qwen"`, "daily_token_budget": "2000000000",
		"daily_token_budget --json": "2000000000", "quiet_hours_start": "null", "gateway": "url=",
	} {
		stdout, _ := harness.runCommand(0, strings.Fields("config get "+line)...)
		harness.assertEqual(stdout, expected+"\n")
	}
	harness.runCommand(2, "config", "get", "nonsense")
	stdout, _ := harness.runCommand(0, "__complete", "config", "set", "model.n")
	harness.assertEqual(stdout, "model.name=\n:6\n")
}

func TestKeySet_ReadsOnlyStandardInput(t *testing.T) {
	harness := newCLIHarness(t)
	const key = "sk-proj-0123456789abcdefghijklmnopqrstuv"
	request := stubCommand(harness, modelapi.SetKey, agentapi.Status{}, nil)
	for _, args := range [][]string{{"key", "set", key}, {"key", key}, {"config", "set", key}} {
		if _, stderr := harness.runCommand(2, args...); strings.Contains(stderr, key) {
			t.Errorf("the key is repeated in %q", stderr)
		}
	}
	harness.stdin = "\ufeff" + key + "\r\n"
	harness.runCommand(0, "key", "set")
	harness.assertEqual(request.Key, key)
}

func TestOutput_UsesAgentLanguageAndTimezone(t *testing.T) {
	harness := newCLIHarness(t)
	stubCommand(harness, agentapi.GetConfig, heartbeat.Config{Language: locale.Chinese, Timezone: "Asia/Shanghai"}, nil)
	due := instant.FromTime(time.Date(2027, 3, 2, 3, 0, 0, 0, time.UTC))
	stubCommand(harness, taskapi.ListTasks, []taskapi.Task{{ID: 1, Title: "交周报\x1b]0;x\a\n2", State: "overdue", Due: due}}, nil)
	stdout, _ := harness.runCommand(0, "tasks", "--now", "2027-03-01T00:00:00Z")
	for _, expected := range []string{"编号  状态    时间", "1     已逾期  3月2日 11:00", `交周报\x1b]0;x\a\n2`} {
		if !strings.Contains(stdout, expected) {
			t.Errorf("no %q in\n%s", expected, stdout)
		}
	}
}

func TestEscapeControlCharacters_RemovesTerminalControls(t *testing.T) {
	isTerminalControl := func(character rune) bool {
		return unicode.IsControl(character) || unicode.Is(unicode.Bidi_Control, character)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("\x1b\x9b\r\n\u202e 文a"))).Draw(t, "text")
		actual := escapeControlCharacters(text)
		changedPlainText := !strings.ContainsFunc(text, isTerminalControl) && actual != text
		if strings.ContainsFunc(actual, isTerminalControl) || changedPlainText {
			t.Fatalf("escapeControlCharacters(%q) = %q", text, actual)
		}
	})
}

func TestHelp_EveryCommandHasSummaryAndExample(t *testing.T) {
	var checkSubcommands func(*cobra.Command)
	checkSubcommands = func(parent *cobra.Command) {
		for _, cmd := range parent.Commands() {
			if cmd.Name() == "completion" {
				continue
			}
			if cmd.Short == "" || !strings.Contains(cmd.Example, cmd.CommandPath()) {
				t.Errorf("%s: %q, %q", cmd.CommandPath(), cmd.Short, cmd.Example)
			}
			checkSubcommands(cmd)
		}
	}
	checkSubcommands(new(app).newRootCommand())
}

func TestUsageError_IsTranslatedToChinese(t *testing.T) {
	harness := newCLIHarness(t)
	harness.language = locale.Chinese
	for commandLine, expected := range map[string]string{
		"statsu":                         "`systole` 没有 \"statsu\" 这个子命令或参数\n\n你是不是要输入：",
		"config":                         "需要给出子命令",
		"tick --nonsense":                "未知选项：--nonsense",
		"tick -z":                        "-z 中有未知的短选项 'z'",
		"tick ---fresh":                  "选项格式有误：---fresh",
		"tick --fresh=maybe":             `选项 --fresh 的值 "maybe" 无效：请给出 true 或 false`,
		"tick --now tomorrow":            `选项 --now 的值 "tomorrow" 无效：请给出 1970 年之后`,
		"history --limit":                "选项 --limit 需要一个值",
		"history --limit many":           `选项 --limit 的值 "many" 无效：请给出整数`,
		"export -o":                      "-o 中的选项 'o' 需要一个值",
		"alerts ack":                     "需要 1 个参数，实际给出 0 个",
		"alerts snooze 1 --for 0m":       "时长至少为 1m",
		"remind":                         "至少需要 1 个参数，实际给出 0 个",
		"pause 1h 2h":                    "最多接受 1 个参数，实际给出 2 个",
		"autostart maybe":                "`systole autostart` 不接受参数 \"maybe\"",
		"tasks edit 1":                   "至少需要给出以下选项之一：title when undated urgency",
		"checkin backup --every 1d --rm": "以下选项不能同时使用：every rm",
		"key set secret":                 "密钥不能作为参数",
		"mcp add mail":                   "请给出 NAME URL",
		"proposals edit 1 --nonsense":    "未知选项：--nonsense",
		"init --config missing.json":     "无法读取 missing.json：",
	} {
		if _, stderr := harness.runCommand(2, strings.Fields(commandLine)...); !strings.Contains(stderr, expected) {
			t.Errorf("%s: %q does not contain %q", commandLine, stderr, expected)
		}
	}
	for content, expected := range map[string]string{"": "文件为空", "[]": "必须以 { 开头", "{\n\"a\": 1\n\"b\": 2}": "第 3 行第 1 列有语法错误"} {
		if _, stderr := harness.runCommand(2, "init", "--config", harness.writeConfigFile(content)); !strings.Contains(stderr, expected) {
			t.Errorf("%q does not contain %q", stderr, expected)
		}
	}
}
