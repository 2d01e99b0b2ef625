//go:build unix

package main

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
	"systole/backend/integration/llm/llmtest"
)

// fixturesDirectory holds one home directory per storage format. Each database is stored as SQL, so
// that the home path and the server URL can be placeholders.
const fixturesDirectory = "../../store/testdata"

const fixtureAPIKey = "not-a-real-key"

// fixtureExpectations holds the replies of the version that wrote a fixture, keyed by command line.
type fixtureExpectations struct {
	Now     string         `json:"now"`
	Replies map[string]any `json:"replies"`
}

func (cli *cliHarness) openDatabase() *sql.DB {
	db, err := sql.Open("sqlite3", cli.dataDir.DatabasePath())
	cli.assertNoError(err)
	return db
}

// installFixture copies the fixture in directory to the home directory and substitutes its placeholders.
func (cli *cliHarness) installFixture(directory, serverURL string) (expected fixtureExpectations) {
	placeholders := strings.NewReplacer("{{home}}", cli.homeDir, "{{server}}", serverURL)
	cli.assertNoError(fs.WalkDir(os.DirFS(directory), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return os.MkdirAll(filepath.Join(cli.homeDir, name), 0o700)
		}
		cli.writeFile(filepath.Join(cli.homeDir, name), placeholders.Replace(cli.readFile(filepath.Join(directory, name))))
		return nil
	}))
	db := cli.openDatabase()
	_, err := db.Exec(cli.readFile(filepath.Join(cli.homeDir, "systole.sql")))
	cli.assertNoError(err)
	cli.assertNoError(db.Close())
	cli.assertNoError(json.Unmarshal([]byte(cli.readFile(filepath.Join(cli.homeDir, "expected.json"))), &expected))
	return expected
}

// liveModelChecks holds, by JSON path, the expected fields of the agents' model checks. They are
// computed from the settings and the latest calls, and are not read from the stored beat.
var liveModelChecks = map[string]map[string]any{
	"agents.0.checks.2": {
		"state": "problem",
		"detail": "scripted has not answered a request yet. Context size: 2000 tokens, from model.context_tokens; " +
			"requests are split and evidence is shortened to fit; increase model.context_tokens if the model allows it",
	},
	"agents.1.checks.1": {"state": "waiting", "detail": "scripted 尚未回答过请求"},
}

// assertJSONSubset compares two decoded JSON values. Objects in actual may have keys that expected lacks.
func (cli *cliHarness) assertJSONSubset(jsonPath string, actual, expected any) {
	switch expected := expected.(type) {
	case map[string]any:
		object, _ := actual.(map[string]any)
		if liveCheck, isLive := liveModelChecks[jsonPath]; isLive {
			expected = maps.Clone(expected)
			maps.Copy(expected, liveCheck)
		}
		for key, value := range expected {
			cli.assertJSONSubset(jsonPath+"."+key, object[key], value)
		}
	case []any:
		elements, _ := actual.([]any)
		if len(elements) != len(expected) {
			cli.Errorf("%s: actual length %d, expected %d", jsonPath, len(elements), len(expected))
			return
		}
		for i := range expected {
			cli.assertJSONSubset(fmt.Sprint(jsonPath, ".", i), elements[i], expected[i])
		}
	default:
		if actual != expected {
			cli.Errorf("%s: actual %v, expected %v", jsonPath, actual, expected)
		}
	}
}

func TestFixture_EveryStoredFormatOpensWithoutDataLoss(t *testing.T) {
	t.Parallel()
	directories, _ := filepath.Glob(filepath.Join(fixturesDirectory, "format-*"))
	if len(directories) == 0 {
		t.Fatal("no fixture in", fixturesDirectory)
	}
	for _, directory := range directories {
		t.Run(filepath.Base(directory), func(t *testing.T) {
			cli, server := newCLIHarness(t), llmtest.New()
			cli.Cleanup(server.Close)
			expected := cli.installFixture(directory, server.URL)
			buildArgs := func(line string) []string { return append(strings.Fields(line), "--now", expected.Now) }
			for line, reply := range expected.Replies {
				cli.assertJSONSubset(line, queryJSON[any](cli, buildArgs(line)...), reply)
			}
			cli.assertEqual(queryJSON[memoryapi.SyncReport](cli, buildArgs("memory sync")...).Messages, 0)
			for _, agent := range queryJSON[[]agentapi.Status](cli, buildArgs("agents")...) {
				cli.assertEqual(queryJSON[heartbeat.Result](cli, buildArgs("tick --fresh --agent "+agent.Agent)...).Outcome != heartbeat.OutcomeFailed, true)
			}
			cli.assertEqual(server.ListRequests()[0].Header.Get("Authorization"), "Bearer "+fixtureAPIKey)
			cli.runCommand(buildArgs("memory undo")...)
			cli.assertDatabaseIntact()
		})
	}
}
