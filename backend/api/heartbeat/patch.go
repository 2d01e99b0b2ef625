package heartbeat

import (
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"

	"systole/backend/base/apperror"
	"systole/backend/base/locale"
	"systole/backend/base/setting"
	"systole/backend/base/textutil"
	"systole/backend/platform/proxy"
)

const minutesPerYear = 366 * 24 * 60

// settingGroups lists the keys whose value in a Patch may be a nested object.
var settingGroups = []string{"model", "model.fallback", "gateway", "update", "ping", "proxy"}

// bindSettings maps each setting key to the setter that validates a value and stores it in c.
func (c *Config) bindSettings() map[string]setting.Setter {
	return map[string]setting.Setter{
		"enabled":                       setting.BindBool(&c.Enabled),
		"interval_minutes":              setting.BindInt(&c.IntervalMinutes, 1, minutesPerYear),
		"quiet_hours_start":             setting.BindClockTime(&c.QuietHoursStart),
		"quiet_hours_end":               setting.BindClockTime(&c.QuietHoursEnd),
		"notify_channel":                setting.BindChoice(&c.NotifyChannel, ChannelUI, ChannelDesktop, ChannelAll),
		"proactivity_level":             setting.BindChoice(&c.ProactivityLevel, LevelSilent, LevelLight, LevelStandard, LevelAutonomous),
		"max_alerts_per_tick":           setting.BindInt(&c.MaxAlertsPerTick, 1, 1_000_000),
		"workspace":                     setting.BindString(&c.Workspace, setting.ValidateAbsolutePath),
		"timezone":                      setting.BindString(&c.Timezone, setting.ValidateZoneName),
		"language":                      setting.BindChoice(&c.Language, locale.English, locale.Chinese),
		"model.base_url":                setting.BindString(&c.Model.BaseURL, setting.ValidateHTTPURL),
		"model.name":                    setting.BindString(&c.Model.Name, setting.ValidateSingleLine),
		"model.api_key_env":             setting.BindString(&c.Model.APIKeyEnv, setting.ValidateVariableName),
		"model.api":                     setting.BindChoice(&c.Model.API, ModelAPIAuto, "chat", "responses"),
		"model.fallback.base_url":       setting.BindString(&c.Model.Fallback.BaseURL, setting.ValidateHTTPURL),
		"model.fallback.name":           setting.BindString(&c.Model.Fallback.Name, setting.ValidateSingleLine),
		"model.fallback.api_key_env":    setting.BindString(&c.Model.Fallback.APIKeyEnv, setting.ValidateVariableName),
		"model.fallback.context_tokens": setting.BindInt(&c.Model.Fallback.ContextTokens, MinContextTokens, MaxContextTokens),
		"proxy.url":                     bindProxyURL(&c.Proxy.URL),
		"model.timeout_seconds":         setting.BindInt(&c.Model.TimeoutSeconds, 1, 3600),
		"daily_token_budget":            setting.BindInt(&c.DailyTokenBudget, 0, 2_000_000_000),
		"max_verdict_age_minutes":       setting.BindInt(&c.MaxVerdictAgeMinutes, 0, minutesPerYear),
		"command_timeout_seconds":       setting.BindInt(&c.CommandTimeoutSeconds, 1, 3600),
		"adaptive_interval":             setting.BindBool(&c.AdaptiveInterval),
		"adaptive_min_minutes":          setting.BindInt(&c.AdaptiveMinMinutes, 1, minutesPerYear),
		"adaptive_max_minutes":          setting.BindInt(&c.AdaptiveMaxMinutes, 1, minutesPerYear),
		"chat_idle_minutes":             setting.BindInt(&c.ChatIdleMinutes, 1, minutesPerYear),
		"reflect_after_conversations":   setting.BindInt(&c.ReflectAfterConversations, 0, 1_000_000),
		"reflect_gap_minutes":           setting.BindInt(&c.ReflectGapMinutes, 0, minutesPerYear),
		"retention_days":                setting.BindInt(&c.RetentionDays, 0, 36_600),
		"model.context_tokens":          setting.BindInt(&c.Model.ContextTokens, MinContextTokens, MaxContextTokens),
		"ping.url":                      setting.BindString(&c.Ping.URL, setting.ValidateHTTPURL),
		"notify_ok":                     setting.BindBool(&c.NotifyOK),
		"gateway.url":                   setting.BindString(&c.Gateway.URL, setting.ValidateHTTPURL),
		"update.url":                    setting.BindString(&c.Update.URL, setting.ValidateHTTPURL),
	}
}

// bindProxyURL stores the address with its password masked. The agent service stores the password as a secret.
func bindProxyURL(field *string) setting.Setter {
	return func(value any) *apperror.Error {
		address, isString := value.(string)
		if !isString && value != nil {
			return apperror.CodeInvalid.Errorf("must be text", "必须是文本")
		}
		if err := proxy.ValidateSetting(address); err != nil {
			return apperror.From(err)
		}
		maskedAddress, _ := proxy.MaskPassword(address)
		return setting.BindString(field, setting.ValidateSingleLine)(maskedAddress)
	}
}

// ListSettingKeys returns the dotted key of every setting, sorted.
func ListSettingKeys() []string { return slices.Sorted(maps.Keys(new(Config).bindSettings())) }

