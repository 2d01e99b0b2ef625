// Package secret stores secrets in the system keyring or, if none is available, in files that only
// their owner can read.
package secret

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
	"github.com/zalando/go-keyring"

	"systole/backend/platform/datadir"
)

// The storage backends. Callers store these values.
const (
	BackendKeyring = "keyring"
	BackendFile    = "file"
)

// Store holds the secrets of one data directory.
type Store struct {
	directory string
	keyring   *keyringClient
}

// New returns the store of dir. It accesses neither the keyring nor the disk.
func New(dir datadir.Dir) *Store {
	return &Store{
		directory: dir.SecretsDirectory(),
		keyring:   newKeyringClient("systole-" + computeDigest(string(dir))),
	}
}

// Put stores value under name and returns the backend that it used, which Get and Delete require.
func (s *Store) Put(name, value string) (backend string, err error) {
	if err := s.keyring.setSecret(name, value); err == nil {
		return BackendKeyring, s.Delete(name, BackendFile)
	}
	if err := s.writeFile(name, value); err != nil {
		return "", &storeError{english: "cannot store the key", chinese: "无法保存密钥", cause: err}
	}
	return BackendFile, nil
}

func (s *Store) writeFile(name, value string) error {
	if err := os.MkdirAll(s.directory, 0o700); err != nil {
		return err
	}
	if err := os.Chmod(s.directory, 0o700); err != nil {
		return err
	}
	path := s.getFilePath(name)
	if err := atomic.WriteFile(path, strings.NewReader(value)); err != nil {
		return err
	}
	return os.Chmod(path, 0o600)
}

// Get returns the value that Put stored under name in backend.
func (s *Store) Get(name, backend string) (string, error) {
	value, err := s.readFromBackend(name, backend)
	if err != nil {
		return "", &storeError{
			english: "cannot read the stored key from its " + backend,
			chinese: "无法从" + getChineseBackendName(backend) + "读取已保存的密钥",
			cause:   err,
		}
	}
	return value, nil
}

func (s *Store) readFromBackend(name, backend string) (string, error) {
	if backend == BackendKeyring {
		return s.keyring.getSecret(name)
	}
	value, err := os.ReadFile(s.getFilePath(name))
	return string(value), err
}

// Delete removes the secret name from backend. It returns nil if the secret does not exist.
func (s *Store) Delete(name, backend string) error {
	var err, errNotFound error
	if backend == BackendKeyring {
		err, errNotFound = s.keyring.deleteSecret(name), keyring.ErrNotFound
	} else {
		err, errNotFound = os.Remove(s.getFilePath(name)), fs.ErrNotExist
	}
	if err == nil || errors.Is(err, errNotFound) {
		return nil
	}
	return &storeError{
		english: "cannot remove the stored key from its " + backend,
		chinese: "无法从" + getChineseBackendName(backend) + "删除已保存的密钥",
		cause:   err,
	}
}

// getFilePath hashes name, so that every name gives a valid file name that is also distinct on a
// case-insensitive file system.
func (s *Store) getFilePath(name string) string {
	return filepath.Join(s.directory, computeDigest(name))
}

func computeDigest(text string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(text))) }
