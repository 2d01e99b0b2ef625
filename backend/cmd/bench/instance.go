package main

import (
	"os"
	"os/exec"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/api/systemapi"
	"systole/backend/platform/datadir"
)

const (
	startupTimeout     = 30 * time.Second
	attachPollInterval = 200 * time.Microsecond
)

var mainAgent = heartbeat.AgentRequest{Agent: "main"}

// instance is a temporary data directory and workspace, with the engine process that serves them.
type instance struct {
	*benchmarkRun
	dir       datadir.Dir
	workspace string
	engine    *exec.Cmd
	client    *rpc.Client
	onEvent   func(heartbeat.Event)
}

// createInstance initializes the agent "main" with no quiet hours, in-app notifications only, and settings.
func (b *benchmarkRun) createInstance(settings ...string) *instance {
	inst := &instance{benchmarkRun: b, dir: datadir.Dir(b.createTempDir()), workspace: b.createTempDir()}
	args := []string{"init", "--workspace", inst.workspace, "quiet_hours_start=null", "quiet_hours_end=null", "notify_channel=ui"}
	inst.runCommand(append(args, settings...)...)
	return inst
}

func (inst *instance) newCommand(args ...string) *exec.Cmd {
	command := exec.Command(inst.programPath, args...)
	command.Env = []string{"HOME=" + inst.tempRoot, "SYSTOLE_HOME=" + string(inst.dir), "TZ=UTC", "PATH=" + os.Getenv("PATH")}
	return command
}

func (inst *instance) runCommand(args ...string) {
	command := inst.newCommand(args...)
	command.Stderr = os.Stderr
	panicOnError(command.Run())
}

// startEngine starts the engine and waits until its socket accepts a client.
func (inst *instance) startEngine() {
	inst.engine = inst.newCommand("serve")
	startedAt := time.Now()
	panicOnError(inst.engine.Start())
	for {
		client, err := rpc.Attach(inst.ctx, inst.dir, inst.onEvent)
		if err == nil {
			inst.client = client
			return
		}
		if time.Since(startedAt) > startupTimeout {
			panic(err)
		}
		time.Sleep(attachPollInterval)
	}
}

func (inst *instance) stopEngine() {
	callAPI(inst, systemapi.Quit, heartbeat.None{})
	panicOnError(inst.engine.Wait())
}

func (inst *instance) getPID() int { return inst.engine.Process.Pid }

// measureIdleCPU returns the CPU time that the engine uses during the next minute.
func (inst *instance) measureIdleCPU() time.Duration {
	before := readCPUTime(inst.getPID())
	time.Sleep(time.Minute)
	return readCPUTime(inst.getPID()) - before
}

func callAPI[Request, Reply any](inst *instance, command rpc.Command[Request, Reply], request Request) Reply {
	return must(command.Call(inst.ctx, inst.client, request))
}
