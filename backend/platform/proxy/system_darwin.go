package proxy

func readSystemSettings() settings {
	return parseMacOSSettings(readCommandOutput("/usr/sbin/scutil", "--proxy"))
}
