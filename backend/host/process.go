package host

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"systole/backend/api/backupapi"
	"systole/backend/api/deviceapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/api/systemapi"
	"systole/backend/base/apperror"
	"systole/backend/host/relay"
	"systole/backend/platform/datadir"
	"systole/backend/service/backup"
)

type processOptions struct {
	dir   datadir.Dir
	clock func() time.Time
	// isClockOverridden is set by the --now flag.
	isClockOverridden bool
	isDaemon          bool
	quit              func()
}

// process is the holder of the data directory's lock. Its server stays up while the role behind it is replaced.
type process struct {
	processOptions
	ctx    context.Context
	lock   *flock.Flock
	server *rpc.Server

	// roleChangeMu allows one restore, pairing change or shutdown at a time.
	roleChangeMu sync.Mutex
	isClosed     bool
	// roleMu is held for reading while the role handles a command.
	roleMu sync.RWMutex
	role   *role
}

func openProcess(ctx context.Context, options processOptions) (*process, error) {
	if err := options.dir.CreateDirectory(); err != nil {
		return nil, err
	}
	lock := flock.New(options.dir.LockPath())
	isLocked, err := lock.TryLock()
	if err != nil {
		return nil, apperror.CodeFailed.Errorf("cannot lock the data directory: %v", "无法锁定数据文件夹：%v", err)
	}
	if !isLocked {
		return nil, errLockHeld
	}
	_ = os.RemoveAll(options.dir.StagingDirectory()) // A crash during a backup or restore leaves files there.
	server := rpc.NewServer(rpc.Handshake{PID: os.Getpid(), Version: heartbeat.Version, IsDaemon: options.isDaemon})
	p := &process{processOptions: options, ctx: ctx, lock: lock, server: server}
	p.registerCommands()
	p.roleMu.Lock()
	defer p.roleMu.Unlock()
	p.role = p.startRole()
	return p, nil
}

// registerCommands registers the commands that apply in every role, and forwards the others to the current role.
func (p *process) registerCommands() {
	systemapi.Quit.Handle(p.server, func(context.Context, heartbeat.None) (heartbeat.None, error) {
		p.quit()
		return heartbeat.None{}, nil
	})
	backupapi.RestoreBackup.Handle(p.server, withRoleLock(p, p.restoreBackup))
	deviceapi.Pair.Handle(p.server, withRoleLock(p, p.pairWithEngine))
	deviceapi.Unpair.Handle(p.server, withRoleLock(p, p.unpairFromEngine))
	deviceapi.GetPairing.Handle(p.server, withRoleLock(p, p.getPairing))
	p.server.Fallback = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.roleMu.RLock()
		defer p.roleMu.RUnlock()
		rpc.ServeUntil(p.role.ctx, p.role.commands, w, r)
	})
}

// withRoleLock wraps handler so that only handler itself can replace the role while it runs.
func withRoleLock[Request, Reply any](p *process, handler func(context.Context, Request) (Reply, error)) func(context.Context, Request) (Reply, error) {
	return func(ctx context.Context, request Request) (reply Reply, err error) {
		p.roleChangeMu.Lock()
		defer p.roleChangeMu.Unlock()
		if p.isClosed {
			return reply, apperror.CodeFailed.Errorf("the engine has just ended; try again", "引擎刚刚退出；请重试")
		}
		return handler(ctx, request)
	}
}

// replaceRole stops the role, calls change while the database is closed, and starts the role that
// then applies. The file lock is held throughout, so no other process can become the engine.
func (p *process) replaceRole(change func(backup.LocalState) error) error {
	p.role.cancel()
	p.roleMu.Lock()
	defer p.roleMu.Unlock()
	p.role.stopWork()
	localState := backup.ReadLocalState(p.role.store)
	p.role.closeStore()
	err := change(localState)
	p.role = p.startRole()
	p.server.DisconnectClients()
	return cmp.Or(err, p.role.startErr)
}

func (p *process) restoreBackup(ctx context.Context, request backupapi.FileRequest) (result backupapi.RestoreResult, err error) {
	if pairing, err := relay.LoadPairing(p.dir); pairing != nil || err != nil {
		return result, cmp.Or(err, rpc.ErrLocalOnly)
	}
	staged, err := backup.StageBackup(ctx, p.dir, request.Path)
	if err != nil {
		return result, err
	}
	defer staged.Discard()
	err = p.replaceRole(func(localState backup.LocalState) (err error) {
		result, err = staged.Install(localState, p.clock())
		return err
	})
	return result, err
}

func (p *process) serveSocket() error {
	listener, err := rpc.Listen(p.dir)
	if err == nil {
		go p.server.Serve(listener)
	}
	return err
}

// waitForClients lets other CLI commands that have attached in the meantime finish.
func (p *process) waitForClients(ctx context.Context) {
	drained := make(chan struct{})
	go func() {
		p.server.Drain()
		close(drained)
	}()
	select {
	case <-drained:
	case <-ctx.Done():
	}
}

func (p *process) shutDown() {
	p.roleChangeMu.Lock()
	defer p.roleChangeMu.Unlock()
	p.isClosed = true
	p.role.stopWork()
	p.server.Close()
	p.role.closeStore()
	_ = p.lock.Unlock()
}
