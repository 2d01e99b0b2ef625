package ingest

import (
	"context"
	"errors"

	"systole/backend/api/memoryapi"
	"systole/backend/service/memory/config"
	"systole/backend/store"
)

// estimatedReplyTokens is the assumed size of one summary.
const estimatedReplyTokens = 250

// CountPending returns the number of conversations that a sync would process. It opens no transcript.
func (s Syncer) CountPending(snapshot config.Snapshot) (int, error) {
	run := s.newRun(snapshot)
	upgradable, upgradeErr := run.listUpgradableEntries()
	scans, fingerprint := run.scanSources()
	if fingerprint == snapshot.SyncState.SyncedFingerprint {
		return len(upgradable), upgradeErr
	}
	progressByKey, progressErr := progressRecords.GetAll(run.store, run.ownerKey)
	return len(upgradable) + len(findChangedTranscripts(scans, progressByKey)), errors.Join(upgradeErr, progressErr)
}

// EstimateBacklog reads the unsynced conversations and estimates their cost, without calling the
// model. dailyTokens is the budget that memory may use per day.
func (s Syncer) EstimateBacklog(ctx context.Context, dailyTokens int) (memoryapi.Estimate, error) {
	var estimate memoryapi.Estimate
	run, err := s.startRun()
	if err != nil {
		return estimate, err
	}
	progressByKey, err := run.loadProgress()
	if err != nil {
		return estimate, err
	}
	scans, _ := run.scanSources()
	for _, changed := range findChangedTranscripts(scans, progressByKey) {
		previousMessageCount := estimate.Messages
		// An unreadable transcript costs nothing, and Sync reports it.
		_, _ = run.readChunks(ctx, changed, func(chunk *transcriptChunk) error {
			run.addEntryCost(&estimate, run.newEntry(changed, chunk))
			return nil
		})
		if estimate.Messages > previousMessageCount {
			estimate.Conversations++
		}
	}
	err = errors.Join(ctx.Err(), run.addUpgradeCosts(&estimate))
	estimate.Runs = divideRoundingUp(estimate.Conversations, run.Settings.MaxSessionsPerRun)
	estimate.Days = divideRoundingUp(estimate.Tokens, dailyTokens)
	return estimate, err
}

func (r *syncRun) addUpgradeCosts(estimate *memoryapi.Estimate) error {
	conversations, err := r.listUpgradableEntries()
	for _, entries := range conversations {
		estimate.Conversations++
		for _, listedEntry := range entries {
			entry, loadErr := r.store.GetNoteEntry(listedEntry.ID)
			err = errors.Join(err, loadErr)
			r.addEntryCost(estimate, entry)
		}
	}
	return err
}

func (r *syncRun) addEntryCost(estimate *memoryapi.Estimate, entry store.NoteEntry) {
	estimate.Messages += entry.MessageCount
	if r.Model != nil {
		estimate.Requests++
		estimate.Tokens += r.newSummaryRequest(entry, store.NoteSummary{}).EstimateTokens() + estimatedReplyTokens
	}
}

// divideRoundingUp treats a divisor below 1 as 1.
func divideRoundingUp(dividend, divisor int) int {
	divisor = max(divisor, 1)
	return (dividend + divisor - 1) / divisor
}
