package host

import (
	"cmp"
	"context"

	"systole/backend/api/deviceapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/host/relay"
	"systole/backend/service/backup"
	"systole/backend/store"
)

func (p *process) getPairing(ctx context.Context, _ heartbeat.None) (deviceapi.Pairing, error) {
	if p.role.relay == nil {
		return deviceapi.Pairing{}, p.role.startErr
	}
	return p.role.relay.GetPairingState(ctx), nil
}

func (p *process) pairWithEngine(ctx context.Context, request deviceapi.PairRequest) (deviceapi.Pairing, error) {
	if err := cmp.Or(relay.ValidateCode(request.Code), p.checkCanPair(request.SuspendLocalAgents)); err != nil {
		return deviceapi.Pairing{}, err
	}
	if err := relay.Join(ctx, p.dir, request.Code); err != nil {
		return deviceapi.Pairing{}, err
	}
	if err := p.replaceRole(func(backup.LocalState) error { return nil }); err != nil {
		return deviceapi.Pairing{}, err
	}
	return p.getPairing(ctx, heartbeat.None{})
}

func (p *process) checkCanPair(suspendLocalAgents bool) error {
	switch {
	case p.role.relay != nil:
		return apperror.CodeFailed.Errorf("this machine is paired already; run `systole unpair` first", "本机已配对；请先运行 `systole unpair`")
	case p.role.startErr != nil:
		return p.role.startErr
	case p.isClockOverridden:
		return apperror.CodeInvalid.Errorf("--now cannot be used to pair", "配对时不能使用 --now")
	case p.role.deviceServer.IsEnabled():
		return apperror.CodeFailed.Errorf("this machine serves devices itself; use the code on the other machine, or run `systole devices off` first",
			"本机正在为其他设备提供服务；请在另一台机器上使用配对码，或先运行 `systole devices off`")
	case suspendLocalAgents:
		return nil
	default:
		return checkNoActiveAgents(p.role.store)
	}
}

// checkNoActiveAgents keeps pairing from silently stopping this machine's own beats and reminders.
func checkNoActiveAgents(db *store.Store) error {
	agents, err := db.ListAgents()
	for _, agent := range agents {
		dueTimes, dueTimesErr := db.GetDueTimes(agent.ID)
		err = cmp.Or(err, dueTimesErr)
		hasPendingWork := instant.FindEarliest(dueTimes.Task, dueTimes.Release, dueTimes.CheckIn) != 0
		if agent.Config.Enabled && (agent.Running || hasPendingWork) {
			return apperror.CodeConflict.Errorf("this machine's own agent %q has beats or reminders, which would not come while it is paired; to pair anyway, add --set-aside",
				"本机自己的智能体 %q 有心跳或提醒，配对期间它们不会触发；如仍要配对，请加上 --set-aside", agent.ID)
		}
	}
	return err
}

// unpairFromEngine also works while disconnected. The reply's Problem then says that the engine still trusts this device's token.
func (p *process) unpairFromEngine(ctx context.Context, _ heartbeat.None) (previous deviceapi.Pairing, err error) {
	pairing, err := relay.LoadPairing(p.dir)
	if pairing == nil && err == nil {
		return previous, apperror.CodeInvalid.Errorf("this machine is not paired", "本机未配对")
	}
	if pairing != nil {
		previous = deviceapi.Pairing{Name: pairing.Name, Server: pairing.Server, Addresses: pairing.Addresses}
	}
	revokeErr := p.role.startErr
	if p.role.relay != nil {
		revokeErr = p.role.relay.RevokeOwnDevice(ctx)
	}
	if revokeErr != nil {
		previous.Problem = apperror.From(revokeErr)
	}
	return previous, p.replaceRole(func(backup.LocalState) error { return relay.DeletePairing(p.dir) })
}
