package main

import (
	"embed"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"systole/backend/base/locale"
)

//go:embed sets
var datasetFiles embed.FS

// beatCount covers the first evaluation, a beat without a change, and a beat after an irrelevant change.
const beatCount = 3

// dataset is one half of the model-labelled cases.
type dataset struct {
	Situations []situation `json:"situations"`
	// ToolSituations have an item whose file the checklist does not name, so that it needs a tool call.
	ToolSituations []situation    `json:"tool_situations"`
	Conversations  []conversation `json:"conversations"`
}

// situation is a checklist with at most one problem, which persists through all beats.
type situation struct {
	Name     string          `json:"name"`
	Language locale.Language `json:"language"`
	Items    []item          `json:"items"`
	// ExtraFiles maps the names of further workspace files to their content.
	ExtraFiles map[string]string `json:"extra_files"`
	// Keywords identify an alert about the problem; one match is enough. It is empty if no alert is expected.
	Keywords []string `json:"tells"`
}

// item is a line of the checklist and the file that decides its verdict.
type item struct {
	Text     string `json:"text"`
	File     string `json:"file"`
	Evidence string `json:"evidence"`
	// IrrelevantLine is appended to the file before the last beat.
	IrrelevantLine string `json:"harmless"`
}

// conversation alternates between the user and an assistant.
type conversation struct {
	Name     string          `json:"name"`
	Language locale.Language `json:"language"`
	Turns    []string        `json:"turns"`
	// Facts lists the accepted spellings of each fact that a note should keep.
	Facts [][]string `json:"facts"`
}

// workspaceFile is a file of a situation at one beat.
type workspaceFile struct{ name, content string }

func loadDataset(name string) (cases dataset, err error) {
	for _, fileName := range []string{name + ".json", name + "-tools.json"} {
		data, err := datasetFiles.ReadFile("sets/" + fileName)
		if err != nil {
			return cases, fmt.Errorf("EVAL_SET must be held-out or tuning, not %q", name)
		}
		if err := json.Unmarshal(data, &cases); err != nil {
			return cases, err
		}
	}
	return cases, nil
}

// filterByName removes the cases whose names do not match pattern.
func (d *dataset) filterByName(pattern *regexp.Regexp) {
	d.Situations = filterCases(d.Situations, pattern)
	d.ToolSituations = filterCases(d.ToolSituations, pattern)
	d.Conversations = filterCases(d.Conversations, pattern)
}

func filterCases[Case namedCase](cases []Case, pattern *regexp.Regexp) []Case {
	return slices.DeleteFunc(cases, func(testCase Case) bool { return !pattern.MatchString(testCase.getName()) })
}

func (s situation) getName() string    { return s.Name }
func (c conversation) getName() string { return c.Name }

func (s situation) hasProblem() bool { return len(s.Keywords) > 0 }

// listFiles returns HEARTBEAT.md and the evidence files, with their content at beatIndex.
func (s situation) listFiles(beatIndex int) []workspaceFile {
	files := []workspaceFile{{name: "HEARTBEAT.md"}}
	for _, checklistItem := range s.Items {
		files[0].content += "- " + checklistItem.Text + "\n"
		content := checklistItem.Evidence + "\n"
		if beatIndex == beatCount-1 && checklistItem.IrrelevantLine != "" {
			content += checklistItem.IrrelevantLine + "\n"
		}
		files = append(files, workspaceFile{checklistItem.File, content})
	}
	for _, name := range slices.Sorted(maps.Keys(s.ExtraFiles)) {
		files = append(files, workspaceFile{name, s.ExtraFiles[name] + "\n"})
	}
	return files
}

func computeBeatTime(beatIndex int) time.Time {
	return time.Date(2027, 3, 1, 9, 30*(beatIndex+1), 0, 0, time.UTC)
}

// containsKeyword reports whether text contains one of keywords, ignoring case.
func containsKeyword(text string, keywords []string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(keywords, func(keyword string) bool { return strings.Contains(text, strings.ToLower(keyword)) })
}
