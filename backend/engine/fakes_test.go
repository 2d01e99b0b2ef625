package engine_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"sync"
	"time"

	"systole/backend/api/heartbeat"
)

// fakeDesktop records desktop notifications, and can simulate a slow or failing notification service.
type fakeDesktop struct {
	readClock func() time.Time

	mu sync.Mutex
	// notifications holds the formatted notifications since the last drainNotifications.
	notifications     []string
	lastNotification  heartbeat.Notification
	records           []notificationRecord
	remainingFailures int
	sendDelay         time.Duration
}

// notificationRecord identifies the alerts that one notification reported.
type notificationRecord struct {
	sentAt   time.Time
	agentID  string
	alertIDs []int64
}

func (d *fakeDesktop) Send(ctx context.Context, notification heartbeat.Notification) error {
	d.mu.Lock()
	sendDelay := d.sendDelay
	d.mu.Unlock()
	select {
	case <-time.After(sendDelay):
	case <-ctx.Done():
		return ctx.Err()
	}

	d.mu.Lock()
	defer d.mu.Unlock()
	if d.remainingFailures > 0 {
		d.remainingFailures--
		return errors.New("no notification service")
	}
	now := d.readClock()
	d.notifications = append(d.notifications, now.Format("Mon 15:04:05 ")+notification.Title+" | "+notification.Body)
	d.lastNotification = notification
	record := notificationRecord{sentAt: now, agentID: notification.Agent, alertIDs: []int64{notification.AlertID}}
	if notification.AlertList != nil {
		record.alertIDs = notification.AlertList.AlertIDs
	}
	d.records = append(d.records, record)
	return nil
}

func (d *fakeDesktop) CheckAvailability(context.Context) error { return nil }

// injectFailures makes the next failureCount sends fail, and every send take sendDelay.
func (d *fakeDesktop) injectFailures(failureCount int, sendDelay time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.remainingFailures = failureCount
	d.sendDelay = sendDelay
}

// listRecords returns a record of every notification, including drained ones, oldest first.
func (d *fakeDesktop) listRecords() []notificationRecord {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.records
}

// countDeliveries returns the number of notifications that reported alertID of agentID.
func (d *fakeDesktop) countDeliveries(agentID string, alertID int64) (count int) {
	for _, record := range d.listRecords() {
		if record.agentID == agentID && slices.Contains(record.alertIDs, alertID) {
			count++
		}
	}
	return count
}

func (d *fakeDesktop) listNotifications() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.notifications)
}

func (d *fakeDesktop) drainNotifications() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	drained := d.notifications
	d.notifications = nil
	return drained
}

// fakeSecretStore keeps secrets in memory, keyed by name.
type fakeSecretStore struct{ sync.Map }

func (s *fakeSecretStore) Put(name, value string) (string, error) {
	s.Store(name, value)
	return "file", nil
}

func (s *fakeSecretStore) Delete(name, _ string) error {
	s.Map.Delete(name)
	return nil
}

func (s *fakeSecretStore) Get(name, _ string) (string, error) {
	if value, ok := s.Load(name); ok {
		return value.(string), nil
	}
	return "", os.ErrNotExist
}

// serveInProcess passes request to handler without a socket. A nil handler simulates being offline.
func serveInProcess(handler http.HandlerFunc, request *http.Request) (*http.Response, error) {
	if handler == nil {
		return nil, errors.New("network is unreachable")
	}
	recorder := httptest.NewRecorder()
	handler(recorder, request)
	response := recorder.Result()
	response.Request = request
	return response, nil
}
