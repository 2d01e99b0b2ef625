package notification

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"systole/backend/api/channelapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/notify"
	"systole/backend/notify/catalog"
	"systole/backend/service"
	"systole/backend/service/alert/policy"
	"systole/backend/store"
)

// storedChannel is a remote channel and the location of its secrets. Each save stores the secrets
// under a new name, so that a crash cannot pair them with a different server.
type storedChannel struct {
	notify.Channel
	SecretName    string `json:"secret_name"`
	SecretBackend string `json:"secret_place"`
}

// exists is false for the zero value, which the store returns for an unknown name.
func (c storedChannel) exists() bool { return c.Kind != "" }

const (
	channelRecords      store.RecordKind[storedChannel]       = "channel"
	channelStateRecords store.RecordKind[notify.ChannelState] = "channel-record"
)

// ListChannelKinds describes the services that a channel can use.
func (s *Service) ListChannelKinds(context.Context, heartbeat.None) ([]channelapi.ChannelKind, error) {
	return catalog.ListKinds(), nil
}

// ListChannels returns the agent's remote channels with their delivery status, sorted by name.
func (s *Service) ListChannels(_ context.Context, request heartbeat.AgentRequest) (channelapi.ChannelList, error) {
	agent, err := s.Store.GetAgent(request.Agent)
	if err != nil {
		return channelapi.ChannelList{}, err
	}
	list := channelapi.ChannelList{DisabledReason: explainRemoteDisabled(agent.Config)}
	channels, err := channelRecords.GetAll(s.Store, agent.ID)
	for _, name := range slices.Sorted(maps.Keys(channels)) {
		view, viewErr := s.describeChannel(agent, name, channels[name].Channel)
		list.Channels = append(list.Channels, view)
		err = errors.Join(err, viewErr)
	}
	return list, err
}

// explainRemoteDisabled names the settings that disable all remote channels, or returns "".
func explainRemoteDisabled(config heartbeat.Config) string {
	if policy.AllowsRemoteDelivery(config) {
		return ""
	}
	return config.Language.Sprintf("Remote channels get alerts only with notify_channel=all and proactivity_level=standard or autonomous; they are now %s and %s.",
		"只有 notify_channel=all 且 proactivity_level 为 standard 或 autonomous 时，远程渠道才会收到提醒；当前分别为 %s 和 %s。", config.NotifyChannel, config.ProactivityLevel)
}

func (s *Service) describeChannel(agent store.Agent, name string, channel notify.Channel) (channelapi.RemoteChannel, error) {
	state, stateErr := channelStateRecords.Get(s.Store, agent.ID, name)
	pending, pendingErr := s.Store.ListPendingDeliveries(agent.ID, formatRemoteChannel(name))
	view := channelapi.RemoteChannel{
		Name: name, Kind: channel.Kind, MinUrgency: channel.MinUrgency, Values: channel.Values, Secrets: channel.Secrets,
		Target: catalog.DescribeTarget(channel), PendingCount: len(pending), LastSentAt: state.LastSent,
	}
	for _, delivery := range pending {
		view.RetryAt = instant.FindEarliest(view.RetryAt, delivery.DueAt)
	}
	if state.Failure != nil {
		view.LastError, view.LastErrorAt = state.Failure.Localize(agent.Config.Language), state.FailedAt
	}
	return view, errors.Join(stateErr, pendingErr)
}

// findChannel returns the channel of request with its agent and normalized name.
func (s *Service) findChannel(request channelapi.ChannelNameRequest) (agent store.Agent, name string, channel storedChannel, err error) {
	if agent, err = s.Store.GetAgent(request.Agent); err != nil {
		return agent, "", channel, err
	}
	name = strings.ToLower(strings.TrimSpace(request.Name))
	channel, err = channelRecords.Get(s.Store, agent.ID, name)
	if err == nil && !channel.exists() {
		err = apperror.CodeNotFound.Errorf("there is no channel of that name; `systole channels` lists them", "没有这个名称的渠道；`systole channels` 会列出全部渠道")
	}
	return agent, name, channel, err
}

