// Package timer invokes callbacks at wall-clock times.
//
// Due times are stored in the database, and gocron arms one timer for each. Go timers use the monotonic
// clock, which stops during system sleep and ignores clock changes, so a monitor also samples the wall clock.
package timer

import (
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/go-co-op/gocron/v2"
	"github.com/google/uuid"

	"systole/backend/base/instant"
)

// SampleInterval is the wall clock sampling period, and therefore the maximum timer delay after system sleep.
const SampleInterval = 5 * time.Second

const (
	// clockJumpThreshold is the smallest difference between the wall and monotonic clocks that counts as a jump.
	clockJumpThreshold = 500 * time.Millisecond
	// maxTimerDelay prevents a distant due time from overflowing time.Duration. Firing early is harmless,
	// because the caller then sets the timer again.
	maxTimerDelay = 30 * 24 * time.Hour
	// jobStartGrace stops gocron from discarding a job that becomes due while it is being added.
	jobStartGrace = time.Hour
)

// Timers holds at most one timer per key.
type Timers[Key comparable] struct {
	now       func() instant.Time
	onFire    func(Key)
	scheduler gocron.Scheduler
	stopped   chan struct{}
	monitor   sync.WaitGroup

	mu sync.Mutex
	// armed is nil after Stop.
	armed map[Key]armedTimer
}

type armedTimer struct {
	dueAt instant.Time
	jobID uuid.UUID
}

// Start returns running timers. onFire is called when the timer of a key expires. onSample is called every
// SampleInterval with the size of the wall clock jump, or 0. Neither may block. A jump cancels all
// timers, and onSample must set them again.
func Start[Key comparable](now func() instant.Time, onFire func(Key), onSample func(jump time.Duration)) (*Timers[Key], error) {
	scheduler, err := gocron.NewScheduler()
	if err != nil {
		return nil, err
	}
	t := &Timers[Key]{now: now, onFire: onFire, scheduler: scheduler, stopped: make(chan struct{}), armed: map[Key]armedTimer{}}
	scheduler.Start()
	wallBaseline, monotonicBaseline := now(), time.Now()
	t.monitor.Go(func() { t.monitorClock(wallBaseline, monotonicBaseline, onSample) })
	return t, nil
}

// Set replaces the timer of key with one that fires at dueAt. A dueAt of 0 cancels the timer.
func (t *Timers[Key]) Set(key Key, dueAt instant.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.armed == nil || t.armed[key].dueAt == dueAt {
		return
	}
	t.cancelTimerLocked(key)
	if dueAt == 0 {
		return
	}
	job, err := t.scheduleJob(key, dueAt)
	if err != nil {
		slog.Error("cannot arm a timer", "key", key, "error", err)
		return
	}
	t.armed[key] = armedTimer{dueAt: dueAt, jobID: job.ID()}
}

// scheduleJob adds a one-time gocron job for key. It runs immediately if dueAt has passed.
func (t *Timers[Key]) scheduleJob(key Key, dueAt instant.Time) (gocron.Job, error) {
	addJob := func(start gocron.OneTimeJobStartAtOption) (gocron.Job, error) {
		task := gocron.NewTask(func() { t.fireTimer(key, dueAt) })
		return t.scheduler.NewJob(gocron.OneTimeJob(start), task, gocron.WithStartAtGrace(jobStartGrace))
	}
	now := t.now()
	delay := min(dueAt, now.Add(maxTimerDelay)).Sub(now)
	job, err := addJob(gocron.OneTimeJobStartDateTime(time.Now().Add(delay)))
	if errors.Is(err, gocron.ErrOneTimeJobStartDateTimePast) {
		return addJob(gocron.OneTimeJobStartImmediately())
	}
	return job, err
}

// fireTimer calls onFire unless the timer of key has been replaced or cancelled.
func (t *Timers[Key]) fireTimer(key Key, dueAt instant.Time) {
	t.mu.Lock()
	isCurrent := t.armed[key].dueAt == dueAt
	if isCurrent {
		t.cancelTimerLocked(key)
	}
	t.mu.Unlock()
	if isCurrent {
		t.onFire(key)
	}
}

// cancelTimerLocked removes the timer of key. The caller must hold t.mu.
func (t *Timers[Key]) cancelTimerLocked(key Key) {
	if timer, ok := t.armed[key]; ok {
		_ = t.scheduler.RemoveJob(timer.jobID) // Fails if the job has already finished.
		delete(t.armed, key)
	}
}

func (t *Timers[Key]) cancelAllTimers() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for key := range t.armed {
		t.cancelTimerLocked(key)
	}
}

// monitorClock compares elapsed wall time with elapsed monotonic time until Stop is called.
func (t *Timers[Key]) monitorClock(wallBaseline instant.Time, monotonicBaseline time.Time, onSample func(jump time.Duration)) {
	ticker := time.NewTicker(SampleInterval)
	defer ticker.Stop()
	for {
		select {
		case <-t.stopped:
			return
		case <-ticker.C:
		}
		// The baselines are reset only after a jump, so gradual drift accumulates and is also detected.
		jump := t.now().Sub(wallBaseline) - time.Since(monotonicBaseline)
		if jump.Abs() < clockJumpThreshold {
			onSample(0)
			continue
		}
		wallBaseline, monotonicBaseline = t.now(), time.Now()
		t.cancelAllTimers()
		onSample(jump)
	}
}

// Stop cancels all timers and waits for the clock monitor to exit.
func (t *Timers[Key]) Stop() {
	t.mu.Lock()
	t.armed = nil
	t.mu.Unlock()
	close(t.stopped)
	t.monitor.Wait()
	_ = t.scheduler.Shutdown() // Fails only if a task hangs, and onFire must not block.
}
