package openclaw

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"systole/backend/base/apperror"
	"systole/backend/base/locale"
)

// convertTestInstallation writes config and files, which are pairs of name and content, to a temporary
// state directory and converts its agents.
func convertTestInstallation(t *testing.T, config string, files ...string) (agents []Agent, stateDir string, err error) {
	t.Helper()
	home := t.TempDir()
	stateDir = filepath.Join(home, ".openclaw")
	files = append(files, "openclaw.json", config)
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(stateDir, files[i])
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(files[i+1]), 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	installation, err := FindInstallation("", home, func(name string) string { return map[string]string{"OPENAI_API_KEY": "from-the-shell"}[name] })
	if err == nil {
		agents, err = installation.ConvertAgents(locale.English)
	}
	return agents, stateDir, err
}

func formatSettings(agent Agent, keys ...string) (text string) {
	for _, key := range keys {
		if value := agent.Settings[key]; value != nil {
			text += fmt.Sprint(" ", value)
		}
	}
	return text
}

func TestConvertAgents_ConvertsSchedule(t *testing.T) {
	const activeHours = "activeHours: {start: '09:00', end: '22:00', timezone: 'Asia/Tokyo'}"
	for agents, expected := range map[string]string{
		`{}`:                                   "main* 30",
		`{defaults: {heartbeat: {every: 45}}}`: "main* 45",
		`{defaults: {heartbeat: {every: '1H30m'}}}`:     "main* 90",
		`{defaults: {heartbeat: {every: '1.5d'}}}`:      "main* 2160",
		`{defaults: {heartbeat: {every: '10s'}}}`:       "main* 1",
		`{defaults: {heartbeat: {every: '１５ｍ'}}}`:       "main* 15",
		`{defaults: {heartbeat: {every: '0'}}}`:         "main false",
		`{list: [{id: 'A'}, {id: 'b'}]}`:                "a* 30, b 30",
		`{list: [{id: 'a'}, {id: 'b', default: true}]}`: "a 30, b* 30",
		`{entries: {main: {}, 运维: {}, a: {}}}`:          "a 30, main* 30, 运维 30",
		`{defaults: {heartbeat: {every: '1h', ` + activeHours + `}}, entries: {main: {}, ops: {heartbeat: {every: '5m'}}}}`:                                        "main 60 22:00 09:00 Asia/Tokyo, ops* 5 22:00 09:00 Asia/Tokyo",
		`{defaults: {userTimezone: 'Europe/Paris', heartbeat: {` + activeHours + `}}, list: [{id: 'a', heartbeat: {activeHours: {start: '22:00', end: '6:00'}}}]}`: "a* 30 06:00 22:00 Europe/Paris",
		`{defaults: {userTimezone: 'Europe/Paris', heartbeat: {activeHours: {start: '00:00', end: '24:00', timezone: 'local'}}}}`:                                  "main* 30",
		`{defaults: {heartbeat: {activeHours: {start: '08:00', end: '24:00', timezone: 'Mars/Olympus'}}}}`:                                                         "main* 30 00:00 08:00",
	} {
		convertedAgents, _, err := convertTestInstallation(t, "{agents: "+agents+"}")
		var actual []string
		for _, agent := range convertedAgents {
			actual = append(actual, agent.ID+map[bool]string{true: "*"}[agent.HasHeartbeat]+formatSettings(agent, "enabled", "interval_minutes", "quiet_hours_start", "quiet_hours_end", "timezone"))
		}
		if strings.Join(actual, ", ") != expected {
			t.Errorf("%s\nactual   %q %v\nexpected %q", agents, actual, err, expected)
		}
	}
}

