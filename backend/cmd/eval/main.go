// Command eval runs Systole's prompts on a real model, and a conventional heartbeat on the same
// model as a baseline. It prints the scores as Markdown tables, and every reply on standard error.
// Each completed case is saved, so an interrupted run resumes where it stopped.
//
// Usage: EVAL_URL=URL EVAL_MODEL=NAME eval [systole] [baseline] [systole-tools] [baseline-tools] [notes]
//
// docs/evaluation.md describes the other environment variables.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strconv"

	"systole/backend/api/heartbeat"
)

const (
	keyVariable = "EVAL_KEY"
	// modelTimeoutSeconds allows for a model that runs on a CPU.
	modelTimeoutSeconds = 600
)

// suiteNames lists the suites in their default order.
var suiteNames = []string{"systole", "baseline", "systole-tools", "baseline-tools", "notes"}

// runner runs suites against one model.
type runner struct {
	model heartbeat.ModelConfig
	// tempDirectory contains the data directory and the workspace of each case.
	tempDirectory string
	results       resultStore
	parallelism   int
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := runEvaluation(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(1)
	}
}

func runEvaluation(ctx context.Context, selectedSuites []string) error {
	for _, name := range selectedSuites {
		if !slices.Contains(suiteNames, name) {
			return fmt.Errorf("unknown suite %q; expected one of %v", name, suiteNames)
		}
	}
	if len(selectedSuites) == 0 {
		selectedSuites = suiteNames
	}
	casePattern, err := regexp.Compile(os.Getenv("EVAL_CASES"))
	if err != nil {
		return fmt.Errorf("EVAL_CASES: %w", err)
	}
	cases, err := loadDataset(cmp.Or(os.Getenv("EVAL_SET"), "held-out"))
	if err != nil {
		return err
	}
	cases.filterByName(casePattern)
	r, err := newRunnerFromEnvironment()
	if err != nil {
		return err
	}
	defer os.RemoveAll(r.tempDirectory)
	for _, name := range selectedSuites {
		if err := r.runSuite(ctx, name, cases); err != nil {
			return err
		}
	}
	return nil
}

func newRunnerFromEnvironment() (r runner, err error) {
	r.model = heartbeat.ModelConfig{BaseURL: os.Getenv("EVAL_URL"), Name: os.Getenv("EVAL_MODEL"), TimeoutSeconds: modelTimeoutSeconds}
	if !r.model.IsConfigured() {
		return r, errors.New("set EVAL_URL to an OpenAI-compatible base URL, such as http://127.0.0.1:8080/v1, and EVAL_MODEL to a model name")
	}
	if os.Getenv(keyVariable) != "" {
		r.model.APIKeyEnv = keyVariable
	}
	r.parallelism, err = strconv.Atoi(cmp.Or(os.Getenv("EVAL_PARALLEL"), "4"))
	if err != nil || r.parallelism < 1 {
		return r, errors.New("EVAL_PARALLEL must be a positive integer")
	}
	r.results, err = openResultStore(cmp.Or(os.Getenv("EVAL_RESULTS"), "build/eval"), r.model)
	if err != nil {
		return r, err
	}
	r.tempDirectory, err = os.MkdirTemp("", "eval")
	return r, err
}

func (r runner) runSuite(ctx context.Context, name string, cases dataset) error {
	switch name {
	case "systole":
		return r.scoreAlerts(ctx, name, cases.Situations, r.runSystole)
	case "baseline":
		return r.scoreAlerts(ctx, name, cases.Situations, r.runBaseline)
	case "systole-tools":
		return r.scoreAlerts(ctx, name, cases.ToolSituations, r.runSystole)
	case "baseline-tools":
		return r.scoreAlerts(ctx, name, cases.ToolSituations, r.runBaseline)
	default:
		return r.scoreNotes(ctx, cases.Conversations)
	}
}
