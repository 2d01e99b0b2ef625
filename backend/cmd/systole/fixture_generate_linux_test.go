package main

import (
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

var newFixtureName = flag.String("fixture", "", "save a data directory of this version as a fixture with this name, such as format-5")

// fixtureCommands lists, separated by "|", the commands whose replies a fixture records.
const fixtureCommands = "agents|config get|config get --agent ops|history --limit 100|history --agent ops|alerts --all|alerts --all --agent ops|" +
	"tasks --all|tasks --all --agent ops|checkins|grants --all|audit|usage|checklist|sources|memory|memory days|memory show|memory history --all|" +
	"memory offers|memory config|chat --history|proposals --all|channels|devices|hooks|mcp list"

// TestFixture_Generate writes a new fixture. Never regenerate an existing fixture: it represents data
// that users already have.
func TestFixture_Generate(t *testing.T) {
	if *newFixtureName == "" {
		t.Skip("pass -fixture NAME to generate a fixture")
	}
	cli, directory := newCLIHarness(t), filepath.Join(fixturesDirectory, *newFixtureName)
	serverURL := cli.exerciseAllFeatures()
	cli.assertNoError(os.Mkdir(directory, 0o755))
	placeholders := strings.NewReplacer(cli.homeDir, "{{home}}", serverURL, "{{server}}")
	saveFile := func(name, text string) {
		cli.assertNoError(os.MkdirAll(filepath.Dir(filepath.Join(directory, name)), 0o755))
		cli.writeFile(filepath.Join(directory, name), placeholders.Replace(text))
	}
	saveFile("systole.sql", cli.dumpDatabase())
	cli.assertNoError(fs.WalkDir(os.DirFS(cli.homeDir), ".", func(name string, entry fs.DirEntry, err error) error {
		includedPrefixes := []string{"notes/", "talks/", "data/workspaces/", "data/secrets/"}
		isIncluded := slices.ContainsFunc(includedPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		path := filepath.Join(cli.homeDir, name)
		if isIncluded && entry.Type().IsRegular() && path != cli.dataDir.CertificatePath() {
			saveFile(name, cli.readFile(path))
		}
		return err
	}))
	expected := fixtureExpectations{Now: time.Now().UTC().Add(time.Second).Format(time.RFC3339), Replies: map[string]any{}}
	for line := range strings.SplitSeq(fixtureCommands, "|") {
		expected.Replies[line] = removeVolatileFields(queryJSON[any](cli, append(strings.Fields(line), "--now", expected.Now)...))
	}
	text, err := json.MarshalIndent(expected, "", "\t")
	cli.assertNoError(err)
	saveFile("expected.json", string(text)+"\n")
}

// removeVolatileFields deletes the fields that a later version may reword, and those that do not come
// from the data directory.
func removeVolatileFields(reply any) any {
	switch reply := reply.(type) {
	case map[string]any:
		for _, key := range []string{"version", "engine_pid", "schedule_words", "disclosure", "html", "found", "pending"} {
			delete(reply, key)
		}
		for _, value := range reply {
			removeVolatileFields(value)
		}
	case []any:
		for _, value := range reply {
			removeVolatileFields(value)
		}
	}
	return reply
}

// dumpDatabase returns the database as SQL. It fails the test if any table is empty.
func (cli *cliHarness) dumpDatabase() string {
	db := cli.openDatabase()
	defer db.Close()
	lines := cli.queryColumn(db, `SELECT 'PRAGMA journal_mode = WAL; PRAGMA user_version = ' || user_version || '; BEGIN' FROM pragma_user_version`)
	lines = append(lines, cli.queryColumn(db, `SELECT sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite_%' ORDER BY rowid`)...)
	for _, table := range cli.queryColumn(db, `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_stat%' ORDER BY name = 'sqlite_sequence', rowid`) {
		values := strings.Join(cli.queryColumn(db, `SELECT 'quote("' || name || '")' FROM pragma_table_info(?)`, table), ` || ', ' || `)
		rows := cli.queryColumn(db, fmt.Sprintf(`SELECT 'INSERT INTO %[1]s VALUES (' || %s || ')' FROM %[1]s`, table, values))
		if len(rows) == 0 {
			cli.Errorf("exerciseAllFeatures leaves table %s empty", table)
		} else if table == "sqlite_sequence" {
			lines = append(lines, "DELETE FROM sqlite_sequence")
		}
		lines = append(lines, rows...)
	}
	cli.Log("record kinds:", cli.queryColumn(db, `SELECT DISTINCT kind FROM records ORDER BY kind`))
	return strings.Join(append(lines, "COMMIT;\n"), ";\n")
}

func (cli *cliHarness) queryColumn(db *sql.DB, query string, args ...any) (values []string) {
	rows, err := db.Query(query, args...)
	cli.assertNoError(err)
	defer rows.Close()
	for rows.Next() {
		var value string
		cli.assertNoError(rows.Scan(&value))
		values = append(values, value)
	}
	cli.assertNoError(rows.Err())
	return values
}