func TestConvertAgents_ConvertsModel(t *testing.T) {
	const providers = `env: {vars: {IN_CONFIG: 'k-config'}, HOST: 'lab.example'}, models: {providers: {
		lab: {baseUrl: 'https://${HOST}/v1/', api: 'openai-completions', apiKey: 'k-literal', models: [{id: 'qwen', contextWindow: 32000}]},
		viaConfig: {baseUrl: 'https://a.example', apiKey: '${IN_CONFIG}'},
		viaFile: {baseUrl: 'https://b.example', apiKey: {source: 'env', provider: 'default', id: 'IN_FILE'}},
		viaShell: {baseUrl: 'https://c.example', apiKey: '${ELSEWHERE}'},
		unset: {baseUrl: 'https://d.example/${NOWHERE}'},
		claude: {baseUrl: 'https://e.example/anthropic', api: 'anthropic-messages', apiKey: 'k'},
		ollama: {baseUrl: 'http://box:11434', api: 'ollama'}}}`
	for model, expected := range map[string]string{
		"lab/qwen":               " https://lab.example/v1 qwen 32000 k-literal",
		"qwen":                   " https://lab.example/v1 qwen 32000 k-literal",
		"Cheap":                  " https://lab.example/v1 org/tiny k-literal",
		"viaConfig/m":            " https://a.example m k-config",
		"viaFile/m":              " https://b.example m k-file",
		"viaShell/m":             " https://c.example m ELSEWHERE ",
		"cached/m":               " https://f.example m CACHED_API_KEY ",
		"ollama/qwen3:8b@q8_0":   " http://box:11434/v1 qwen3:8b@q8_0 ",
		"openai/gpt@openai:work": " https://api.openai.com/v1 gpt OPENAI_API_KEY ",
		"openrouter/meta/llama":  " https://openrouter.ai/api/v1 meta/llama ",
		"claude/sonnet":          " ", "unset/m": " ", "openai-codex/gpt": " ", "nobody": " ",
	} {
		agents, _, err := convertTestInstallation(t, `{agents: {defaults: {model: 'lab/other', models: {'lab/org/tiny': {alias: 'cheap'}}, heartbeat: {model: '`+model+`'}}}, `+providers+`}`,
			".env", "\uFEFF# keys\r\nexport IN_FILE=\"k-file\"\r\n", "agents/main/agent/models.json", `{"providers": {"cached": {"baseUrl": "https://f.example", "apiKey": "CACHED_API_KEY"}}}`)
		if err != nil {
			t.Fatal(err)
		}
		if actual := formatSettings(agents[0], "model.base_url", "model.name", "model.context_tokens", "model.api_key_env") + " " + agents[0].APIKey; actual != expected {
			t.Errorf("%s: actual %q, expected %q", model, actual, expected)
		}
	}
}

func TestConvertAgents_DoesNotSendDefaultKeyToAnotherServer(t *testing.T) {
	agents, _, _ := convertTestInstallation(t, `{agents: {defaults: {model: 'openai/gpt'}}, models: {providers: {openai: {baseUrl: 'https://relay.example/v1'}}}}`)
	if actual := formatSettings(agents[0], "model.base_url", "model.api_key_env"); actual != " https://relay.example/v1" {
		t.Error(actual)
	}
}

func TestConvertAgents_ResolvesWorkspace(t *testing.T) {
	agents, stateDir, err := convertTestInstallation(t, `{agents: {defaults: {workspace: '~/.openclaw/all'}, list: [
		{id: 'main'}, {id: 'new'}, {id: 'old'}, {id: 'boxed', workspace: '/home/no-such-user/.openclaw/box'}, {id: 'gone', workspace: 'gone'}]}}`,
		"all/new/a", "", "workspace-old/a", "", "box/a", "")
	var actual []string
	for _, agent := range agents {
		actual = append(actual, filepath.ToSlash(strings.TrimPrefix(agent.Workspace, stateDir)))
	}
	if expected := []string{"/all", "/all/new", "/workspace-old", "/box", ""}; !reflect.DeepEqual(actual, expected) {
		t.Errorf("actual %q %v, expected %q", actual, err, expected)
	}
}

