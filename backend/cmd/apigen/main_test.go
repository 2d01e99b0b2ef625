package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/base/apperror"
	"systole/backend/host"
	"systole/backend/platform/datadir"
)

const rootDir = "../../.."

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(rootDir, path))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestGeneratedFiles_AreCurrent(t *testing.T) {
	contentByPath, err := generateFiles(rootDir)
	if err != nil {
		t.Fatal(err)
	}
	for path, expected := range contentByPath {
		if !bytes.Equal(readFile(t, path), expected) {
			t.Errorf("%s is stale; run `make bindings`", path)
		}
	}
	typeScriptBindings := string(readFile(t, "frontend/wailsjs/go/main/App.d.ts"))
	for _, match := range regexp.MustCompile(`func \(c Commands\) (\w+)`).FindAllSubmatch(contentByPath[bindingsPath], -1) {
		if !strings.Contains(typeScriptBindings, "export function "+string(match[1])+"(") {
			t.Errorf("frontend/wailsjs has no binding %s; run `make bindings`", match[1])
		}
	}
}

// A handler rejects an unknown field before it runs, so this finds every handler without side
// effects. Registering a second handler for a command panics when the engine starts.
func TestCommands_HaveOneHandlerEach(t *testing.T) {
	api, err := parseAPI(rootDir)
	if err != nil || len(api.commands) == 0 {
		t.Fatalf("no commands were parsed: %v", err)
	}
	client, release, err := host.Connect(t.Context(), datadir.Dir(t.TempDir()), time.Now())
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	for _, definition := range api.commands {
		command := rpc.Define[map[string]bool, heartbeat.None](rpc.Spec{Name: definition.specFields["Name"]})
		_, err := command.Call(t.Context(), client, map[string]bool{"no_such_field": true})
		if apiErr, ok := errors.AsType[*apperror.Error](err); !ok || !strings.Contains(apiErr.Message, "no_such_field") {
			t.Errorf("%s has no handler: %v", command.Name, err)
		}
		if definition.specFields["Summary"] == "" {
			t.Errorf("%s has no summary", command.Name)
		}
	}
}
