package proxy

import "github.com/mattn/go-ieproxy"

func readSystemSettings() settings {
	config := ieproxy.ReloadConf()
	var system settings
	if config.Static.Active {
		system = convertWindowsSettings(config.Static.Protocols, config.Static.NoProxy)
	}
	// Automatic detection (WPAD) is ignored. It is on by default, and takes seconds where no script exists.
	if config.Automatic.Active && config.Automatic.PreConfiguredURL != "" {
		system.usesScript = true
		system.evaluateScript = config.Automatic.FindProxyForURL
	}
	return system
}
