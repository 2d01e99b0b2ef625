package backupapi

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/natefinch/atomic"

	"systole/backend/api/rpc"
	"systole/backend/base/apperror"
	"systole/backend/platform/datadir"
)

const (
	// exportPrefixPattern matches the start of an export: an empty list, a list of beats, or the CSV header.
	exportPrefixPattern = `^(\[\]\n$|\[\{"id":\d+,"agent":"[^"]+","timestamp":"[^"]+","trigger":|\x{FEFF}id,agent,timestamp,trigger,outcome,)`
	exportPrefixBytes   = 1024
)

// SaveExport writes the export to path atomically, on the caller's machine. It overwrites no file
// except an earlier export.
func SaveExport(ctx context.Context, client *rpc.Client, request ExportRequest, path string) error {
	path, err := resolveExportPath(path)
	if err != nil {
		return err
	}
	return ExportHistory.ReadBody(ctx, client, request, func(body io.Reader) error { return atomic.WriteFile(path, body) })
}

// resolveExportPath returns path with symbolic links resolved, or an error if writing there would
// destroy other data.
func resolveExportPath(path string) (string, error) {
	dataDir, err := datadir.Resolve()
	if err != nil {
		return "", err
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", err
	}
	if dataDir.ContainsPath(path) {
		return "", apperror.CodeInvalid.Errorf("an export cannot go inside the data directory; choose a path outside %s", "导出文件不能放在数据文件夹里；请选择 %s 之外的位置", dataDir)
	}
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return "", apperror.CodeInvalid.Errorf("there is no directory %s", "文件夹 %s 不存在", filepath.Dir(path))
	}
	info, err := os.Stat(path)
	if err != nil {
		return path, nil
	}
	if !info.Mode().IsRegular() {
		return "", apperror.CodeInvalid.Errorf("%s is not a regular file; choose another name", "%s 不是普通文件；请换一个文件名", path)
	}
	if info.Size() > 0 && !isExportFile(path) {
		return "", apperror.CodeInvalid.Errorf("%s exists and is not a Systole export, so it was not overwritten; choose another file name",
			"%s 已存在且不是 Systole 的导出文件，因此未作改动；请换一个文件名", path)
	}
	return filepath.EvalSymlinks(path)
}

func isExportFile(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	prefix, _ := io.ReadAll(io.LimitReader(file, exportPrefixBytes))
	return regexp.MustCompile(exportPrefixPattern).Match(prefix)
}
