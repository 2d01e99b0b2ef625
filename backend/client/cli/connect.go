package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/base/apperror"
	"systole/backend/platform/datadir"
)

// getContext returns a context that is cancelled by the first interrupt, or when the terminal closes.
// The signal handlers are installed by the first call, so until then a prompt or `run` gets the
// default signal behavior.
func (a *app) getContext() context.Context {
	if a.ctx != nil {
		return a.ctx
	}
	a.ctx = newInterruptContext()
	if !signal.Ignored(syscall.SIGHUP) { // nohup ignores SIGHUP.
		// This handler is never removed: the shell and the kernel each send a SIGHUP, and the second
		// must not abort the cleanup.
		a.ctx, _ = signal.NotifyContext(a.ctx, syscall.SIGHUP)
	}
	return a.ctx
}

// newInterruptContext returns a context that the first interrupt cancels. A second one kills the process.
func newInterruptContext() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx
}

// connect connects to the running engine, or runs one in this process until disconnect.
func (a *app) connect() error {
	if a.client != nil {
		return nil
	}
	dir, err := datadir.Resolve()
	if err != nil {
		return err
	}
	client, release, err := a.host.Connect(a.getContext(), dir, a.now)
	if err != nil {
		return err
	}
	a.client, a.releaseClient = client, release
	return nil
}

func (a *app) disconnect() {
	if a.client != nil {
		a.releaseClient()
		a.client = nil
	}
}

func (a *app) hasFakeClock() bool { return !a.now.IsZero() }

// connectToDaemon connects to the background engine, and starts it if necessary. It does nothing with --now.
func (a *app) connectToDaemon() error {
	isConnectedToDaemon := a.client != nil && a.client.IsDaemon
	if a.hasFakeClock() || isConnectedToDaemon {
		return nil
	}
	return a.reconnectToDaemon(nil)
}

// reconnectToDaemon replaces the current connection with one to the background engine, which it starts
// if necessary. onEvent may be nil.
func (a *app) reconnectToDaemon(onEvent func(heartbeat.Event)) error {
	a.disconnect()
	dir, err := datadir.Resolve()
	if err != nil {
		return err
	}
	programPath, err := os.Executable()
	if err != nil {
		return err
	}
	client, err := rpc.LaunchDaemon(a.getContext(), dir, programPath, onEvent)
	if err != nil {
		return err
	}
	a.client, a.releaseClient = client, client.Close
	return nil
}

// startDaemonAfterSave starts the background engine for a saved change that needs timers or a listener.
func (a *app) startDaemonAfterSave() error {
	if err := a.connectToDaemon(); err != nil {
		return apperror.CodeFailed.Errorf("saved, but nothing fires until an engine runs (`systole serve`): %v",
			"已保存，但在引擎运行（`systole serve`）之前不会触发：%v", err)
	}
	return nil
}

// callEngine connects if necessary and sends one request.
func callEngine[Request, Reply any](a *app, command rpc.Command[Request, Reply], request Request) (reply Reply, err error) {
	err = a.connect()
	if err == nil {
		reply, err = command.Call(a.getContext(), a.client, request)
	}
	isInterrupted := a.ctx != nil && a.ctx.Err() != nil
	if err != nil && isInterrupted {
		return reply, apperror.CodeFailed.Errorf("interrupted", "已中断")
	}
	return reply, err
}

// callAndPrint sends one request and prints its reply, with printText unless --json is set.
func callAndPrint[Request, Reply any](a *app, command rpc.Command[Request, Reply], request Request, printText func(*printer, Reply)) error {
	reply, err := callEngine(a, command, request)
	if err != nil {
		return err
	}
	return printReply(a, reply, printText)
}

// callAndStartDaemon is callAndPrint for a change that needs timers. It starts the background engine
// only after the change is saved, so a rejected request leaves no process running.
func callAndStartDaemon[Request, Reply any](a *app, command rpc.Command[Request, Reply], request Request, printText func(*printer, Reply)) error {
	if err := callAndPrint(a, command, request, printText); err != nil {
		return err
	}
	return a.startDaemonAfterSave()
}

func (a *app) newAgentRequest() heartbeat.AgentRequest {
	return heartbeat.AgentRequest{Agent: a.agentID}
}

func (a *app) newIDRequest(id int64) heartbeat.IDRequest {
	return heartbeat.IDRequest{Agent: a.agentID, ID: id}
}
