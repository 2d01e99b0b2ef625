package importapi

import "os"

// ReadOpenClawEnvironment returns the calling process's OpenClaw path variables, which may differ from the
// engine's.
func ReadOpenClawEnvironment() map[string]string {
	env := map[string]string{}
	for _, name := range []string{"OPENCLAW_HOME", "OPENCLAW_STATE_DIR", "OPENCLAW_CONFIG_PATH", "OPENCLAW_PROFILE"} {
		env[name] = os.Getenv(name)
	}
	return env
}
