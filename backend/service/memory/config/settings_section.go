package config

import (
	"strings"
	"time"

	"systole/backend/api/memoryapi"
	"systole/backend/base/apperror"
	"systole/backend/base/locale"
	"systole/backend/base/recurrence"
	"systole/backend/platform/workspace"
	"systole/backend/service/memory/notes"
	"systole/backend/service/memory/notetext"
)

// WriteSettingsSection rewrites the memory section of HEARTBEAT.md if the hash of the settings
// differs from configHash in the state file.
func WriteSettingsSection(files *notes.Files, snapshot Snapshot) error {
	settingsHash := notetext.HashValues(snapshot.Settings)
	if snapshot.StateFile.Object.Get("configHash").Str == settingsHash {
		return nil
	}
	name := files.Workspace.ResolveCase(workspace.ChecklistFileName)
	_, err := files.EditFile(name, notes.ReasonSettings, func(file workspace.File) (string, error) {
		section, err := notes.FindSection(file, notes.MemorySectionName, "")
		if err != nil {
			return "", err
		}
		text := section.ReplaceBody(formatSettings(snapshot.Settings, files.Config.Language, files.GetLocation()))
		if len(text) > workspace.MaxChecklistBytes {
			return "", apperror.CodeInvalid.Errorf("%s would exceed its limit of 1 MiB with the memory settings",
				"%s 已接近 1 MiB 的上限，无法写入记忆设置", file.Path)
		}
		return text, nil
	})
	if err != nil {
		return err
	}
	return SaveState(files, NewStateMember("configHash", settingsHash))
}

func formatSettings(settings memoryapi.Settings, lang locale.Language, location *time.Location) string {
	enabled := lang.Sprintf("off", "关闭")
	if settings.Enabled {
		enabled = lang.Sprintf("on", "开启")
	}
	cutoff := lang.Sprintf("the first", "最早一次")
	if settings.ProcessSessionsAfter != 0 {
		cutoff = settings.ProcessSessionsAfter.In(location).Format("2006-01-02 15:04")
	}
	schedule := ConvertRefineSchedule(settings.RefineSchedule).Describe(lang == locale.Chinese)
	return strings.Join([]string{
		lang.Sprintf("## Memory (kept by Systole)", "## 记忆（由 Systole 维护）"),
		"",
		lang.Sprintf("This is not a task. Systole rewrites it from `%s`.", "这不是任务。Systole 会根据 `%s` 重写本节。", SettingsFileName),
		"",
		lang.Sprintf("- Daily notes: %s", "- 每日笔记：%s", enabled),
		lang.Sprintf("- Conversations since: %s", "- 对话起始时间：%s", cutoff),
		lang.Sprintf("- Conversations per run: %d, in batches of %d", "- 每次最多处理 %d 个对话，每批 %d 个", settings.MaxSessionsPerRun, settings.BatchSize),
		lang.Sprintf("- Model calls: %d s each, with %d retries", "- 模型调用：每次限时 %d 秒，重试 %d 次", settings.TimeoutSeconds, settings.MaxRetries),
		lang.Sprintf("- Deleted and reset conversations: %s", "- 已删除和已重置的对话：%s", formatArchiveScope(settings, lang)),
		lang.Sprintf("- MEMORY.md is refined: %s", "- 提炼 MEMORY.md：%s", schedule),
	}, "\n")
}

// formatArchiveScope describes which deleted and reset conversations a sync reads.
func formatArchiveScope(settings memoryapi.Settings, lang locale.Language) string {
	switch {
	case !settings.ScanFileSystem:
		return lang.Sprintf("not read", "不读取")
	case settings.ScanFileSystemDays == 0:
		return lang.Sprintf("all are read", "全部读取")
	}
	return lang.Sprintf("those of the last %d days are read", "读取最近 %d 天的", settings.ScanFileSystemDays)
}

// ConvertRefineSchedule returns the recurrence that a validated refineSchedule setting describes.
func ConvertRefineSchedule(setting memoryapi.RefineSchedule) recurrence.Schedule {
	if setting.Type == "interval" {
		return recurrence.Schedule{Kind: recurrence.KindInterval, Interval: time.Duration(setting.Days) * 24 * time.Hour}
	}
	timeOfDay, _ := time.Parse("15:04", setting.Time) // LoadSettings validated the format.
	return recurrence.Schedule{
		Kind:         recurrence.KindCalendar,
		MinutesOfDay: []int{timeOfDay.Hour()*60 + timeOfDay.Minute()},
		Weekdays:     []time.Weekday{setting.GetWeekday()},
	}
}
