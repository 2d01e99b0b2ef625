package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"systole/backend/base/apperror"
)

func writeTestFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o640); err != nil {
		t.Fatal(err)
	}
}

func TestWrite_PreservesEncodingAndUneditedBytes(t *testing.T) {
	root := Root{Dir: t.TempDir()}
	rapid.Check(t, func(rapidT *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"a", "检查", "😀", "\n", "\r\n", "\r"})).Draw(rapidT, "text"), "")
		encodeText := rapid.SampledFrom([]func(string) (string, error){
			unicode.UTF8.NewEncoder().String, unicode.UTF8BOM.NewEncoder().String,
			unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String, unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String,
		}).Draw(rapidT, "encoding")
		before, _ := encodeText("#" + text)
		expected, _ := encodeText("#" + text + "新")
		writeTestFile(t, root.ResolvePath("a.md"), before)
		file, err := root.Read("a.md", 1<<20)
		if err == nil {
			_, err = root.Write(file, file.Text+"新")
		}
		if actual, _ := os.ReadFile(file.Path); err != nil || string(actual) != expected {
			rapidT.Fatalf("actual %q, error %v; expected %q", actual, err, expected)
		}
	})
}

func TestWrite_PreservesModeAndSymlinkAndDetectsConflict(t *testing.T) {
	root := Root{Dir: t.TempDir()}
	writeTestFile(t, root.ResolvePath("real.md"), "one")
	_ = os.Symlink("real.md", root.ResolvePath("heartbeat.MD"))
	file, _ := root.ReadChecklist()
	file, err := root.Write(file, "two")
	info, _ := os.Lstat(root.ResolvePath("real.md"))
	if text, _ := os.ReadFile(root.ResolvePath("real.md")); err != nil || string(text) != "two" || info.Mode() != 0o640 {
		t.Fatalf("%q, mode %v, %v", text, info.Mode(), err)
	}
	writeTestFile(t, root.ResolvePath("real.md"), "own")
	if _, err := root.Write(file, "three"); apperror.From(err).Code != apperror.CodeConflict {
		t.Fatal(err)
	}
}

func TestWrite_RejectsFileWithInvalidUTF8(t *testing.T) {
	root := Root{Dir: t.TempDir()}
	writeTestFile(t, root.ResolvePath("a.md"), "one\ncaf\xe9")
	file, err := root.Read("a.md", 100)
	if err != nil || file.InvalidUTF8Line != 2 {
		t.Fatal(file, err)
	}
	if _, err := root.Write(file, file.Text+"more"); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Fatal(err)
	}
}

func TestOpen_RejectsPathsOutsideRoot(t *testing.T) {
	outsideDirectory, dir := t.TempDir(), t.TempDir()
	root := Root{Dir: dir, ExcludedPaths: []string{filepath.Join(dir, "keys")}}
	writeTestFile(t, filepath.Join(outsideDirectory, "x"), "secret")
	writeTestFile(t, root.ResolvePath("keys"), "secret")
	_ = os.Symlink(outsideDirectory, root.ResolvePath("out"))
	_ = os.Symlink("keys", root.ResolvePath("alias"))
	for _, name := range []string{"..", "../x", filepath.Join(outsideDirectory, "x"), "out/x", "out/new", "keys", "alias"} {
		if _, err := root.Open(name); !errors.Is(err, ErrOutside) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestWrite_RestoresNormalizedLineEndings(t *testing.T) {
	root := Root{Dir: t.TempDir()}
	for _, lineEnding := range []string{"\n", "\r\n", "\r"} {
		writeTestFile(t, root.ResolvePath("a.md"), "a"+lineEnding+"b"+lineEnding)
		file, _ := root.Read("a.md", 100)
		_, err := root.Write(file, file.Text+"c\n")
		actual, _ := os.ReadFile(file.Path)
		expected := "a" + lineEnding + "b" + lineEnding + "c" + lineEnding
		if err != nil || file.Text != "a\nb\n" || string(actual) != expected {
			t.Errorf("read %q, wrote %q, %v", file.Text, actual, err)
		}
	}
}

func TestWrite_RemovesStaleTempFile(t *testing.T) {
	root := Root{Dir: t.TempDir()}
	writeTestFile(t, root.ResolvePath(".a.md.systole-123"), "half")
	writeTestFile(t, root.ResolvePath("a.md123"), "the user's")
	file, _ := root.Read("a.md", 100)
	_, err := root.Write(file, "whole")
	if entries, _ := root.ReadDir("."); err != nil || len(entries) != 2 || entries[0].Name() != "a.md" {
		t.Fatal(entries, err)
	}
}
