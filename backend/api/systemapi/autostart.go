package systemapi

// Autostart describes the login entry that starts the engine of this data directory.
type Autostart struct {
	// Whether the engine starts at login.
	Enabled bool `json:"on"`
	// The mechanism that is or would be used: `systemd`, `xdg`, `launchd` or `registry`.
	Method string `json:"method"`
	// The file or registry value that contains the entry.
	Path string `json:"path"`
}

// AutostartRequest enables or disables starting the engine at login.
type AutostartRequest struct {
	Enabled bool `json:"on"`
}
