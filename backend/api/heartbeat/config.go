package heartbeat

import (
	"cmp"
	"strings"
	"time"

	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
)

// Level is the proactivity level, which limits the channels that an agent uses and whether it may run actions.
type Level string

// Proactivity levels, in ascending order.
const (
	LevelSilent     Level = "silent"
	LevelLight      Level = "light"
	LevelStandard   Level = "standard"
	LevelAutonomous Level = "autonomous"
)

// Channel identifies a notification channel.
type Channel string

// Built-in channels. ChannelAll is valid only in Config, never in a Delivery.
const (
	ChannelUI      Channel = "ui"
	ChannelDesktop Channel = "desktop"
	ChannelAll     Channel = "all"
)

// Config holds the settings of one agent. It never contains a secret.
type Config struct {
	// Whether scheduled beats run.
	Enabled bool `json:"enabled"`
	// The time between scheduled beats.
	IntervalMinutes int `json:"interval_minutes"`
	// The start of quiet hours as HH:MM, inclusive. Null if there are no quiet hours.
	QuietHoursStart *string `json:"quiet_hours_start"`
	// The end of quiet hours as HH:MM, exclusive. Null if there are no quiet hours.
	QuietHoursEnd *string `json:"quiet_hours_end"`
	// The channels that notifications may use.
	NotifyChannel Channel `json:"notify_channel"`
	// Limits the channels that each urgency may use. Only `autonomous` allows actions.
	ProactivityLevel Level `json:"proactivity_level"`
	// The maximum number of alerts that one beat sends.
	MaxAlertsPerTick int `json:"max_alerts_per_tick"`
	// The absolute path of the directory that contains HEARTBEAT.md.
	Workspace string `json:"workspace"`
	// An IANA time zone name.
	Timezone string `json:"timezone"`
	// The language of alerts and notifications.
	Language locale.Language `json:"language"`
	Model    ModelConfig     `json:"model"`
	// The daily token limit for all unattended model requests together.
	DailyTokenBudget int `json:"daily_token_budget"`
	// How long a verdict is reused while its evidence is unchanged. 0 calls the model on every beat.
	MaxVerdictAgeMinutes int `json:"max_verdict_age_minutes"`
	// The timeout of one command, HTTP request or MCP tool call that collects evidence.
	CommandTimeoutSeconds int `json:"command_timeout_seconds"`
	// Whether the interval varies between AdaptiveMinMinutes and AdaptiveMaxMinutes.
	AdaptiveInterval bool `json:"adaptive_interval"`
	// The lower bound of the adaptive interval.
	AdaptiveMinMinutes int `json:"adaptive_min_minutes"`
	// The upper bound of the adaptive interval.
	AdaptiveMaxMinutes int `json:"adaptive_max_minutes"`
	// The idle time after which a conversation expires.
	ChatIdleMinutes int `json:"chat_idle_minutes"`
	// The number of new conversations that triggers a reflection. 0 disables the trigger.
	ReflectAfterConversations int `json:"reflect_after_conversations"`
	// The minimum time between automatic reflections.
	ReflectGapMinutes int `json:"reflect_gap_minutes"`
	// How long history is stored. 0 disables pruning.
	RetentionDays int `json:"retention_days"`
	// Whether a beat without alerts also sends a notification.
	NotifyOK bool `json:"notify_ok"`
	// The OpenClaw gateway whose health each beat checks.
	Gateway Endpoint `json:"gateway"`
	// The release feed, which is checked once a day.
	Update Endpoint `json:"update"`
	// An external monitor that receives a request on each beat.
	Ping  Endpoint    `json:"ping"`
	Proxy ProxyConfig `json:"proxy"`
}

// The range of a configurable context size, in tokens.
const (
	MinContextTokens = 1000
	MaxContextTokens = 100_000_000
)

const defaultContextTokens = 128_000

// ModelAPIAuto is the value of model.api that selects the protocol automatically.
const ModelAPIAuto = "auto"

// ModelConfig selects a model on an OpenAI-compatible server.
type ModelConfig struct {
	// The base URL of the API, or "" if no model is configured.
	BaseURL string `json:"base_url"`
	// The model name.
	Name string `json:"name"`
	// The environment variable of the engine that contains the API key, as an alternative to a stored key.
	APIKeyEnv string `json:"api_key_env"`
	// The timeout of one model turn, including its tool calls.
	TimeoutSeconds int `json:"timeout_seconds"`
	// The size of the model's context window.
	ContextTokens int `json:"context_tokens"`
	// The protocol: `auto`, `chat` or `responses`. The empty string means `auto`.
	API string `json:"api,omitempty"`
	// The model that is used while this one is failing.
	Fallback FallbackConfig `json:"fallback"`
}