// SaveChannel adds or changes a channel, and retries its pending deliveries at once.
func (s *Service) SaveChannel(_ context.Context, request channelapi.ChannelRequest) (view channelapi.RemoteChannel, err error) {
	name, err := catalog.ResolveChannelName(request)
	if err != nil {
		return view, err
	}
	agent, previous, err := s.findReplacedChannel(request, name)
	if err != nil {
		return view, err
	}
	updated, err := s.applyChannelRequest(name, previous, request)
	if err != nil {
		return view, err
	}
	if err := s.replaceChannel(agent.ID, name, previous, updated); err != nil {
		return view, err
	}
	s.Scheduler.DispatchDeliveries(agent.ID)
	return s.describeChannel(agent, name, updated.Channel)
}

// findReplacedChannel returns the channel that request replaces, or the zero channel if it adds one.
func (s *Service) findReplacedChannel(request channelapi.ChannelRequest, name string) (agent store.Agent, previous storedChannel, err error) {
	if request.Replace {
		agent, _, previous, err = s.findChannel(channelapi.ChannelNameRequest{Agent: request.Agent, Name: name})
		return agent, previous, err
	}
	if agent, err = s.Store.GetAgent(request.Agent); err != nil {
		return agent, previous, err
	}
	previous, err = channelRecords.Get(s.Store, agent.ID, name)
	if previous.exists() {
		err = apperror.CodeInvalid.Errorf("there is already a channel %q; give this one another name, or change that one", "已有名为 %q 的渠道；请另取名称，或修改原有渠道", name)
	}
	return agent, previous, err
}

// applyChannelRequest validates request against previous, and stores the resulting secrets under a new name.
func (s *Service) applyChannelRequest(name string, previous storedChannel, request channelapi.ChannelRequest) (updated storedChannel, err error) {
	isOmitted := func(key string) bool { _, isPresent := request.Values[key]; return !isPresent }
	hasNewValue := func(key string) bool { return request.Values[key] != "" }

	// Secrets can be unreadable, as after a restore on another machine. The request must then supply all of them.
	previousSecrets, readErr := s.readChannelSecrets(name, previous)
	if readErr != nil && slices.ContainsFunc(previous.Secrets, isOmitted) {
		return updated, readErr
	}
	var secrets notify.Values
	if updated.Channel, secrets, err = catalog.ApplyRequest(previous.Channel, previousSecrets, request); err != nil {
		return updated, err
	}
	// Supplying the same secrets again counts as a change, because it retries the pending deliveries.
	isUnchanged := readErr == nil && updated.HasSameSettings(previous.Channel) && maps.Equal(secrets, previousSecrets)
	if isUnchanged && !slices.ContainsFunc(previous.Secrets, hasNewValue) {
		return updated, apperror.CodeInvalid.Errorf("nothing was saved, since nothing would change; give a new value, or new secrets with `systole channels set %s --secrets`",
			"没有任何改动，因此未保存；请给出新的值，或用 `systole channels set %s --secrets` 填写新的密钥", name)
	}
	if len(secrets) == 0 {
		return updated, nil
	}
	encoded, _ := json.Marshal(secrets) // A map of strings cannot fail.
	updated.SecretName = "channel-" + rand.Text()
	updated.SecretBackend, err = s.Secrets.Put(updated.SecretName, string(encoded))
	return updated, err
}

