package main

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"systole/backend/api/heartbeat"
	"systole/backend/evidence"
)

// resultStore is a directory with one file for each completed case.
type resultStore struct{ directory string }

// openResultStore returns the subdirectory of parent for model and for this executable. The
// executable contains the prompts, the code and the cases, so a change to any of them starts a new run.
func openResultStore(parent string, model heartbeat.ModelConfig) (resultStore, error) {
	executablePath, err := os.Executable()
	if err != nil {
		return resultStore{}, err
	}
	executable, err := os.ReadFile(executablePath)
	if err != nil {
		return resultStore{}, err
	}
	directory := filepath.Join(parent, evidence.ComputeDigest(string(executable), model.BaseURL, model.Name))
	return resultStore{directory}, os.MkdirAll(directory, 0o700)
}

// loadOrCompute returns the saved result called name, or else computes and saves it. An error is
// not saved, and a file that an interruption left incomplete counts as absent.
func loadOrCompute[Result any](results resultStore, name string, compute func() (Result, error)) (Result, error) {
	path := filepath.Join(results.directory, name+".json")
	var result Result
	if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &result) == nil {
		return result, nil
	}
	result, err := compute()
	if err != nil {
		return result, err
	}
	data, err := json.Marshal(result)
	if err != nil {
		return result, err
	}
	return result, os.WriteFile(path, data, 0o600)
}

// namedCase is a case with a name that is unique in both halves of the dataset.
type namedCase interface{ getName() string }

// runCases returns the result of runCase for each of cases. It runs r.parallelism cases at a time,
// which a server can batch, and stops at the first error.
func runCases[Case namedCase, Result any](ctx context.Context, r runner, suite string, cases []Case, runCase func(context.Context, Case) (Result, error)) ([]Result, error) {
	results := make([]Result, len(cases))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.parallelism)
	for i, testCase := range cases {
		computeResult := func() (result Result, err error) {
			if ctx.Err() == nil {
				result, err = runCase(ctx, testCase)
			}
			// The engine records a cancelled beat without an error, and it must not be saved.
			return result, cmp.Or(err, ctx.Err())
		}
		group.Go(func() (err error) {
			results[i], err = loadOrCompute(r.results, suite+"."+testCase.getName(), computeResult)
			return err
		})
	}
	return results, group.Wait()
}
