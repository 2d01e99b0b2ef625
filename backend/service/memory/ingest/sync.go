// Package ingest converts transcripts to note entries.
//
// A sync scans the sources, counts the new messages of each changed transcript, splits them into
// chunks, and commits one entry per chunk in the same transaction as the read position. The daily
// notes are then rendered from the entries, so a crash at any point neither loses nor repeats a message.
package ingest

import (
	"context"
	"errors"
	"slices"

	"systole/backend/api/memoryapi"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/service/memory/completion"
	"systole/backend/service/memory/config"
	"systole/backend/service/memory/notes"
	"systole/backend/store"
)

// Syncer reads Sources into the daily notes of Files.
type Syncer struct {
	Files   *notes.Files
	Sources []Source
	// Model is nil if none is configured. Entries then contain excerpts instead of summaries.
	Model completion.Model
	// IsManual makes a sync also attempt the jobs that are in backoff.
	IsManual bool
	// OnProgress may be nil.
	OnProgress func(memoryapi.Progress)
}

// syncRun is the state of one operation of a Syncer.
type syncRun struct {
	Syncer
	config.Snapshot
	store    *store.Store
	ownerKey string
	client   completion.Client
	report   memoryapi.SyncReport
	// importedTimes is the value of importedTimeRecords.
	importedTimes map[string]instant.Time
	// earliestMessageAt is the time of the oldest new message that this run counted.
	earliestMessageAt instant.Time
	// hasReadFailure is set if a source or transcript could not be read.
	hasReadFailure bool
	// noteWriteErr joins the errors of the latest attempt to write the dirty notes.
	noteWriteErr error
}

// startRun loads the settings and state. It writes nothing.
func (s Syncer) startRun() (*syncRun, error) {
	snapshot, err := config.LoadSnapshot(s.Files)
	if err != nil {
		return nil, err
	}
	return s.newRun(snapshot), nil
}

func (s Syncer) newRun(snapshot config.Snapshot) *syncRun {
	return &syncRun{
		Syncer: s, Snapshot: snapshot, store: s.Files.Store, ownerKey: s.Files.GetOwnerKey(),
		client: completion.Client{Model: s.Model, Settings: snapshot.Settings},
		report: memoryapi.SyncReport{At: s.Files.Now(), UsesExcerpts: s.Model == nil},
	}
}

// startSyncRun is startRun for an operation that needs at least one source.
func (s Syncer) startSyncRun() (*syncRun, error) {
	if len(s.Sources) == 0 {
		return nil, apperror.CodeInvalid.Errorf("no conversation source has been added; `systole sources` lists those found",
			"尚未添加对话来源；`systole sources` 会列出已发现的来源")
	}
	return s.startRun()
}

// Validate returns the error that would prevent Sync from starting.
func (s Syncer) Validate() error {
	_, err := s.startSyncRun()
	return err
}

// Sync writes the new messages of all sources to the daily notes. Cancellation is not an error; it
// is the StopReason of the report.
func (s Syncer) Sync(ctx context.Context) (memoryapi.SyncReport, error) {
	run, err := s.startSyncRun()
	if err != nil {
		return memoryapi.SyncReport{}, err
	}
	previousFingerprint := run.SyncState.SyncedFingerprint
	if run.Settings.Enabled {
		err = run.syncSources(ctx)
	} else {
		run.report.StopReason = completion.StopDisabled
	}
	if errors.Is(err, context.Canceled) {
		run.report.StopReason = completion.StopCancelled
		err = nil
	}
	run.addProblem(config.WriteSettingsSection(s.Files, run.Snapshot))
	saveErr := run.finishReport(previousFingerprint)
	return run.report, errors.Join(err, run.noteWriteErr, saveErr)
}

func (r *syncRun) syncSources(ctx context.Context) error {
	scans, fingerprint := r.scanSources()
	var pending []*changedTranscript
	if fingerprint != r.SyncState.SyncedFingerprint {
		var err error
		if pending, err = r.findPendingTranscripts(ctx, scans); err != nil {
			return err
		}
	}
	for _, scan := range scans {
		r.recordReadFailure(scan.err)
	}
	upgradeJobs, listErr := r.listUpgradeJobs()
	initializeErr := r.initializeWorkspace()
	if err := errors.Join(listErr, initializeErr, r.writeDirtyNotes()); err != nil {
		return err
	}

	jobsErr := r.runJobs(ctx, slices.Concat(r.listTranscriptJobs(pending), upgradeJobs))
	pendingNames := listPendingNames(pending)
	r.SyncState.SyncedFingerprint = 0
	if jobsErr == nil && !r.hasReadFailure && len(pendingNames) == 0 {
		r.SyncState.SyncedFingerprint = fingerprint
	}
	writeErr := r.writeDirtyNotes()
	return errors.Join(jobsErr, writeErr, r.savePendingSessions(pendingNames))
}

// findPendingTranscripts compares scans with the stored progress, and returns the transcripts that
// have new messages.
func (r *syncRun) findPendingTranscripts(ctx context.Context, scans []sourceScan) ([]*changedTranscript, error) {
	progressByKey, err := r.loadProgress()
	if err != nil {
		return nil, err
	}
	err = r.store.RunInTransaction(func(tx *store.Store) error {
		if r.SyncState.StartedAt == 0 {
			if err := r.recordFirstSync(tx); err != nil {
				return err
			}
		}
		for _, scan := range scans {
			if err := scan.removeMissingTranscripts(tx, r.ownerKey, progressByKey); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	r.reportProgress(0, 0)
	return r.countNewMessages(ctx, findChangedTranscripts(scans, progressByKey))
}

// listPendingNames returns the names of the transcripts that still have new messages. It never
// returns nil, which would be null in the state file.
func listPendingNames(transcripts []*changedTranscript) []string {
	names := []string{}
	for _, changed := range transcripts {
		if changed.NewMessageCount > 0 {
			names = append(names, changed.Transcript.Name)
		}
	}
	return names
}

func (r *syncRun) savePendingSessions(names []string) error {
	const key = "pendingSessions"
	if len(names) == 0 && len(r.StateFile.Object.Get(key).Array()) == 0 {
		return nil
	}
	return config.SaveState(r.Files, config.NewStateMember(key, names))
}
