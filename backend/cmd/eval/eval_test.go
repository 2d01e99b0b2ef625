package main

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"systole/backend/api/heartbeat"
	"systole/backend/base/locale"
	"systole/backend/integration/llm/llmtest"
)

func newScriptedRunner(t *testing.T, replyText string) (runner, *llmtest.Server) {
	server := llmtest.New()
	t.Cleanup(server.Close)
	server.SetReplyText(replyText)
	model := heartbeat.ModelConfig{BaseURL: server.BaseURL(), Name: "scripted", TimeoutSeconds: 60}
	return runner{model: model, tempDirectory: t.TempDir(), results: resultStore{t.TempDir()}, parallelism: 1}, server
}

func newDiskSituation(name string) situation {
	return situation{Name: name, Language: locale.English, Keywords: []string{"full"}, Items: []item{{"Check " + name + ".txt", name + ".txt", "full", "checked"}}}
}

// countByKind counts situations by language and by whether they have a problem.
func countByKind(situations []situation) (counts [4]int) {
	for _, s := range situations {
		counts[2*countIf(s.Language == locale.Chinese)+countIf(s.hasProblem())]++
	}
	return counts
}

func TestDataset_HalvesAreBalancedAndDisjoint(t *testing.T) {
	names := map[string]bool{}
	for _, half := range []string{"tuning", "held-out"} {
		cases, err := loadDataset(half)
		if err != nil {
			t.Fatal(err)
		}
		if counts := countByKind(cases.Situations); counts != [4]int{8, 8, 8, 8} {
			t.Errorf("%s has the situation counts %v", half, counts)
		}
		if counts := countByKind(cases.ToolSituations); counts != [4]int{2, 2, 2, 2} {
			t.Errorf("%s has the tool situation counts %v", half, counts)
		}
		for _, s := range slices.Concat(cases.Situations, cases.ToolSituations) {
			names[s.Name] = true
		}
		for _, s := range cases.ToolSituations {
			if strings.Contains(s.Items[0].Text, s.Items[0].File) {
				t.Errorf("%s names its file, so it needs no tool", s.Name)
			}
		}
	}
	if len(names) != 80 {
		t.Errorf("%d distinct situations, expected 80", len(names))
	}
}

func TestAlertScore_AppliesEquallyToSystoleAndBaseline(t *testing.T) {
	type counts struct{ missed, interruptions, requests int }
	s := newDiskSituation("disk")
	for replyText, expected := range map[string]struct{ baseline, systole counts }{
		"The disk is full": {counts{0, 3, 3}, counts{0, 1, 2}},
		"Something else":   {counts{1, 3, 3}, counts{1, 1, 2}},
		"HEARTBEAT_OK":     {counts{1, 0, 3}, counts{1, 0, 2}},
	} {
		r, _ := newScriptedRunner(t, replyText)
		computeCounts := func(beats []beatResult, err error) counts {
			if err != nil {
				t.Fatal(err)
			}
			var score alertScore
			score.addSituation(s, beats)
			return counts{score.missedCount, score.interruptionCount, score.usage.Requests}
		}
		if actual := computeCounts(r.runBaseline(t.Context(), s)); actual != expected.baseline {
			t.Errorf("baseline with %q: %+v, expected %+v", replyText, actual, expected.baseline)
		}
		if actual := computeCounts(r.runSystole(t.Context(), s)); actual != expected.systole {
			t.Errorf("Systole with %q: %+v, expected %+v", replyText, actual, expected.systole)
		}
	}
}

func TestRunCases_ResumesAfterTheLastCompletedCase(t *testing.T) {
	r, server := newScriptedRunner(t, "")
	situations := []situation{newDiskSituation("first"), newDiskSituation("second")}
	server.SetScript(func(request llmtest.Request) llmtest.Reply {
		if strings.Contains(request.Body, "second.txt") {
			return llmtest.Reply{Status: http.StatusServiceUnavailable}
		}
		return llmtest.Reply{Text: "The disk is full"}
	})
	if _, err := runCases(t.Context(), r, "baseline", situations, r.runBaseline); err == nil {
		t.Fatal("the server error was not returned")
	}
	if err := os.WriteFile(filepath.Join(r.results.directory, "baseline.second.json"), []byte(`[{"repl`), 0o600); err != nil {
		t.Fatal(err)
	}
	server.SetReplyText("HEARTBEAT_OK")
	previousCount := len(server.ListRequests())
	results, err := runCases(t.Context(), r, "baseline", situations, r.runBaseline)
	if err != nil {
		t.Fatal(err)
	}
	if requestCount := len(server.ListRequests()) - previousCount; requestCount != beatCount || len(results[0][0].Alerts) != 1 {
		t.Errorf("%d requests after resuming, with the results %+v", requestCount, results)
	}
}

func TestOpenResultStore_SeparatesModels(t *testing.T) {
	parent := t.TempDir()
	var directories []string
	for _, name := range []string{"small", "small", "large"} {
		results, err := openResultStore(parent, heartbeat.ModelConfig{Name: name})
		if err != nil {
			t.Fatal(err)
		}
		directories = append(directories, results.directory)
	}
	if directories[0] != directories[1] || directories[0] == directories[2] {
		t.Errorf("directories = %q", directories)
	}
}

func TestGenerateNote_ReturnsOnlyTheModelsText(t *testing.T) {
	c := conversation{Name: "move", Language: locale.English, Turns: []string{"The van costs 2,300.", "Noted."}}
	r, _ := newScriptedRunner(t, `{"summary": "A van for 2300, on day 14."}`)
	note, err := r.generateNote(t.Context(), c)
	invented := c.findInventedNumbers(note.Text)
	if err != nil || !strings.HasPrefix(note.Text, "A van") || !slices.Equal(invented, []string{"14"}) {
		t.Errorf("note %q, invented numbers %q, error %v", note.Text, invented, err)
	}
}
