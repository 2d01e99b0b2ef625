package task

import (
	"context"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/api/taskapi"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/store"
)

const (
	maxCheckInMinutes = 366 * 24 * 60
	// The default grace time is the period divided by graceDivisor, and at least minGraceMinutes.
	graceDivisor    = 10
	minGraceMinutes = 5
)

// RecordCheckIn records a report from a job, sets its period, or deletes it.
func (s *Service) RecordCheckIn(_ context.Context, request taskapi.CheckInRequest) (checkIn taskapi.CheckIn, err error) {
	if err := heartbeat.ValidateName(request.Name); err != nil {
		return checkIn, err
	}
	setsPeriod, wasLate := request.EveryMinutes != 0, false
	err = s.RunAgentTransaction(request.Agent, func(tx *store.Store, agent store.Agent) (err error) {
		checkIn, err = tx.GetCheckIn(agent.ID, request.Name)
		canCreate := setsPeriod && !request.Remove
		if err != nil && (!canCreate || apperror.From(err).Code != apperror.CodeNotFound) {
			return err
		}
		wasLate = checkIn.IsLate
		if request.Remove {
			return tx.DeleteCheckIn(agent.ID, request.Name)
		}
		if err := applyCheckInRequest(&checkIn, request, s.Now()); err != nil {
			return err
		}
		return tx.SaveCheckIn(checkIn)
	}, heartbeat.TopicTasks)

	isStillLate := checkIn.IsLate && !request.Remove
	if err != nil || !wasLate || isStillLate {
		return checkIn, err
	}
	report := heartbeat.Report{Cleared: []string{BuildCheckInScope(request.Name)}}
	if request.Remove || setsPeriod {
		report.Removed = report.Cleared // The job did not report, so there is no recovery to announce.
	}
	return checkIn, s.Scheduler.ReportFindingsInQueue(request.Agent, report)
}

// applyCheckInRequest updates checkIn and computes its next deadline.
func applyCheckInRequest(checkIn *taskapi.CheckIn, request taskapi.CheckInRequest, now instant.Time) error {
	periodStart := now
	if isReport := request.EveryMinutes == 0 && request.GraceMinutes == nil; isReport {
		checkIn.LastSeen = now
	} else if checkIn.LastSeen != 0 {
		periodStart = checkIn.LastSeen
	}
	if request.EveryMinutes != 0 {
		checkIn.AgentID, checkIn.Name = request.Agent, request.Name
		checkIn.EveryMinutes, checkIn.GraceMinutes = request.EveryMinutes, max(request.EveryMinutes/graceDivisor, minGraceMinutes)
	}
	if request.GraceMinutes != nil {
		checkIn.GraceMinutes = *request.GraceMinutes
	}
	isPeriodValid := checkIn.EveryMinutes >= 1 && checkIn.EveryMinutes <= maxCheckInMinutes
	isGraceValid := checkIn.GraceMinutes >= 0 && checkIn.GraceMinutes <= maxCheckInMinutes
	if !isPeriodValid || !isGraceValid {
		return apperror.CodeInvalid.Errorf("the period must be from a minute to a year, and the grace time at most a year", "周期必须在 1 分钟到 1 年之间，宽限时间不能超过 1 年")
	}
	checkIn.Deadline = periodStart.Add(time.Duration(checkIn.EveryMinutes+checkIn.GraceMinutes) * time.Minute)
	checkIn.IsLate = checkIn.IsLate && checkIn.Deadline.IsReached(now)
	return nil
}

// ListCheckIns returns the jobs that are expected to report.
func (s *Service) ListCheckIns(_ context.Context, request heartbeat.AgentRequest) ([]taskapi.CheckIn, error) {
	if _, err := s.Store.GetAgent(request.Agent); err != nil {
		return nil, err
	}
	checkIns, err := s.Store.ListCheckIns(request.Agent)
	for i := range checkIns {
		checkIns[i].IsLate = checkIns[i].Deadline.IsReached(s.Now())
	}
	return checkIns, err
}
