//go:build !darwin && !windows

package secret

import "github.com/godbus/dbus/v5"

// checkKeyringAvailable returns an error if there is no session bus. It must run before each keyring
// call, because the keyring library would otherwise start a session bus and leave it running.
func checkKeyringAvailable() error {
	conn, err := dbus.SessionBusPrivateNoAutoStartup()
	if err != nil {
		return err
	}
	return conn.Close()
}