// ApplyPatch returns c updated with patch. If any field is invalid, it returns c unchanged and a validation error
// that lists every invalid field. Numbers and booleans may be given as strings, as on a command line.
func (c Config) ApplyPatch(patch Patch) (Config, error) {
	updated := c
	changes := FlattenPatch(patch)
	fieldErrors := updated.applyChanges(changes)

	hasQuietHoursError := slices.ContainsFunc(fieldErrors, func(fieldError apperror.FieldError) bool {
		return strings.HasPrefix(fieldError.Field, "quiet_hours_")
	})
	if key, err := updated.validateQuietHours(); err != nil && !hasQuietHoursError {
		fieldErrors = append(fieldErrors, newFieldError(key, err))
	}
	if updated.AdaptiveMinMinutes > updated.AdaptiveMaxMinutes {
		err := apperror.CodeInvalid.Errorf("must not be above adaptive_max_minutes", "不能大于 adaptive_max_minutes")
		fieldErrors = append(fieldErrors, newFieldError("adaptive_min_minutes", err))
	}
	if fieldErrors != nil {
		return c, apperror.NewValidationError(fieldErrors...)
	}

	// An API key must not be sent to another server, so a new origin clears api_key_env unless patch sets it.
	if _, setsKeyVariable := changes["model.api_key_env"]; !setsKeyVariable && hasOriginChanged(c.Model.BaseURL, updated.Model.BaseURL) {
		updated.Model.APIKeyEnv = ""
	}
	fallback := &updated.Model.Fallback
	if _, setsKeyVariable := changes["model.fallback.api_key_env"]; !setsKeyVariable && hasOriginChanged(c.Model.Fallback.BaseURL, fallback.BaseURL) {
		fallback.APIKeyEnv = ""
	}
	return updated, nil
}

func hasOriginChanged(previousURL, currentURL string) bool {
	previousOrigin := ExtractOrigin(previousURL)
	return previousOrigin != "" && previousOrigin != ExtractOrigin(currentURL)
}

// applyChanges stores the valid values of the flattened changes in c and returns an error for each other key.
func (c *Config) applyChanges(changes Patch) []apperror.FieldError {
	setters := c.bindSettings()
	var fieldErrors []apperror.FieldError
	for _, key := range slices.Sorted(maps.Keys(changes)) {
		setValue, isKnown := setters[key]
		if !isKnown {
			fieldErrors = append(fieldErrors, newFieldError(textutil.Truncate(key, 80), newUnknownKeyError(key)))
			continue
		}
		if err := setValue(changes[key]); err != nil {
			fieldErrors = append(fieldErrors, newFieldError(key, err))
		}
	}
	return fieldErrors
}

func newFieldError(key string, err *apperror.Error) apperror.FieldError {
	return apperror.FieldError{Field: key, Message: err.Message, MessageZh: err.MessageZh}
}

func newUnknownKeyError(key string) *apperror.Error {
	if strings.HasSuffix(key, "api_key") {
		return apperror.CodeInvalid.Errorf("is not a setting: store the key with `systole key set`, or name its variable in model.api_key_env",
			"不是设置项：请用 `systole key set` 保存密钥，或在 model.api_key_env 中填写环境变量名")
	}
	return apperror.CodeInvalid.Errorf("is not a setting; `systole config get` lists them", "不是设置项；`systole config get` 会列出全部设置")
}

// validateQuietHours returns the invalid key and its error, unless both bounds are null or are different times.
func (c Config) validateQuietHours() (string, *apperror.Error) {
	start, end := c.QuietHoursStart, c.QuietHoursEnd
	if (start == nil) != (end == nil) {
		key := "quiet_hours_end"
		if start == nil {
			key = "quiet_hours_start"
		}
		return key, apperror.CodeInvalid.Errorf("set both quiet_hours_start and quiet_hours_end, or make both null",
			"quiet_hours_start 和 quiet_hours_end 须同时填写或同时为 null")
	}
	if start != nil && *start == *end {
		return "quiet_hours_end", apperror.CodeInvalid.Errorf("must differ from quiet_hours_start", "不能与 quiet_hours_start 相同")
	}
	return "", nil
}

// FlattenPatch returns patch with nested objects converted to dotted, lower-case keys.
func FlattenPatch(patch Patch) Patch {
	flat := Patch{}
	for key, value := range patch {
		key = strings.ToLower(strings.TrimSpace(key))
		nested, isObject := value.(map[string]any)
		if !isObject || !slices.Contains(settingGroups, key) {
			flat[key] = value
			continue
		}
		for nestedKey, nestedValue := range nested {
			maps.Copy(flat, FlattenPatch(Patch{key + "." + strings.TrimSpace(nestedKey): nestedValue}))
		}
	}
	return flat
}

// ExtractOrigin returns the lower-case scheme, host and port of address, or "" if address has no host.
func ExtractOrigin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return ""
	}
	return strings.ToLower(parsed.Scheme + "://" + parsed.Host)
}

// GetRemoteHost returns the host name in the URL address, or "" if it is a loopback host or address is invalid.
func GetRemoteHost(address string) string {
	parsedURL, err := url.Parse(address)
	if err != nil {
		return ""
	}
	host := parsedURL.Hostname()
	if host == "localhost" || net.ParseIP(host).IsLoopback() {
		return ""
	}
	return host
}
