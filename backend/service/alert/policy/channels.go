package policy

import "systole/backend/api/heartbeat"

// AllowsRemoteDelivery reports whether config permits sending alerts through remote channels.
func AllowsRemoteDelivery(config heartbeat.Config) bool {
	level := config.ProactivityLevel
	levelAllowsRemote := level == heartbeat.LevelStandard || level == heartbeat.LevelAutonomous
	return levelAllowsRemote && config.NotifyChannel == heartbeat.ChannelAll
}

// ListLocalChannels returns the enabled channels on this machine. ProactivityLevel determines the
// permitted channels, and NotifyChannel selects among them.
func ListLocalChannels(config heartbeat.Config) []heartbeat.Channel {
	switch {
	case config.ProactivityLevel == heartbeat.LevelSilent:
		return nil
	case config.ProactivityLevel == heartbeat.LevelLight || config.NotifyChannel == heartbeat.ChannelUI:
		return []heartbeat.Channel{heartbeat.ChannelUI}
	case config.NotifyChannel == heartbeat.ChannelDesktop:
		return []heartbeat.Channel{heartbeat.ChannelDesktop}
	}
	return []heartbeat.Channel{heartbeat.ChannelUI, heartbeat.ChannelDesktop}
}
