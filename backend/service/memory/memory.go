// Package memory converts conversations to daily notes, and daily notes to MEMORY.md.
//
// Memory is the entry point for other packages. The subpackages do the work:
//
//   - ingest reads transcripts into note entries.
//   - notes renders entries into files, and records and undoes every file change.
//   - refine maintains MEMORY.md.
//   - search finds lines in the files.
//   - offer turns the user's commitments into task offers.
//   - config loads and saves the settings and state.
//   - completion calls the model.
//   - notetext contains the shared text operations.
package memory

import (
	"context"

	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
	"systole/backend/base/apperror"
	"systole/backend/service/memory/completion"
	"systole/backend/service/memory/config"
	"systole/backend/service/memory/ingest"
	"systole/backend/service/memory/notes"
	"systole/backend/service/memory/offer"
	"systole/backend/service/memory/refine"
	"systole/backend/service/memory/search"
)

type (
	// Model completes requests within the agent's token budget.
	Model = completion.Model
	// Source is an open conversation source.
	Source = ingest.Source
	// ReadableTranscript is a transcript that the memory settings allow to be read.
	ReadableTranscript = ingest.ReadableTranscript
)

// Values of memoryapi.SyncReport.StopReason.
const (
	StopLimit      = completion.StopLimit
	StopBudget     = completion.StopBudget
	StopCancelled  = completion.StopCancelled
	StopModelError = completion.StopModelError
	StopDisabled   = completion.StopDisabled
)

// Memory is one agent's access to the memory of its workspace. The caller must run at most one Sync
// or Refine per workspace at a time.
type Memory struct {
	notes.Files
	Sources []Source
	// Model is nil if none is configured.
	Model Model
	// IsManual is set for work that the user requested. Such work ignores the backoff after failures.
	IsManual bool
	// OnProgress receives the progress of Sync and Refine. It may be nil.
	OnProgress func(memoryapi.Progress)
}

func (m *Memory) newSyncer() ingest.Syncer {
	return ingest.Syncer{Files: &m.Files, Sources: m.Sources, Model: m.Model, IsManual: m.IsManual, OnProgress: m.OnProgress}
}

func (m *Memory) newRefiner() refine.Refiner {
	return refine.Refiner{Files: &m.Files, Model: m.Model, IsManual: m.IsManual, OnProgress: m.OnProgress}
}

// GetStatus describes the memory without opening a transcript. It reports an invalid settings or
// state file in Status.Problem, not as an error.
func (m *Memory) GetStatus() (memoryapi.Status, error) {
	snapshot, err := config.LoadSnapshot(&m.Files)
	days, _ := m.ListDays()
	status := memoryapi.Status{
		Settings: snapshot.Settings, Sources: len(m.Sources), HasModel: m.Model != nil, Notes: len(days),
		LastRefine: snapshot.StateFile.LastRefineAt, LastSync: snapshot.SyncState.LastReport,
	}
	if err != nil {
		status.Problem = apperror.From(err).Localize(m.Config.Language)
		return status, nil
	}
	if refinementErr := m.CheckRefinement(); refinementErr != nil {
		status.Problem = apperror.From(refinementErr).Localize(m.Config.Language)
	}
	if len(m.Sources) > 0 { // Beats do no memory work without a source.
		status.NextRefine = m.newRefiner().FindNextRunTime(snapshot)
	}
	status.Pending, err = m.newSyncer().CountPending(snapshot)
	return status, err
}

// LoadSettings reads the settings file.
func (m *Memory) LoadSettings() (memoryapi.Settings, error) { return config.LoadSettings(&m.Files) }

// UpdateSettings writes changes to the settings file and preserves its other content.
func (m *Memory) UpdateSettings(changes heartbeat.Patch) error {
	return config.UpdateSettings(&m.Files, changes)
}

// ValidateFiles returns an error if the settings file or the state file is invalid.
func (m *Memory) ValidateFiles() error {
	_, err := config.LoadSnapshot(&m.Files)
	return err
}

// ValidateSync returns the error that would prevent Sync from starting.
func (m *Memory) ValidateSync() error { return m.newSyncer().Validate() }

// Sync writes the new messages of all sources to the daily notes.
func (m *Memory) Sync(ctx context.Context) (memoryapi.SyncReport, error) {
	return m.newSyncer().Sync(ctx)
}

// EstimateBacklog estimates the cost of the unsynced conversations, given a budget of dailyTokens.
func (m *Memory) EstimateBacklog(ctx context.Context, dailyTokens int) (memoryapi.Estimate, error) {
	return m.newSyncer().EstimateBacklog(ctx, dailyTokens)
}

// ListTranscripts returns up to limit transcripts, newest first, without reading them.
func (m *Memory) ListTranscripts(limit int) ([]ReadableTranscript, error) {
	return m.newSyncer().ListTranscripts(limit)
}

// GetSyncedFingerprint returns the fingerprint of the sources at the last sync, or 0 if that sync
// left work pending.
func (m *Memory) GetSyncedFingerprint() (uint64, error) {
	syncState, err := config.SyncStateRecords.Get(m.Store, m.GetOwnerKey(), "")
	return syncState.SyncedFingerprint, err
}

// Refine updates MEMORY.md from the notes that changed.
func (m *Memory) Refine(ctx context.Context) (memoryapi.RefineReport, error) {
	return m.newRefiner().Refine(ctx)
}

// IsRefinementDue reports whether a refinement is scheduled now and is not in backoff.
func (m *Memory) IsRefinementDue() bool { return m.newRefiner().IsDue() }

// CheckRefinement returns the error of the last refinement if it failed and is still scheduled.
func (m *Memory) CheckRefinement() error { return m.newRefiner().CheckLastRun() }

// Search returns up to limit lines of MEMORY.md and the notes that contain every word of query.
func (m *Memory) Search(query string, limit int) ([]memoryapi.SearchHit, error) {
	return search.FindLines(&m.Files, query, limit)
}

// ListOffers returns the open task offers whose time is in the future.
func (m *Memory) ListOffers() ([]memoryapi.Offer, error) {
	return offer.NewManager(&m.Files).ListOffers()
}

// DecideOffer applies action, "accept" or "dismiss", to the offer id.
func (m *Memory) DecideOffer(id int64, action string) (memoryapi.Offer, error) {
	return offer.NewManager(&m.Files).DecideOffer(id, action)
}
