//go:build darwin || windows

package secret

// checkKeyringAvailable always succeeds: the keyring is part of the operating system.
func checkKeyringAvailable() error { return nil }
