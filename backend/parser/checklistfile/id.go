package checklistfile

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"systole/backend/base/recurrence"
)

// computeID digests a job and numbers its duplicates. References are case-sensitive.
// Grants, verdicts and progress are keyed by the ID, so its inputs must not change.
func (p *parser) computeID(item Item, references *referenceSet, schedule recurrence.Schedule) string {
	parts := slices.Concat(
		[]string{removeSpaces(normalizeText(item.Section + "\x00" + item.Text))},
		[]string{strings.Join(slices.Concat(references.commands, references.files, references.urls), "\x00")},
		[]string{formatScheduleKey(schedule)})
	digest := sha256.Sum256(norm.NFC.Bytes([]byte(strings.Join(parts, "\x00"))))
	id := hex.EncodeToString(digest[:6])
	p.idCounts[id]++
	if count := p.idCounts[id]; count > 1 {
		return id + "-" + strconv.Itoa(count)
	}
	return id
}

// formatScheduleKey omits a rotation, which changes with the number of jobs, and the date of a
// one-time schedule, which changes every week for "Friday 9:00".
func formatScheduleKey(schedule recurrence.Schedule) string {
	switch schedule.Kind {
	case recurrence.KindBeats:
		return recurrence.Schedule{}.String()
	case recurrence.KindOnce:
		return schedule.At.Format("15:04")
	default:
		return schedule.String()
	}
}