// replaceChannel stores updated in place of previous, or deletes the channel if updated is zero.
// It then deletes the secrets of whichever of the two is not stored.
func (s *Service) replaceChannel(agentID, name string, previous, updated storedChannel) error {
	deliveryChannel := formatRemoteChannel(name)
	err := s.RunAgentTransaction(agentID, func(tx *store.Store, _ store.Agent) error {
		current, err := channelRecords.Get(tx, agentID, name)
		if err != nil || current.SecretName != previous.SecretName {
			return errors.Join(err, apperror.CodeConflict.Errorf("the channel was changed meanwhile; try again", "该渠道刚被修改，请重试"))
		}
		if !updated.exists() {
			return errors.Join(channelRecords.Delete(tx, agentID, name), channelStateRecords.Delete(tx, agentID, name), tx.DeleteChannelDeliveries(agentID, deliveryChannel))
		}
		clearFailure := func(state *notify.ChannelState) { state.Failure, state.BlockedUntil = nil, 0 }
		return errors.Join(
			channelRecords.Put(tx, agentID, name, updated),
			tx.MarkDeliveriesDue(agentID, deliveryChannel, s.Now()),
			channelStateRecords.Update(tx, agentID, name, clearFailure),
		)
	}, heartbeat.TopicChannels)

	unused := previous
	if err != nil {
		unused = updated
	}
	if unused.SecretName != "" {
		s.LogError(agentID, s.Secrets.Delete(unused.SecretName, unused.SecretBackend)) // A locked keyring must not fail the change.
	}
	return err
}

// RemoveChannel deletes a channel, its secrets and its pending deliveries.
func (s *Service) RemoveChannel(ctx context.Context, request channelapi.ChannelNameRequest) (channelapi.ChannelList, error) {
	agent, name, channel, err := s.findChannel(request)
	if err != nil {
		return channelapi.ChannelList{}, err
	}
	if err := s.replaceChannel(agent.ID, name, channel, storedChannel{}); err != nil {
		return channelapi.ChannelList{}, err
	}
	return s.ListChannels(ctx, heartbeat.AgentRequest{Agent: agent.ID})
}

// diagnoseChannels reports the result of each channel's last attempt.
func (s *Service) diagnoseChannels(ctx context.Context, diagnostics *service.Diagnostics, agent store.Agent) error {
	list, listErr := s.ListChannels(ctx, heartbeat.AgentRequest{Agent: agent.ID})
	channels, channelsErr := channelRecords.GetAll(s.Store, agent.ID)
	zone := agent.Config.GetLocation()
	formatTime := func(at instant.Time) string { return diagnostics.FormatTime(at.In(zone), s.Now().In(zone)) }
	for _, channel := range list.Channels {
		lineName := "channel " + channel.Name
		testAdvice := diagnostics.Sprintf("Run `systole channels test %s`.", "请运行 `systole channels test %s`。", channel.Name)
		_, secretsErr := s.readChannelSecrets(channel.Name, channels[channel.Name])
		switch {
		case list.DisabledReason != "":
			diagnostics.AddLine(lineName, heartbeat.CheckOff, diagnostics.Sprintf("not in use", "未启用"), list.DisabledReason)
		case secretsErr != nil:
			diagnostics.AddFailure(lineName, secretsErr, diagnostics.Sprintf("Run `systole channels set %s --secrets`.", "请运行 `systole channels set %s --secrets`。", channel.Name))
		case channel.LastError != "":
			detail := diagnostics.Sprintf("at %s, %s; alerts waiting: %d", "%s：%s；%d 条提醒待发送", formatTime(channel.LastErrorAt), channel.LastError, channel.PendingCount)
			fix := diagnostics.Sprintf("Fix it with `systole channels set %[1]s --secrets` or `systole channels set %[1]s FIELD=VALUE`. ",
				"可用 `systole channels set %[1]s --secrets` 或 `systole channels set %[1]s 字段=值` 修正。", channel.Name)
			diagnostics.AddLine(lineName, heartbeat.CheckFailed, detail, fix+testAdvice)
		case channel.LastSentAt == 0:
			diagnostics.AddLine(lineName, heartbeat.CheckWaiting, diagnostics.Sprintf("nothing sent yet", "尚未发送过消息"), testAdvice)
		default:
			diagnostics.AddLine(lineName, heartbeat.CheckOK, diagnostics.Sprintf("last sent at %s", "上次发送于 %s", formatTime(channel.LastSentAt)), "")
		}
	}
	return errors.Join(listErr, channelsErr)
}
