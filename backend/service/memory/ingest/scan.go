package ingest

import (
	"hash/fnv"
	"slices"
	"strconv"
	"time"

	"systole/backend/base/instant"
	"systole/backend/integration/transcript"
	"systole/backend/service/memory/notetext"
	"systole/backend/store"
)

// transcriptProgress is the read position in one transcript. It is only an optimization: the store
// records the ID of every processed message.
type transcriptProgress struct {
	// Transcript and FilterHash have the values that they had when NewMessageCount was computed.
	Transcript transcript.Transcript `json:"transcript"`
	FilterHash string                `json:"scope"`
	SourcePath string                `json:"source"`
	Cursor     transcript.Cursor     `json:"cursor"`
	// NewMessageCount counts the messages that are in no entry. LatestMessageAt is the time of the last.
	NewMessageCount int          `json:"fresh,omitempty"`
	LatestMessageAt instant.Time `json:"latest,omitempty"`
}

// progressRecords is keyed by transcript.Transcript.Key.
const progressRecords store.RecordKind[transcriptProgress] = "memory-progress"

// sourceScan lists the current transcripts of one source.
type sourceScan struct {
	source *Source
	// filterHash is a hash of the settings that select messages.
	filterHash         string
	included, excluded []transcript.Transcript
	err                error
}

// changedTranscript is a transcript that may have new messages.
type changedTranscript struct {
	transcriptProgress
	source *Source
	// isCountCurrent is set if the transcript has not changed since NewMessageCount was computed.
	isCountCurrent bool
}

// scanSources scans every source. fingerprint changes with any included transcript or filter.
func (r *syncRun) scanSources() (scans []sourceScan, fingerprint uint64) {
	for i := range r.Sources {
		source := &r.Sources[i]
		scan := sourceScan{source: source, filterHash: notetext.HashValues(source.Kind, source.Projects, r.GetCutoff())}
		scan.included, scan.err = source.Scan()
		// Filtering in place avoids a second slice of all transcripts on every beat.
		scan.included = slices.DeleteFunc(scan.included, func(candidate transcript.Transcript) bool {
			if r.isIncluded(candidate) {
				return false
			}
			scan.excluded = append(scan.excluded, candidate)
			return true
		})
		scans = append(scans, scan)
		fingerprint += scan.computeFingerprint()
	}
	return scans, fingerprint
}

// isIncluded applies scanFileSystem and scanFileSystemDays to a deleted or reset transcript.
func (r *syncRun) isIncluded(candidate transcript.Transcript) bool {
	if candidate.State == transcript.StateActive {
		return true
	}
	modifiedAt := instant.Time(candidate.Modified / int64(time.Millisecond))
	maxAge := time.Duration(r.Settings.ScanFileSystemDays) * 24 * time.Hour
	return r.Settings.ScanFileSystem && (maxAge == 0 || r.report.At.Sub(modifiedAt) <= maxAge)
}

// computeFingerprint adds one hash per included transcript, so it does not depend on their order.
func (s sourceScan) computeFingerprint() uint64 {
	hasher := fnv.New64a()
	fingerprint := uint64(1)
	var buffer []byte
	for _, included := range s.included {
		buffer = strconv.AppendInt(buffer[:0], included.Size, 32)
		buffer = append(buffer, ' ')
		buffer = strconv.AppendInt(buffer, included.Modified, 32)
		buffer = append(buffer, included.State...)
		buffer = append(buffer, included.Key...)
		buffer = append(buffer, s.filterHash...)
		hasher.Reset()
		hasher.Write(buffer)
		fingerprint += hasher.Sum64()
	}
	return fingerprint
}

// findChangedTranscripts returns the transcripts that differ from progressByKey or still have new messages.
func findChangedTranscripts(scans []sourceScan, progressByKey map[string]transcriptProgress) []*changedTranscript {
	var changed []*changedTranscript
	for _, scan := range scans {
		for _, current := range scan.included {
			progress := progressByKey[current.Key]
			if progress.FilterHash != scan.filterHash {
				progress = transcriptProgress{FilterHash: scan.filterHash, SourcePath: scan.source.Path}
			}
			isCountCurrent := progress.Transcript == current
			progress.Transcript = current
			if !isCountCurrent || progress.NewMessageCount > 0 {
				changed = append(changed, &changedTranscript{transcriptProgress: progress, source: scan.source, isCountCurrent: isCountCurrent})
			}
		}
	}
	return changed
}

// removeMissingTranscripts deletes the progress of each transcript that is no longer included, and
// marks its entries as deleted. If it was only renamed, they get the state of the new file.
func (s sourceScan) removeMissingTranscripts(tx *store.Store, ownerKey string, progressByKey map[string]transcriptProgress) error {
	if s.err != nil {
		return nil // A failed scan does not show that a transcript was deleted.
	}
	includedKeys := map[string]bool{}
	for _, included := range s.included {
		includedKeys[included.Key] = true
	}
	statesByName := map[string]transcript.State{}
	for _, current := range slices.Concat(s.included, s.excluded) {
		if statesByName[current.Name] == "" || current.State != transcript.StateActive {
			statesByName[current.Name] = current.State
		}
	}
	for key, progress := range progressByKey {
		if progress.SourcePath != s.source.Path || includedKeys[key] {
			continue
		}
		state, isRenamed := statesByName[progress.Transcript.Name]
		if !isRenamed {
			state = transcript.StateDeleted
		}
		if err := tx.UpdateNoteEntryStates(ownerKey, key, progress.Cursor.Conversation, progress.Cursor.At, string(state)); err != nil {
			return err
		}
		if err := progressRecords.Delete(tx, ownerKey, key); err != nil {
			return err
		}
	}
	return nil
}
