// Package offer finds reminder requests and commitments in the user's messages, and offers them as
// tasks that the user can accept or dismiss.
package offer

import (
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/base/textutil"
	"systole/backend/service/memory/notes"
	"systole/backend/service/memory/notetext"
	"systole/backend/store"
)

// Values of store.Offer.State.
const (
	stateOpen      = "open"
	stateAccepted  = "accepted"
	stateDismissed = "dismissed"
)

const (
	maxTitleLength = 200
	maxQuoteLength = 400
)

// Manager finds, lists and decides the offers of one agent.
type Manager struct {
	files    *notes.Files
	location *time.Location
}

// NewManager returns the Manager for the agent of files.
func NewManager(files *notes.Files) Manager {
	return Manager{files: files, location: files.GetLocation()}
}

// FindOffers returns an unsaved offer for each reminder request or commitment in the user's turns
// whose time is in the future. modelQuotes are the commitments that the model quoted from turns.
func (m Manager) FindOffers(turns []store.TranscriptTurn, modelQuotes []string) []store.Offer {
	var offers []store.Offer
	for _, turn := range turns {
		if !turn.IsUser {
			continue
		}
		for _, sentence := range splitSentences(turn.Text) {
			if !isReminderOrCommitment(sentence, modelQuotes) {
				continue
			}
			if offer, ok := m.parseOffer(sentence, turn.At); ok {
				offers = append(offers, offer)
			}
		}
	}
	return offers
}

// parseOffer resolves relative times in sentence against sentAt.
func (m Manager) parseOffer(sentence string, sentAt instant.Time) (offer store.Offer, ok bool) {
	reminder, err := parseReminder(sentence, sentAt.In(m.location))
	if err != nil {
		return store.Offer{}, false
	}
	offer = store.Offer{
		AgentID:  m.files.AgentID,
		Title:    notetext.SanitizeLine(reminder.Title, maxTitleLength),
		Quote:    notetext.SanitizeLine(sentence, maxQuoteLength),
		QuotedAt: sentAt,
		Schedule: applyLeadTime(reminder, sentence, m.files.Now().In(m.location)),
		State:    stateOpen,
	}
	offer.Due = m.findDueTime(offer, sentAt)
	return offer, offer.Title != "" && m.findDueTime(offer, m.files.Now()) != 0
}

// findDueTime returns the first occurrence of offer later than after, or 0 if there is none.
func (m Manager) findDueTime(offer store.Offer, after instant.Time) instant.Time {
	occurrence, ok := offer.Schedule.FindNextOccurrence(after.In(m.location), m.location)
	if !ok {
		return 0
	}
	return instant.FromTime(occurrence)
}

// ListOffers returns the open offers whose time is in the future.
func (m Manager) ListOffers() ([]memoryapi.Offer, error) {
	storedOffers, err := m.files.Store.ListOpenOffers(m.files.AgentID)
	var offers []memoryapi.Offer
	for _, storedOffer := range storedOffers {
		if m.findDueTime(storedOffer, m.files.Now()) != 0 {
			offers = append(offers, m.convertOffer(storedOffer))
		}
	}
	return offers, err
}

func (m Manager) convertOffer(offer store.Offer) memoryapi.Offer {
	return memoryapi.Offer{
		ID: offer.ID, AgentID: offer.AgentID, Title: offer.Title, Quote: offer.Quote, QuotedAt: offer.QuotedAt,
		Due:                 max(offer.Due, m.findDueTime(offer, m.files.Now())),
		ScheduleDescription: offer.Schedule.Describe(m.files.Config.Language == locale.Chinese),
		State:               offer.State, TaskID: offer.TaskID,
	}
}

// DecideOffer applies action, "accept" or "dismiss", to the offer id. Accepting creates a task. An
// offer that is already accepted does not change.
func (m Manager) DecideOffer(id int64, action string) (memoryapi.Offer, error) {
	var offer store.Offer
	err := m.files.Store.RunInTransaction(func(tx *store.Store) (err error) {
		offer, err = tx.GetOffer(m.files.AgentID, id)
		if err != nil {
			return err
		}
		if action != "accept" && action != "dismiss" {
			return apperror.CodeInvalid.Errorf("an offer takes accept or dismiss, not %q",
				"任务建议只能 accept 或 dismiss，而不是 %q", textutil.Truncate(action, 40))
		}
		if offer.State == stateAccepted {
			return nil
		}
		if action == "accept" {
			return m.acceptOffer(tx, &offer)
		}
		offer.State = stateDismissed
		return tx.SaveOffer(&offer)
	})
	return m.convertOffer(offer), err
}

func (m Manager) acceptOffer(tx *store.Store, offer *store.Offer) error {
	dueAt := m.findDueTime(*offer, m.files.Now())
	if dueAt == 0 {
		return apperror.CodeInvalid.Errorf("the time of offer %d has passed", "任务建议 %d 的时间已过", offer.ID)
	}
	task := store.Task{
		AgentID: m.files.AgentID, Title: offer.Title, Urgency: heartbeat.UrgencyMedium,
		Schedule: offer.Schedule, Due: dueAt, FireAt: dueAt, CreatedAt: m.files.Now(),
	}
	if err := tx.SaveTask(&task); err != nil {
		return err
	}
	offer.State = stateAccepted
	offer.TaskID = task.ID
	return tx.SaveOffer(offer)
}
