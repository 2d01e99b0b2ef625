package transcript

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"systole/backend/api/memoryapi"
	"systole/backend/base/apperror"
	"systole/backend/base/textutil"
)

// The kinds of source.
const (
	OpenClaw   = "openclaw"
	ClaudeCode = "claude-code"
	Codex      = "codex"
)

// maxQuotedKindLength limits an unknown kind in an error message, in characters.
const maxQuotedKindLength = 40

// recordFormat contains the parsing functions that differ between tools.
type recordFormat struct {
	// isIgnorable reports, from the start of a record alone, that the record contains no message.
	isIgnorable func(recordStart string) bool
	// decodeRecord processes a record that is valid JSON.
	decodeRecord func(r *reader, record string)
}

// Open returns the source at path, filtered to projects unless that is empty. It does no I/O.
func Open(kind, path string, projects []string) (Source, error) {
	switch kind {
	case OpenClaw:
		return newOpenClawSource(path, projects), nil
	case ClaudeCode:
		format := recordFormat{isIgnorableClaudeRecord, decodeClaudeRecord}
		return &directorySource{root: path, projects: projects, format: format, isExcluded: isExcludedClaudeEntry}, nil
	case Codex:
		format := recordFormat{isIgnorableCodexRecord, decodeCodexRecord}
		return &directorySource{root: path, projects: projects, format: format, isExcluded: isExcludedCodexEntry}, nil
	}
	return nil, apperror.CodeInvalid.Errorf("unknown kind of source %q: choose openclaw, claude-code or codex",
		"未知的来源类型 %q：请选择 openclaw、claude-code 或 codex", textutil.Truncate(kind, maxQuotedKindLength))
}

// ResolveDirectory validates a path from the user and returns the directory to read. A tool's home
// directory resolves to the conversation directory inside it.
func ResolveDirectory(kind, path string) (string, error) {
	if _, err := Open(kind, path, nil); err != nil {
		return "", err
	}
	if !filepath.IsAbs(path) {
		return "", apperror.CodeInvalid.Errorf("the path %q is not absolute", "路径 %q 不是绝对路径", path)
	}
	path, err := filepath.EvalSymlinks(path)
	if err == nil {
		_, err = os.ReadDir(path)
	}
	if err != nil {
		return "", apperror.CodeInvalid.Errorf("the source must be a readable directory: %v", "来源必须是可读取的文件夹：%v", err)
	}
	if kind == OpenClaw {
		return resolveOpenClawDirectory(path)
	}
	subdirectoryByKind := map[string]string{ClaudeCode: "projects", Codex: "sessions"}
	if subdirectory := filepath.Join(path, subdirectoryByKind[kind]); isDirectory(subdirectory) {
		return subdirectory, nil
	}
	return path, nil
}

func resolveOpenClawDirectory(path string) (string, error) {
	if filepath.Base(path) == "sessions" {
		return filepath.Dir(path), nil
	}
	containsAgents := isDirectory(filepath.Join(path, "agents")) || filepath.Base(path) == "agents"
	if containsAgents && !isOpenClawAgentDirectory(path) {
		return "", apperror.CodeInvalid.Errorf("%s contains several agents: specify the directory of one, such as agents/main",
			"%s 包含多个智能体：请指定其中一个的文件夹，例如 agents/main", path)
	}
	return path, nil
}

// DiscoverSources lists those of the tools' default directories that exist. home is the user's home directory.
func DiscoverSources(home string, getenv func(string) string) []memoryapi.ConversationSource {
	var sources []memoryapi.ConversationSource
	addSource := func(kind string, pathElements ...string) {
		if directory, err := ResolveDirectory(kind, filepath.Join(pathElements...)); err == nil {
			sources = append(sources, memoryapi.ConversationSource{Kind: kind, Path: directory, AvailableProjects: ListProjects(kind, directory)})
		}
	}
	agentsDirectory := filepath.Join(cmp.Or(getenv("OPENCLAW_STATE_DIR"), filepath.Join(home, ".openclaw")), "agents")
	for _, name := range listSubdirectories(agentsDirectory) {
		if isOpenClawAgentDirectory(filepath.Join(agentsDirectory, name)) {
			addSource(OpenClaw, agentsDirectory, name)
		}
	}
	addSource(ClaudeCode, cmp.Or(getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude")), "projects")
	codexHome := cmp.Or(getenv("CODEX_HOME"), filepath.Join(home, ".codex"))
	addSource(Codex, codexHome, "sessions")
	addSource(Codex, codexHome, "archived_sessions")
	return sources
}

// ListProjects lists the projects that can be derived from the names of a source's subdirectories.
func ListProjects(kind, path string) []string {
	if kind != ClaudeCode {
		return nil
	}
	return listSubdirectories(path)
}

// MatchesProjects reports whether a conversation with workingDirectory and transcriptKey belongs to
// one of projects, each of which is a path or a directory name. An empty list matches everything.
func MatchesProjects(projects []string, workingDirectory, transcriptKey string) bool {
	if len(projects) == 0 {
		return true
	}
	directory := normalizeDirectoryPath(workingDirectory)
	return slices.ContainsFunc(projects, func(project string) bool {
		if project == filepath.Base(filepath.Dir(transcriptKey)) {
			return true
		}
		projectPath := normalizeDirectoryPath(project)
		return strings.HasPrefix(directory, projectPath) || strings.HasSuffix(directory, "/"+projectPath)
	})
}

// normalizeDirectoryPath returns path with forward slashes and exactly one trailing slash.
func normalizeDirectoryPath(path string) string {
	return strings.TrimRight(strings.ReplaceAll(path, `\`, "/"), "/") + "/"
}

// listSubdirectories returns the names of the subdirectories, or nil if directory is unreadable.
func listSubdirectories(directory string) []string {
	entries, _ := os.ReadDir(directory)
	var names []string
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
