package main

import (
	"bufio"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/godbus/dbus/v5"

	"systole/backend/api/channelapi"
	"systole/backend/api/rpc"
	"systole/backend/integration/llm/llmtest"
)

// measureTray measures an idle engine that shows a tray icon and has sent a message through a webhook channel.
func (b *benchmarkRun) measureTray() {
	if _, err := exec.LookPath("dbus-daemon"); err != nil {
		printRow("Idle with the tray and a channel", "", "not measured: dbus-daemon is not installed")
		return
	}
	model := llmtest.New()
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer model.Close()
	defer receiver.Close()
	address, stopBus := b.startSessionBus()
	defer stopBus()
	inst := b.startAgentWithModel(model)
	inst.stopEngine()
	panel := inst.startEngineWithTray(address)
	defer panel.Close()
	defer inst.stopEngine()

	callAPI(inst, channelapi.SaveChannel, channelapi.ChannelRequest{Agent: "main", Kind: "webhook", Values: map[string]string{"url": receiver.URL, "secret": "bench"}})
	if result := callAPI(inst, channelapi.TestChannel, channelapi.ChannelNameRequest{Agent: "main", Name: "webhook"}); !result.OK {
		panic(result.Detail)
	}
	inst.runBeat()
	time.Sleep(time.Minute)
	printRow("Memory at 60 s, with the tray and a webhook channel", "17 MiB", "%s", readMemoryUsage(inst.getPID()))
	printRow("Idle CPU in a minute, with the tray and a webhook channel", "0.01 s", "%.4f s", inst.measureIdleCPU().Seconds())
}

// startSessionBus starts a private D-Bus session bus that cannot activate services.
func (b *benchmarkRun) startSessionBus() (address string, stop func()) {
	directory := b.createTempDir()
	address = "unix:path=" + filepath.Join(directory, "socket")
	writeFile(directory, "bus.conf", `<busconfig><listen>`+address+`</listen><policy context="default">
		<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`)
	daemon := exec.Command("dbus-daemon", "--nofork", "--print-address", "--config-file", filepath.Join(directory, "bus.conf"))
	stdout := must(daemon.StdoutPipe())
	panicOnError(daemon.Start())
	must(bufio.NewReader(stdout).ReadString('\n'))
	return address, func() {
		panicOnError(daemon.Process.Signal(os.Interrupt))
		_ = daemon.Wait()
	}
}

// startEngineWithTray starts the engine on the bus at address, waits until it registers its tray icon, and returns
// the connection of the fake panel.
func (inst *instance) startEngineWithTray(address string) *dbus.Conn {
	panel := must(dbus.Connect(address))
	registered := make(chan string, 8)
	registerItem := func(item string) *dbus.Error { registered <- item; return nil }
	panicOnError(panel.ExportMethodTable(map[string]any{"RegisterStatusNotifierItem": registerItem}, "/StatusNotifierWatcher", "org.kde.StatusNotifierWatcher"))
	must(panel.RequestName("org.kde.StatusNotifierWatcher", 0))
	inst.engine = inst.newCommand("serve")
	inst.engine.Env = append(inst.engine.Env, "DBUS_SESSION_BUS_ADDRESS="+address)
	panicOnError(inst.engine.Start())
	select {
	case <-registered:
	case <-time.After(startupTimeout):
		panicOnError(inst.engine.Process.Kill())
		panic("the tray icon did not appear")
	}
	inst.client = must(rpc.Attach(inst.ctx, inst.dir, nil))
	return panel
}
