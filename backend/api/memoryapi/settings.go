package memoryapi

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/setting"
	"systole/backend/base/textutil"
)

// NewDefaultSettings returns the settings of a workspace that has no configuration file.
func NewDefaultSettings() Settings {
	return Settings{
		Enabled: true, MaxSessionsPerRun: 50, BatchSize: 5, TimeoutSeconds: 1000, MaxRetries: 3,
		ScanFileSystem: true, ScanFileSystemDays: 30,
		RefineSchedule: RefineSchedule{Type: "weekly", DayOfWeek: "sunday", Time: "20:00", Days: 7},
	}
}

// bindSettings maps each setting key to the setter that validates a value and stores it in s.
func (s *Settings) bindSettings(location *time.Location) map[string]setting.Setter {
	return map[string]setting.Setter{
		"enabled":                  setting.BindBool(&s.Enabled),
		"processSessionsAfter":     bindTimestamp(&s.ProcessSessionsAfter, location),
		"maxSessionsPerRun":        setting.BindInt(&s.MaxSessionsPerRun, 1, 1_000_000),
		"batchSize":                setting.BindInt(&s.BatchSize, 1, 10_000),
		"timeoutSeconds":           setting.BindInt(&s.TimeoutSeconds, 1, 86_400),
		"maxRetries":               setting.BindInt(&s.MaxRetries, 0, 10),
		"scanFileSystem":           setting.BindBool(&s.ScanFileSystem),
		"scanFileSystemDays":       setting.BindInt(&s.ScanFileSystemDays, 0, 36_500),
		"refineSchedule.type":      setting.BindChoice(&s.RefineSchedule.Type, "weekly", "interval"),
		"refineSchedule.dayOfWeek": bindWeekday(&s.RefineSchedule.DayOfWeek),
		"refineSchedule.time":      bindTimeOfDay(&s.RefineSchedule.Time),
		"refineSchedule.days":      setting.BindInt(&s.RefineSchedule.Days, 1, 3650),
		"notifyTarget":             setting.BindString(&s.NotifyTarget, setting.ValidateSingleLine),
	}
}

// ListSettingKeys returns the dotted key of every memory setting, sorted.
func ListSettingKeys() []string { return slices.Sorted(maps.Keys(new(Settings).bindSettings(nil))) }

// NormalizeSettingKey returns the canonical spelling of key, or "" if key is not a memory setting.
func NormalizeSettingKey(key string) string {
	compactKey := strings.NewReplacer("_", "", "-", "", " ", "").Replace(setting.NormalizeValue(key))
	for _, knownKey := range ListSettingKeys() {
		if strings.EqualFold(knownKey, strings.TrimPrefix(compactKey, "memorysave.")) {
			return knownKey
		}
	}
	return ""
}

// ApplyPatch returns s with the valid changes applied, and an error for each invalid one. A timestamp without a
// time zone is interpreted in location.
func (s Settings) ApplyPatch(changes heartbeat.Patch, location *time.Location) (Settings, []apperror.FieldError) {
	var fieldErrors []apperror.FieldError
	setters := s.bindSettings(location)
	for _, key := range slices.Sorted(maps.Keys(changes)) {
		setValue, isKnown := setters[NormalizeSettingKey(key)]
		if !isKnown {
			setValue = rejectUnknownSetting
		}
		if err := setValue(changes[key]); err != nil {
			fieldErrors = append(fieldErrors, apperror.FieldError{Field: textutil.Truncate(key, 80), Message: err.Message, MessageZh: err.MessageZh})
		}
	}
	return s, fieldErrors
}

func rejectUnknownSetting(any) *apperror.Error {
	return apperror.CodeInvalid.Errorf("is not a memory setting; `systole memory config` lists them", "不是记忆设置项；`systole memory config` 会列出全部设置")
}

// GetWeekday returns DayOfWeek as a time.Weekday.
func (r RefineSchedule) GetWeekday() time.Weekday {
	day, _ := parseWeekday(r.DayOfWeek)
	return day
}

// parseWeekday accepts a lower-case English name or its prefix of at least three letters, a Chinese name, or a
// number from 0 (Sunday) to 6.
func parseWeekday(name string) (time.Weekday, bool) {
	name = strings.NewReplacer("星期", "周", "礼拜", "周", "週", "周", "天", "日").Replace(name)
	for i, chineseNumeral := range []rune("日一二三四五六") {
		day := time.Weekday(i)
		isEnglishName := len(name) >= 3 && strings.HasPrefix(strings.ToLower(day.String()), name)
		isChineseName := name == "周"+string(chineseNumeral)
		if isEnglishName || isChineseName || name == strconv.Itoa(i) {
			return day, true
		}
	}
	return 0, false
}

func bindWeekday(field *string) setting.Setter {
	return func(value any) *apperror.Error {
		day, ok := parseWeekday(setting.NormalizeValue(value))
		if !ok {
			return setting.NewValueError(value, "a day of the week, such as sunday", "星期几，例如 sunday")
		}
		*field = strings.ToLower(day.String())
		return nil
	}
}

func bindTimeOfDay(field *string) setting.Setter {
	return func(value any) *apperror.Error {
		for _, layout := range []string{"15:04", "15:04:05", "3:04 pm", "3:04pm"} {
			if parsed, err := time.Parse(layout, setting.NormalizeValue(value)); err == nil {
				*field = parsed.Format("15:04")
				return nil
			}
		}
		return setting.NewValueError(value, "a time from 00:00 to 23:59", " 00:00 到 23:59 之间的时间")
	}
}

func bindTimestamp(field *instant.Time, location *time.Location) setting.Setter {
	return func(value any) *apperror.Error {
		timestamp, ok := instant.Parse(setting.NormalizeValue(value), location)
		if !ok {
			return setting.NewValueError(value, "a date that starts with the year, such as 2026-03-01 or 2026-03-01T09:00:00Z, or null",
				"以年份开头的日期（如 2026-03-01 或 2026-03-01T09:00:00Z）或 null")
		}
		*field = timestamp
		return nil
	}
}

// FlattenSettings returns changes with nested objects converted to dotted keys, preserving case.
func FlattenSettings(changes heartbeat.Patch) heartbeat.Patch {
	flat := heartbeat.Patch{}
	for key, value := range changes {
		nested, isObject := value.(map[string]any)
		if !isObject || len(nested) == 0 {
			flat[key] = value
		}
		for nestedKey, nestedValue := range FlattenSettings(nested) {
			flat[key+"."+nestedKey] = nestedValue
		}
	}
	return flat
}
