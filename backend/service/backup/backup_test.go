//go:build unix

package backup

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"systole/backend/api/backupapi"
	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/platform/datadir"
	"systole/backend/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const testRecords store.RecordKind[int] = "notes"

// fixture is a populated data directory and a path for its backup.
type fixture struct {
	t           *testing.T
	dir         datadir.Dir
	db          *store.Store
	archivePath string
}

func newFixture(t *testing.T) fixture {
	dir := datadir.Dir(t.TempDir())
	db := must(store.Open(dir.DatabasePath()))
	t.Cleanup(func() { db.Close() })
	workspacePath := dir.DefaultWorkspacePath("main")
	must(0, os.MkdirAll(filepath.Join(workspacePath, "memory", "empty"), 0o700))
	must(0, os.WriteFile(filepath.Join(workspacePath, "memory", "日记.md"), []byte("\uFEFF今天\r\n"), 0o600))
	must(0, os.WriteFile(filepath.Join(workspacePath, "check.sh"), []byte("true\n"), 0o700))
	must(0, os.Symlink("../../secrets", filepath.Join(workspacePath, "link")))
	must(0, db.SaveAgent(store.Agent{ID: "main", Config: heartbeat.Config{Workspace: workspacePath}}))
	must(0, testRecords.Put(db, workspacePath, "", 7))
	return fixture{t: t, dir: dir, db: db, archivePath: filepath.Join(t.TempDir(), "备份 #1?.zip")}
}

func (f fixture) writeBackup() {
	must(New(f.dir, f.db, time.Now).CreateBackup(f.t.Context(), backupapi.FileRequest{Path: f.archivePath}))
}

func (f fixture) stageBackup() (*StagedBackup, error) {
	return StageBackup(f.t.Context(), f.dir, f.archivePath)
}

// restoreInPlace closes f.db and restores the backup over it.
func (f fixture) restoreInPlace() backupapi.RestoreResult {
	localState := ReadLocalState(f.db)
	must(0, f.db.Close())
	return must(must(f.stageBackup()).Install(localState, time.Now()))
}

// writeCustomArchive writes a valid zip file with files and, unless it is nil, archiveManifest.
func (f fixture) writeCustomArchive(archiveManifest *manifest, files map[string]string) {
	var output bytes.Buffer
	zipWriter := zip.NewWriter(&output)
	var headers []*zip.FileHeader
	for name, content := range files {
		header := &zip.FileHeader{Name: name}
		header.SetMode(0o600)
		headers = append(headers, header)
		must(must(zipWriter.CreateHeader(header)).Write([]byte(content)))
	}
	if archiveManifest != nil {
		archiveManifest.HeadersDigest = computeHeadersDigest(headers)
		must(0, json.NewEncoder(must(zipWriter.Create(manifestName))).Encode(archiveManifest))
	}
	must(0, zipWriter.Close())
	must(0, os.WriteFile(f.archivePath, output.Bytes(), 0o600))
}

// snapshotWorkspaces returns the mode, content and link target of each workspace file, by name.
func snapshotWorkspaces(dir datadir.Dir) map[string]string {
	files := os.DirFS(dir.WorkspacesDirectory())
	snapshot := map[string]string{}
	must(0, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		content, _ := fs.ReadFile(files, name)
		target, _ := fs.ReadLink(files, name)
		snapshot[name] = fmt.Sprint(must(entry.Info()).Mode(), string(content), target)
		return err
	}))
	return snapshot
}

func TestInstall_RestoresIntoAnotherDataDirectory(t *testing.T) {
	source := newFixture(t)
	source.writeBackup()
	targetDir := datadir.Dir(t.TempDir())
	result := must(must(StageBackup(t.Context(), targetDir, source.archivePath)).Install(LocalState{}, time.Now()))
	if actual, expected := snapshotWorkspaces(targetDir), snapshotWorkspaces(source.dir); !maps.Equal(actual, expected) {
		t.Errorf("actual %q\nexpected %q", actual, expected)
	}
	if result.FileCount != 3 || result.PreviousDataDir != "" {
		t.Errorf("result is %+v", result)
	}

	db := must(store.Open(targetDir.DatabasePath()))
	defer db.Close()
	workspacePath := must(db.GetAgent("main")).Config.Workspace
	if workspacePath != targetDir.DefaultWorkspacePath("main") || must(testRecords.Get(db, workspacePath, "")) != 7 {
		t.Error("the workspace and its records were not moved; the workspace is", workspacePath)
	}
	const writeVersionOffset, walWriteVersion = 18, 2
	if must(os.ReadFile(targetDir.DatabasePath()))[writeVersionOffset] != walWriteVersion {
		t.Error("the database is not in WAL mode")
	}
}

func TestWrite_TakesConsistentSnapshotDuringWrites(t *testing.T) {
	source := newFixture(t)
	var writer sync.WaitGroup
	var isStopped atomic.Bool
	writer.Go(func() {
		for i := 0; !isStopped.Load(); i++ {
			must(0, source.db.RunInTransaction(func(tx *store.Store) error {
				must(0, testRecords.Put(tx, "a", "", i))
				return testRecords.Put(tx, "b", "", i)
			}))
		}
	})
	for range 5 {
		source.writeBackup()
		db := must(store.Open(must(source.stageBackup()).stagingDir.DatabasePath()))
		if first, second := must(testRecords.Get(db, "a", "")), must(testRecords.Get(db, "b", "")); first != second {
			t.Errorf("the backup has a partial transaction: %d and %d", first, second)
		}
		db.Close()
	}
	isStopped.Store(true)
	writer.Wait()
}

