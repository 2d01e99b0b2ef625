// Package interval adapts the time between beats to user activity and evidence changes. It performs no I/O.
package interval

import (
	"time"

	"systole/backend/api/heartbeat"
)

// ActivityWindow is how long the user counts as active after their last message.
const ActivityWindow = 15 * time.Minute

// Reason identifies the rule that set the interval. It is empty before the first beat.
type Reason string

// Reason values are stored.
const (
	ReasonUserActive       Reason = "active"
	ReasonUserReturned     Reason = "returned"
	ReasonEvidenceChanged  Reason = "changed"
	ReasonEvidenceChanging Reason = "changing"
	ReasonIdle             Reason = "idle"
	ReasonUnevaluated      Reason = "unjudged"
	ReasonItemDue          Reason = "item_due"
	ReasonQuietHoursEnd    Reason = "morning"
)

// State is the adaptive interval state of one agent. Its JSON encoding is a stored format.
type State struct {
	// Minutes is the interval before the next beat. BaseMinutes is its value before it was shortened for a
	// due item or for the end of quiet hours.
	Minutes     int    `json:"minutes"`
	BaseMinutes int    `json:"level"`
	Reason      Reason `json:"why"`
	// EvidenceDigest is the hash of the evidence of the last beat. EvidenceChanged is true if it differed
	// from that of the preceding beat.
	EvidenceDigest  string `json:"evidence"`
	EvidenceChanged bool   `json:"moved"`
}

// Signals are the observations of one beat that affect the interval.
type Signals struct {
	// IsUserActive is true if the user sent a message within ActivityWindow. HasUserReturned is true if they
	// sent one since the previous beat.
	IsUserActive, HasUserReturned bool
	EvidenceDigest                string
	// HasUnevaluatedItems is true if the beat skipped items, so unchanged evidence does not imply idleness.
	HasUnevaluatedItems bool
	// UntilItemDue is the time until the next scheduled item is due, and UntilQuietHoursEnd the time until
	// the current quiet hours end. Zero means not applicable.
	UntilItemDue, UntilQuietHoursEnd time.Duration
}

// NewState returns the state before the first beat. With a fixed interval, the state never changes.
func NewState(config heartbeat.Config) State {
	configuredMinutes := roundUpToMinutes(config.GetInterval())
	return State{Minutes: configuredMinutes, BaseMinutes: configuredMinutes}
}

// GetInterval returns the interval before the next beat.
func (s State) GetInterval() time.Duration { return time.Duration(s.Minutes) * time.Minute }

// ComputeNext returns the state after a beat that observed signals.
func (s State) ComputeNext(signals Signals, config heartbeat.Config) State {
	if !config.AdaptiveInterval {
		return NewState(config)
	}
	evidenceChanged := s.EvidenceDigest != "" && signals.EvidenceDigest != s.EvidenceDigest
	baseMinutes, reason := s.selectBaseMinutes(signals, evidenceChanged, config)
	baseMinutes = min(max(baseMinutes, config.AdaptiveMinMinutes), config.AdaptiveMaxMinutes)
	next := State{
		Minutes:         baseMinutes,
		BaseMinutes:     baseMinutes,
		Reason:          reason,
		EvidenceDigest:  signals.EvidenceDigest,
		EvidenceChanged: evidenceChanged,
	}
	next.shortenToDeadline(signals.UntilItemDue, ReasonItemDue, config.AdaptiveMinMinutes)
	next.shortenToDeadline(signals.UntilQuietHoursEnd, ReasonQuietHoursEnd, config.AdaptiveMinMinutes)
	return next
}

// selectBaseMinutes returns the unclamped interval of the first rule that matches.
func (s State) selectBaseMinutes(signals Signals, evidenceChanged bool, config heartbeat.Config) (int, Reason) {
	configuredMinutes := roundUpToMinutes(config.GetInterval())
	cappedMinutes := min(s.BaseMinutes, configuredMinutes)
	switch {
	case signals.IsUserActive:
		return config.AdaptiveMinMinutes, ReasonUserActive
	case evidenceChanged && s.EvidenceChanged:
		return cappedMinutes / 2, ReasonEvidenceChanging
	case evidenceChanged:
		return cappedMinutes, ReasonEvidenceChanged
	case signals.HasUserReturned:
		return cappedMinutes, ReasonUserReturned
	case signals.HasUnevaluatedItems:
		return configuredMinutes, ReasonUnevaluated
	case s.Reason == ReasonQuietHoursEnd:
		// Idleness during quiet hours does not predict idleness after them.
		return configuredMinutes, ReasonIdle
	}
	// Back off by a factor of 1.5, rounded up.
	return s.BaseMinutes + (s.BaseMinutes+1)/2, ReasonIdle
}

// shortenToDeadline reduces Minutes to untilDeadline, but not below minMinutes. An untilDeadline of 0 means
// that there is no deadline.
func (s *State) shortenToDeadline(untilDeadline time.Duration, reason Reason, minMinutes int) {
	if untilDeadline <= 0 || s.Reason == ReasonUserActive {
		return
	}
	if deadlineMinutes := roundUpToMinutes(untilDeadline); deadlineMinutes <= s.Minutes {
		s.Minutes = max(deadlineMinutes, minMinutes)
		s.Reason = reason
	}
}

// ApplyUserActivity returns the state after the user sends a message between two beats.
func (s State) ApplyUserActivity(config heartbeat.Config) State {
	s.Minutes = config.AdaptiveMinMinutes
	s.BaseMinutes = config.AdaptiveMinMinutes
	s.Reason = ReasonUserActive
	return s
}

func roundUpToMinutes(duration time.Duration) int {
	return int((duration + time.Minute - 1) / time.Minute)
}

// DescribeReason returns the user-facing text for s.Reason, or "" if the interval is fixed.
func (s State) DescribeReason(config heartbeat.Config) string {
	if !config.AdaptiveInterval {
		return ""
	}
	lang := config.Language
	switch s.Reason {
	case ReasonUserActive:
		return lang.Sprintf("you are active", "你正在活动")
	case ReasonUserReturned:
		return lang.Sprintf("you were active since the previous beat", "你在最近两次心跳之间有过活动")
	case ReasonEvidenceChanged:
		return lang.Sprintf("the evidence has just changed", "检查依据刚有变化")
	case ReasonEvidenceChanging:
		return lang.Sprintf("the evidence keeps changing", "检查依据持续变化")
	case ReasonIdle:
		return lang.Sprintf("you are away and nothing has changed", "你未在活动，且没有任何变化")
	case ReasonUnevaluated:
		return lang.Sprintf("the last beat could not evaluate every item", "上次心跳未能完成全部判断")
	case ReasonItemDue:
		return lang.Sprintf("a checklist item is due then", "届时有清单事项到期")
	case ReasonQuietHoursEnd:
		return lang.Sprintf("quiet hours end then", "届时免打扰时段结束")
	}
	return lang.Sprintf("it adapts from the next beat on", "将从下次心跳起自动调整")
}
