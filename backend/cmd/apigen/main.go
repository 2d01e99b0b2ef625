// Command apigen generates the Wails forwarding methods and the API reference from the command
// definitions in backend/api. Run it from the repository root, with `make bindings`.
package main

import (
	"fmt"
	"os"
	"path/filepath"
)

const (
	bindingsPath  = "backend/client/desktop/commands_generated.go"
	referencePath = "docs/api.md"
)

func main() {
	if err := writeFiles("."); err != nil {
		fmt.Fprintln(os.Stderr, "apigen:", err)
		os.Exit(1)
	}
}

func writeFiles(rootDir string) error {
	contentByPath, err := generateFiles(rootDir)
	if err != nil {
		return err
	}
	for path, content := range contentByPath {
		if err := os.WriteFile(filepath.Join(rootDir, path), content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// generateFiles returns the content of each generated file by its path relative to rootDir.
func generateFiles(rootDir string) (map[string][]byte, error) {
	api, err := parseAPI(rootDir)
	if err != nil {
		return nil, err
	}
	bindings, err := renderBindings(api)
	if err != nil {
		return nil, err
	}
	return map[string][]byte{bindingsPath: bindings, referencePath: renderReference(api)}, nil
}