func TestFindInstallation_AcceptsEncodingsJSON5AndIncludes(t *testing.T) {
	const baseConfig = "{\n agents: {list: [{id: 'a', heartbeat: {every: '5m'}}, {id: 'b'}]}\n}\n"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(baseConfig, ""), "\x00") + "\x00"
	for _, files := range [][]string{
		{"\uFEFF" + strings.ReplaceAll(baseConfig, "\n", "\r\n")}, {utf16}, {strings.ReplaceAll(baseConfig, " ", "\u3000")},
		{"/* it's \"mine\" */" + strings.Replace(baseConfig, "agents", "备注: 'C:\\Users\\me\t\\x41 //', n: [+.5, 0xF, NaN,], url: \"a\\\r\nb\", agents", 1) + "// 完"},
		{`{agents: {$include: ['more/a.json5', 'b.json5']}}`, "more/a.json5", `{list: [{id: 'a', heartbeat: {$include: 'h'}}]}`, "more/h", `{every: '5m'}`, "b.json5", `{list: [{id: 'b'}]}`},
	} {
		agents, _, err := convertTestInstallation(t, files[0], files[1:]...)
		if err != nil || len(agents) != 2 || agents[0].Settings["interval_minutes"] != 5 {
			t.Errorf("%q: %v %v", files[0], agents, err)
		}
	}
}

func TestConfigError_NamesTheCause(t *testing.T) {
	for config, expected := range map[string]string{
		"":                                 "unexpected end",
		"{agents: {":                       "unexpected end",
		"{\n\napiKey: sk-secret}":          "line 3",
		"[]":                               "must contain an object",
		"{agents: {list: {}}}":             "agents.list cannot be of the type object",
		"{agents: {list: [{}]}}":           "agents.list[0] needs an id",
		"{agents: {list: [{id: '../x'}]}}": "needs an id",
		"{agents: {list: [{id: 'a'}, {id: 'A'}]}}":                               "two agents",
		"{agents: {defaults: {heartbeat: {every: '-5m'}}}}":                      "agents.defaults.heartbeat.every",
		"{agents: {defaults: {heartbeat: {every: '999d'}}}}":                     "up to a year",
		"{agents: {entries: {a: {heartbeat: {activeHours: {start: '25:00'}}}}}}": "agents.entries.a.heartbeat.activeHours",
		"{$include: 'openclaw.json'}":                                            "includes itself",
		"{$include: 'missing'}":                                                  "missing",
		"{a: '\xd6\xd0\xce\xc4'}":                                                "UTF-8",
		strings.Repeat("[", 500) + strings.Repeat("]", 500):                      "64 levels",
		strings.Repeat(" ", 1<<20) + "{}":                                        "1 MiB",
	} {
		_, _, err := convertTestInstallation(t, config)
		if err == nil {
			t.Errorf("%.60q: no error, expected %q", config, expected)
			continue
		}
		namesCause := strings.Contains(strings.ToLower(err.Error()), strings.ToLower(expected))
		leaksSecret := strings.Contains(err.Error(), "secret")
		if apperror.From(err).Code != apperror.CodeInvalid || !namesCause || leaksSecret {
			t.Errorf("%.60q: actual %v, expected %q", config, err, expected)
		}
	}
}

func TestConfigError_NamesLineAndKey(t *testing.T) {
	for config, expected := range map[string]string{
		"{agents: { // list: [\r\nlist: [{id: 'a,]'},\r\n{id: 'b', 'workspace': 5}]}}": "line 3: agents.list[1].workspace cannot be of the type number",
		"{agents: {entries: {\n家: {\nheartbeat: [[]]}}}}":                              "line 3: agents.entries.家.heartbeat cannot be of the type array",
		"{agents: {defaults: {\nworkspace: {a: 1}}}}":                                  "line 2: agents.defaults.workspace cannot be of the type object",
		"{agents: {list: [\n{id: 'a', heartbeat: {\n\nevery: 'soon'}}]}}":              "line 4: agents.list[0].heartbeat.every must be",
		"{agents: {list: [{id: 'a'},\n{id: 'a'}]}}":                                    "line 2: two agents",
		"{agents: {\nlist: [\n":                                                        "unexpected end at line 2",
	} {
		if _, _, err := convertTestInstallation(t, config); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: actual %v, expected %q", config, err, expected)
		}
	}
}

func TestParseJSON5_AcceptsAnyJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("\\'\"/*x0v\t\n\u3000中"))))
		expected := rapid.MapOf(text, text.AsAny()).Draw(t, "object")
		encoded, _ := json.MarshalIndent(expected, "", "\t")
		if actual, err := parseJSON5(string(encoded), "file"); err != nil || !reflect.DeepEqual(actual, expected) {
			t.Fatalf("%s: actual %q, %v", encoded, actual, err)
		}
	})
}