func TestStageBackup_RejectsCorruptionThatChangesContent(t *testing.T) {
	source := newFixture(t)
	source.writeBackup()
	original := must(os.ReadFile(source.archivePath))
	rapid.Check(t, func(t *rapid.T) {
		corrupted := bytes.Clone(original)
		offset := len(original) - 1 - rapid.IntRange(0, len(original)-1).Draw(t, "offset from end")
		corrupted[offset] ^= rapid.ByteMin(1).Draw(t, "flipped bits")
		isTruncated := rapid.Bool().Draw(t, "truncated")
		if isTruncated {
			corrupted = corrupted[:offset]
		}
		must(0, os.WriteFile(source.archivePath, corrupted, 0o600))
		if staged, err := source.stageBackup(); err == nil {
			if actual := snapshotWorkspaces(staged.stagingDir); isTruncated || !maps.Equal(actual, snapshotWorkspaces(source.dir)) {
				t.Fatal("a corrupt backup was accepted:", actual)
			}
			staged.Discard()
		}
		if remaining, _ := os.ReadDir(source.dir.StagingDirectory()); len(remaining) > 0 {
			t.Fatal("the staging directory still contains", remaining)
		}
	})
}

func TestStageBackup_RejectsInvalidArchives(t *testing.T) {
	source := newFixture(t)
	must(0, source.db.CopyTo(source.archivePath))
	validDatabase := string(must(os.ReadFile(source.archivePath)))
	const pageSize = 4096
	for _, testCase := range []struct {
		manifest      *manifest
		files         map[string]string
		expectedCause string
	}{
		{nil, map[string]string{"report.docx": "text"}, "not a Systole backup"},
		{&manifest{LayoutVersion: layoutVersion + 1}, map[string]string{databaseName: validDatabase}, "newer Systole"},
		{&manifest{SchemaVersion: store.GetSchemaVersion() + 1}, map[string]string{databaseName: validDatabase}, "newer Systole"},
		{&manifest{}, map[string]string{databaseName: ""}, "not those that were saved"},
		{&manifest{}, map[string]string{databaseName: validDatabase, "workspaces/../pairing.json": "{}"}, "not those that were saved"},
		{&manifest{}, map[string]string{databaseName: "no database at all"}, "cannot be opened"},
		{&manifest{}, map[string]string{databaseName: validDatabase[:len(validDatabase)-pageSize] + strings.Repeat("x", pageSize)}, "its database"},
	} {
		source.writeCustomArchive(testCase.manifest, testCase.files)
		if _, err := source.stageBackup(); err == nil || !strings.Contains(err.Error(), testCase.expectedCause) {
			t.Errorf("actual %v, expected %q", err, testCase.expectedCause)
		}
	}
}

func TestApplyMoves_RevertsAfterFailure(t *testing.T) {
	dir := newFixture(t).dir
	expected := snapshotWorkspaces(dir)
	err := applyMoves([]fileMove{{dir.WorkspacesDirectory(), dir.ReplacedDirectory()}, {dir.DatabasePath(), dir.ReplacedDirectory()}})
	if err == nil || !maps.Equal(snapshotWorkspaces(dir), expected) {
		t.Error("the first move was not reverted; error:", err)
	}
}

func TestInstall_KeepsRevocations(t *testing.T) {
	source := newFixture(t)
	expected := must(source.db.GetOrCreateGrant(grantapi.Grant{AgentID: "main", Kind: heartbeat.RefCommand, Target: "true", State: grantapi.StateApproved, Mode: grantapi.ModeAction, ItemID: "a"}))
	source.writeBackup()
	expected.State = grantapi.StateRevoked
	must(0, source.db.SaveGrant(&expected))

	source.restoreInPlace()
	db := must(store.Open(source.dir.DatabasePath()))
	defer db.Close()
	if actual := must(db.ListGrants("main", true)); len(actual) != 1 || actual[0] != expected {
		t.Errorf("actual %+v, expected %+v", actual, expected)
	}
}

func TestInstall_ReportsDroppedDataAndMissingSecrets(t *testing.T) {
	const serverRecords = store.RecordKind[map[string]string](mcpServerKind)
	const channelRecords = store.RecordKind[map[string]string](channelKind)
	source := newFixture(t)
	for _, name := range []string{"mail", "same"} {
		must(0, serverRecords.Put(source.db, "main", name, map[string]string{"place": "file", "identity": "old"}))
	}
	must(0, channelRecords.Put(source.db, "main", "phone", map[string]string{"secret_place": "file"}))
	must(0, source.db.SaveTask(&store.Task{AgentID: "main", Title: "saved"}))
	source.writeBackup()
	must(0, serverRecords.Put(source.db, "main", "mail", map[string]string{"place": "file", "identity": "new"}))
	must(0, channelRecords.Delete(source.db, "main", "phone"))
	must(0, source.db.SaveTask(&store.Task{AgentID: "main", Title: "later"}))
	must(0, source.db.SaveAgent(store.Agent{ID: "work"}))

	result := source.restoreInPlace()
	actual := fmt.Sprint(result.DroppedAgents, result.DroppedTasks, result.ChannelsMissingSecrets, result.ServersMissingSecrets)
	if expected := "[work] [later] [main/phone] [main/mail]"; actual != expected {
		t.Errorf("actual %s, expected %s", actual, expected)
	}
}