// FallbackConfig selects a second model. It shares the timeout of the primary model.
type FallbackConfig struct {
	// The base URL of the API, or "" if there is no fallback.
	BaseURL string `json:"base_url"`
	// The model name.
	Name string `json:"name"`
	// The environment variable of the engine that contains this server's API key.
	APIKeyEnv string `json:"api_key_env"`
	// The size of the model's context window.
	ContextTokens int `json:"context_tokens,omitempty"`
}

// BuildFallbackConfig returns the settings of the fallback as those of a model of its own.
func (m ModelConfig) BuildFallbackConfig() ModelConfig {
	return ModelConfig{
		BaseURL: m.Fallback.BaseURL, Name: m.Fallback.Name, APIKeyEnv: m.Fallback.APIKeyEnv,
		ContextTokens: cmp.Or(m.Fallback.ContextTokens, defaultContextTokens), TimeoutSeconds: m.TimeoutSeconds,
	}
}

// ProxyConfig selects the proxy for an agent's outgoing HTTP.
type ProxyConfig struct {
	// An HTTP or SOCKS5 address with its password masked, or `direct`. The empty string selects the
	// environment's proxy, or else the system's.
	URL string `json:"url"`
}

// IsConfigured reports whether both BaseURL and Name are set.
func (m ModelConfig) IsConfigured() bool { return m.BaseURL != "" && m.Name != "" }

// Endpoint is an optional HTTP endpoint.
type Endpoint struct {
	// An http or https URL. The empty string disables the feature.
	URL string `json:"url"`
}

// Patch is a partial update of Config. It uses the JSON keys of Config, either nested or joined with dots.
type Patch = map[string]any

// NewDefaultConfig returns the settings of a new agent, with the time zone and language of systemLocale.
func NewDefaultConfig(systemLocale locale.Locale) Config {
	config := Config{
		Timezone: "UTC",
		Language: locale.English,
		Model: ModelConfig{
			TimeoutSeconds: 300, ContextTokens: defaultContextTokens, API: ModelAPIAuto,
			Fallback: FallbackConfig{ContextTokens: defaultContextTokens},
		},
		DailyTokenBudget:          200_000,
		MaxVerdictAgeMinutes:      360,
		CommandTimeoutSeconds:     30,
		AdaptiveMinMinutes:        10,
		AdaptiveMaxMinutes:        120,
		ChatIdleMinutes:           720,
		ReflectAfterConversations: 10,
		ReflectGapMinutes:         60,
		RetentionDays:             365,
	}
	productionPreset, _ := FindPreset("production")
	// The patches are applied separately, so that an invalid time zone or language only keeps its own default.
	for _, patch := range []Patch{productionPreset, {"timezone": systemLocale.Timezone}, {"language": string(systemLocale.Language)}} {
		config, _ = config.ApplyPatch(patch)
	}
	return config
}

// Preset is a named set of schedule and notification settings.
type Preset struct {
	Name string `json:"name"`
	// The settings that the preset changes.
	Config Patch `json:"config"`
}

// ListPresets returns the built-in presets.
func ListPresets() []Preset {
	newPreset := func(name string, intervalMinutes int, quietStart, quietEnd any, channel Channel, level Level, maxAlerts int) Preset {
		return Preset{name, Patch{
			"enabled": true, "interval_minutes": intervalMinutes, "quiet_hours_start": quietStart, "quiet_hours_end": quietEnd,
			"notify_channel": string(channel), "proactivity_level": string(level), "max_alerts_per_tick": maxAlerts,
		}}
	}
	return []Preset{
		newPreset("developer", 5, nil, nil, ChannelUI, LevelLight, 3),
		newPreset("production", 30, "22:00", "08:00", ChannelAll, LevelStandard, 5),
		newPreset("autonomous", 15, "23:00", "07:00", ChannelDesktop, LevelAutonomous, 10),
	}
}

// FindPreset returns the settings of the preset called name, ignoring case.
func FindPreset(name string) (Patch, error) {
	for _, preset := range ListPresets() {
		if strings.EqualFold(preset.Name, name) {
			return preset.Config, nil
		}
	}
	return nil, apperror.CodeInvalid.Errorf("unknown preset %q: choose developer, production or autonomous",
		"没有名为 %q 的预设：请选择 developer、production 或 autonomous", name)
}

// GetInterval returns the base time between beats. With AdaptiveInterval it is the initial interval, clamped to
// the adaptive bounds.
func (c Config) GetInterval() time.Duration {
	minutes := c.IntervalMinutes
	if c.AdaptiveInterval {
		minutes = min(max(minutes, c.AdaptiveMinMinutes), c.AdaptiveMaxMinutes)
	}
	return time.Duration(max(minutes, 1)) * time.Minute
}

// GetLocation returns the agent's time zone.
func (c Config) GetLocation() *time.Location { return instant.LoadZone(c.Timezone) }
