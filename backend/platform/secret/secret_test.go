package secret

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/zalando/go-keyring"

	"systole/backend/base/apperror"
	"systole/backend/platform/datadir"
)

func TestMain(m *testing.M) {
	keyring.MockInit()
	os.Exit(m.Run())
}

// newTestStore returns a store that uses the library's in-memory keyring when checkAvailable succeeds.
func newTestStore(t *testing.T, checkAvailable func() error) *Store {
	store := New(datadir.Dir(t.TempDir()))
	store.keyring.checkAvailable = checkAvailable
	return store
}

func reportAvailable() error   { return nil }
func reportUnavailable() error { return errors.New("no bus") }

func assertRoundTrip(t *testing.T, store *Store, name, value, expectedBackend string) {
	t.Helper()
	if backend, err := store.Put(name, value); backend != expectedBackend || err != nil {
		t.Fatalf("Put(%q) = %q, %v; expected %q", name, backend, err, expectedBackend)
	}
	if actual, err := store.Get(name, expectedBackend); actual != value || err != nil {
		t.Fatalf("Get(%q) = %q, %v", name, actual, err)
	}
}

func TestStore_PutGetDelete(t *testing.T) {
	for backend, checkAvailable := range map[string]func() error{BackendKeyring: reportAvailable, BackendFile: reportUnavailable} {
		store := newTestStore(t, checkAvailable)
		for _, name := range []string{"main", "Main", "../main", "主/https://a.example"} {
			assertRoundTrip(t, store, name, "old", backend)
			assertRoundTrip(t, store, name, "key of "+name, backend)
			if err := errors.Join(store.Delete(name, backend), store.Delete(name, backend)); err != nil {
				t.Error(err)
			}
			_, err := store.Get(name, backend)
			if err == nil {
				t.Errorf("%q is still in the %s", name, backend)
			}
			if IsLockedError(backend, err) {
				t.Errorf("a deleted secret was reported as locked: %v", err)
			}
		}
	}
}

func TestStore_FileIsPrivateAndRemovedOnceKeyringIsAvailable(t *testing.T) {
	store := newTestStore(t, reportUnavailable)
	assertRoundTrip(t, store, "main", "first", BackendFile)
	for _, path := range []string{store.directory, store.getFilePath("main")} {
		info, err := os.Stat(path)
		if err != nil {
			t.Fatal(err)
		}
		if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
	store.keyring.checkAvailable = reportAvailable
	assertRoundTrip(t, store, "main", "second", BackendKeyring)
	if remainingFiles, _ := filepath.Glob(filepath.Join(store.directory, "*")); len(remainingFiles) != 0 {
		t.Errorf("files were not removed: %v", remainingFiles)
	}
}

func TestStore_DataDirectoriesAreIsolated(t *testing.T) {
	assertRoundTrip(t, newTestStore(t, reportAvailable), "main", "key", BackendKeyring)
	if value, err := newTestStore(t, reportAvailable).Get("main", BackendKeyring); err == nil {
		t.Errorf("another data directory read %q", value)
	}
}

func TestStore_LockedKeyringTimesOut(t *testing.T) {
	store := newTestStore(t, func() error {
		<-t.Context().Done()
		return reportUnavailable()
	})
	store.keyring.timeout = 10 * time.Millisecond
	assertRoundTrip(t, store, "main", "key", BackendFile)
	_, err := store.Get("main", BackendKeyring)
	if !IsLockedError(BackendKeyring, err) || !strings.Contains(err.Error(), "unlock") {
		t.Fatalf("Get returned %v", err)
	}
	const expected = "无法从系统钥匙串读取已保存的密钥：系统钥匙串没有响应；请解锁后重试"
	if actual := apperror.From(err).MessageZh; actual != expected {
		t.Errorf("the Chinese message is %q", actual)
	}
}
