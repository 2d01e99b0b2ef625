package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists groups of packages from the top down. An entry also covers its subpackages, unless
// they have an entry of their own. A package may import its own entry and those in later layers.
var layers = []string{
	"systole cmd",
	"client",
	"host",
	"engine",
	"service/doctor",
	"service/importer service/backup",
	"service/device service/webhook",
	"service/agent",
	"service/chat service/reflection",
	"service/checklist",
	"service/memory",
	"service/task service/systemcheck",
	"service/mcp service/model",
	"service/grant",
	"service/alert",
	"service/notification",
	"service/alert/policy",
	"service",
	"evidence",
	"notify",
	"integration",
	"parser",
	"store",
	"api",
	"platform",
	"base",
}

// clientDependencies are the only entries that a client may import.
var clientDependencies = []string{"client", "api", "platform", "base"}

// libraryOwners maps an import path prefix to the only package that may import it.
var libraryOwners = map[string]string{
	"gorm.io/": "store", "github.com/openai/": "integration/llm", "github.com/go-co-op/": "engine/timer", "github.com/wailsapp/": "systole",
}

func runGoList(t *testing.T, args ...string) string {
	t.Helper()
	command := exec.Command("go", append([]string{"list"}, args...)...)
	command.Dir = "../../.."
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(output)
}

func trimModulePath(importPath string) string {
	return strings.TrimPrefix(importPath, "systole/backend/")
}

// findLayer returns the longest entry that covers importPath, and the index of its layer or -1. A
// new service needs its own entry, so "service" covers no subpackage.
func findLayer(importPath string) (entry string, layerIndex int) {
	path, layerIndex := trimModulePath(importPath), -1
	for index, layer := range layers {
		for candidate := range strings.FieldsSeq(layer) {
			isSubpackage := candidate != "service" && strings.HasPrefix(path, candidate+"/")
			if (path == candidate || isSubpackage) && len(candidate) > len(entry) {
				entry, layerIndex = candidate, index
			}
		}
	}
	return entry, layerIndex
}

func TestImports_FollowLayerOrder(t *testing.T) {
	for line := range strings.Lines(runGoList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")) {
		paths := strings.Fields(line)
		if _, layerIndex := findLayer(paths[0]); layerIndex < 0 {
			t.Errorf("%s is in no layer", paths[0])
		}
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, "systole/") {
				assertProjectImportAllowed(t, paths[0], imported)
			} else {
				assertLibraryImportAllowed(t, paths[0], imported)
			}
		}
	}
}

func assertProjectImportAllowed(t *testing.T, importer, imported string) {
	t.Helper()
	importerEntry, importerLayer := findLayer(importer)
	importedEntry, importedLayer := findLayer(imported)
	if importedEntry != importerEntry && importedLayer <= importerLayer {
		t.Errorf("%s imports %s, which is not in a lower layer", importer, imported)
	}
	if importerEntry == "client" && !slices.Contains(clientDependencies, importedEntry) {
		t.Errorf("%s imports %s; a client may import only %v", importer, imported, clientDependencies)
	}
}

func assertLibraryImportAllowed(t *testing.T, importer, imported string) {
	t.Helper()
	firstElement, _, _ := strings.Cut(imported, "/")
	if trimModulePath(importer) == "api/heartbeat" && strings.Contains(firstElement, ".") {
		t.Errorf("%s imports %s, which is not in the standard library", importer, imported)
	}
	for prefix, owner := range libraryOwners {
		if strings.HasPrefix(imported, prefix) && trimModulePath(importer) != owner {
			t.Errorf("%s imports %s, which only %s may", importer, imported, owner)
		}
	}
}

func TestDesktopProgram_LinksNoEngineCode(t *testing.T) {
	for path := range strings.FieldsSeq(runGoList(t, "-deps", ".")) {
		if slices.Contains([]string{"engine", "store", "integration/llm"}, trimModulePath(path)) {
			t.Errorf("the desktop program links %s", path)
		}
	}
}
