package main

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/locale"
	"systole/backend/host/wiring"
	"systole/backend/platform/datadir"
	"systole/backend/service"
	"systole/backend/service/checklist/evaluator"
	"systole/backend/service/model"
	"systole/backend/store"
)

const agentID = "main"

// instance is the real application with its own data directory, workspace and clock.
type instance struct {
	*wiring.Application
	workspace string
	// beatIndex sets the clock.
	beatIndex int
}

func (r runner) startInstance(ctx context.Context, language locale.Language) (*instance, error) {
	dataDirectory, err := os.MkdirTemp(r.tempDirectory, "home")
	if err != nil {
		return nil, err
	}
	app := &instance{}
	if app.workspace, err = os.MkdirTemp(r.tempDirectory, "workspace"); err != nil {
		return nil, err
	}
	database, err := store.Open(datadir.Dir(dataDirectory).DatabasePath())
	if err != nil {
		return nil, err
	}
	app.Application, err = wiring.Start(ctx, service.Options{
		Dir:       datadir.Dir(dataDirectory),
		Store:     database,
		Transport: http.DefaultTransport,
		Clock:     func() time.Time { return computeBeatTime(app.beatIndex) },
		Publish:   func(heartbeat.Event) {},
	}, nil)
	if err != nil {
		return nil, errors.Join(err, database.Close())
	}
	_, err = app.Agents.Init(ctx, agentapi.ConfigRequest{Agent: agentID, Config: heartbeat.Patch{
		"workspace":             app.workspace,
		"language":              language,
		"timezone":              "UTC",
		"notify_channel":        "ui",
		"model.base_url":        r.model.BaseURL,
		"model.name":            r.model.Name,
		"model.api_key_env":     r.model.APIKeyEnv,
		"model.timeout_seconds": r.model.TimeoutSeconds,
	}})
	if err != nil {
		app.stopInstance()
		return nil, err
	}
	return app, nil
}

func (app *instance) stopInstance() {
	app.Close()
	_ = app.Store.Close() // The database is temporary.
}

// runSystole runs the beats of s through the engine.
func (r runner) runSystole(ctx context.Context, s situation) (beats []beatResult, err error) {
	app, err := r.startInstance(ctx, s.Language)
	if err != nil {
		return nil, err
	}
	defer app.stopInstance()
	for app.beatIndex = range beatCount {
		if err := app.writeFiles(s); err != nil {
			return beats, err
		}
		beat, err := app.runBeat(ctx)
		if err != nil {
			return beats, err
		}
		beats = append(beats, beat)
	}
	return beats, nil
}

func (app *instance) writeFiles(s situation) error {
	// A prompt may contain a file's modification time, which must be the same in every run.
	modifiedAt := computeBeatTime(app.beatIndex).Add(-time.Minute)
	for _, file := range s.listFiles(app.beatIndex) {
		path := filepath.Join(app.workspace, file.name)
		if err := os.WriteFile(path, []byte(file.content), 0o600); err != nil {
			return err
		}
		if err := os.Chtimes(path, time.Time{}, modifiedAt); err != nil {
			return err
		}
	}
	return nil
}

// runBeat records every alert, including those about the model's own failures.
func (app *instance) runBeat(ctx context.Context) (beatResult, error) {
	result, err := app.Engine.Tick(ctx, agentapi.TickRequest{Agent: agentID, Scheduled: true})
	if err != nil {
		return beatResult{}, err
	}
	beat := beatResult{Replies: result.Replies, Usage: result.Usage}
	for _, alert := range result.Alerts {
		beat.Alerts = append(beat.Alerts, alert.Title+"\n"+alert.Content)
	}
	verdicts, err := evaluator.VerdictRecords.GetAll(app.Store, agentID)
	for _, verdict := range verdicts {
		beat.IsUnusable = beat.IsUnusable || verdict.Stale
	}
	return beat, errors.Join(err, app.findServerError())
}

// findServerError returns the error of the last model call, unless it is only an unusable reply.
func (app *instance) findServerError() error {
	health, err := (&model.BudgetedClient{Store: app.Store, AgentID: agentID}).GetHealth()
	if health.Failure != nil && !isReplyError(health.Failure) {
		return health.Failure
	}
	return err
}
