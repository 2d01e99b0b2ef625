// Package bustest runs a private D-Bus session bus for tests.
package bustest

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// Bus is a session bus without service activation.
type Bus struct {
	Address    string
	configPath string
}

// New reserves an address for a bus. It skips the test if dbus-daemon is not installed.
func New(t *testing.T) Bus {
	if _, err := exec.LookPath("dbus-daemon"); err != nil {
		t.Skip("dbus-daemon is not installed")
	}
	dir, err := os.MkdirTemp("", "bus") // The path from t.TempDir can exceed the limit for socket paths.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	bus := Bus{Address: "unix:path=" + filepath.Join(dir, "socket"), configPath: filepath.Join(dir, "bus.conf")}
	config := `<busconfig><type>session</type><listen>` + bus.Address + `</listen><policy context="default">
		<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`
	if err := os.WriteFile(bus.configPath, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	return bus
}

// Start runs the bus until stop is called or the test ends.
func (b Bus) Start(t *testing.T) (stop func()) {
	daemon := exec.Command("dbus-daemon", "--nofork", "--print-address", "--config-file", b.configPath)
	stdout, err := daemon.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := daemon.Start(); err != nil {
		t.Fatal(err)
	}
	stop = sync.OnceFunc(func() {
		_ = daemon.Process.Signal(os.Interrupt)
		_ = daemon.Wait()
	})
	t.Cleanup(stop)
	// The daemon prints its address once it is listening.
	if _, err := bufio.NewReader(stdout).ReadString('\n'); err != nil {
		t.Fatal("dbus-daemon did not start:", err)
	}
	return stop
}
