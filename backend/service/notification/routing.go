package notification

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"systole/backend/api/heartbeat"
	"systole/backend/notify"
	"systole/backend/notify/catalog"
	"systole/backend/service/alert/policy"
	"systole/backend/store"
)

const (
	// remotePrefix separates the user's channel names from the built-in channels in the deliveries table.
	remotePrefix = "remote:"
	// InboxOnlyMarker in the subject of a memory finding routes it to no channel.
	InboxOnlyMarker = "/again/"
)

// memoryTargetRecords holds the notifyTarget setting of the last finished memory run. It is stored
// because the run's alert can be held for hours before it is routed.
const memoryTargetRecords store.RecordKind[string] = "memory-target"

func formatRemoteChannel(name string) heartbeat.Channel {
	return heartbeat.Channel(remotePrefix + name)
}

func parseRemoteChannel(channel heartbeat.Channel) (name string, isRemote bool) {
	return strings.CutPrefix(string(channel), remotePrefix)
}

func isChannelEnabled(config heartbeat.Config, channel heartbeat.Channel) bool {
	if _, isRemote := parseRemoteChannel(channel); isRemote {
		return policy.AllowsRemoteDelivery(config)
	}
	return slices.Contains(policy.ListLocalChannels(config), channel)
}

// loadEnabledChannels returns the agent's remote channels by name, or nil if config disables them.
func loadEnabledChannels(db *store.Store, agentID string, config heartbeat.Config) (map[string]notify.Channel, error) {
	if !policy.AllowsRemoteDelivery(config) {
		return nil, nil
	}
	stored, err := channelRecords.GetAll(db, agentID)
	channels := map[string]notify.Channel{}
	for name, channel := range stored {
		channels[name] = channel.Channel
	}
	return channels, err
}

// Router selects the channels for an agent's alerts.
type Router struct {
	db           *store.Store
	agentID      string
	config       heartbeat.Config
	loadChannels func() (map[string]notify.Channel, error)
}

// NewRouter returns a router that reads the remote channels from db on first use.
func NewRouter(db *store.Store, agentID string, config heartbeat.Config) *Router {
	return &Router{db: db, agentID: agentID, config: config, loadChannels: sync.OnceValues(func() (map[string]notify.Channel, error) {
		return loadEnabledChannels(db, agentID, config)
	})}
}

// SelectChannels returns the built-in and remote channels that deliver alert.
func (r *Router) SelectChannels(alert heartbeat.Alert) ([]heartbeat.Channel, error) {
	isMemoryAlert := alert.Source == heartbeat.SourceMemory
	if isMemoryAlert && strings.Contains(alert.Key, InboxOnlyMarker) {
		return nil, nil
	}
	remoteChannels, err := r.loadChannels()
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(remoteChannels)), func(name string) bool {
		return !remoteChannels[name].AcceptsUrgency(alert.Urgency)
	})
	if isMemoryAlert {
		target, targetErr := memoryTargetRecords.Get(r.db, r.agentID, "")
		err = errors.Join(err, targetErr)
		if target != "" {
			names = catalog.SelectChannels(remoteChannels, target) // An explicit target overrides the minimum urgency.
		}
	}
	channels := policy.ListLocalChannels(r.config)
	for _, name := range names {
		channels = append(channels, formatRemoteChannel(name))
	}
	return channels, err
}

// SetMemoryTarget routes later memory alerts to the channels that target selects. If it selects
// none, warning is a line to append to the alert.
func (s *Service) SetMemoryTarget(agentID string, config heartbeat.Config, target string) (warning string, err error) {
	channels, err := loadEnabledChannels(s.Store, agentID, config)
	if target != "" && len(catalog.SelectChannels(channels, target)) == 0 {
		warning = strings.TrimRight(config.Language.Sprintf("\nnotifyTarget %q matches no channel in use, so this was not sent to it; see `systole channels`. %s",
			"\nnotifyTarget %q 与正在使用的渠道都不匹配，因此未向其发送；请查看 `systole channels`。%s", target, explainRemoteDisabled(config)), " ")
	}
	return warning, errors.Join(err, memoryTargetRecords.Put(s.Store, agentID, "", target))
}
