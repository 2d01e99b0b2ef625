package config

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
	"systole/backend/base/apperror"
	"systole/backend/platform/workspace"
	"systole/backend/service/memory/notes"
	"systole/backend/service/memory/notetext"
)

// SettingsFileName is the path of the settings file, relative to the workspace.
const SettingsFileName = "memory/heartbeat-memory-config.json"

// LoadSettings reads the settings file and ignores unknown keys.
func LoadSettings(files *notes.Files) (memoryapi.Settings, error) {
	object, err := files.ReadJSONObject(SettingsFileName)
	if err != nil {
		return memoryapi.NewDefaultSettings(), err
	}
	index := buildSettingIndex(object)
	values := heartbeat.Patch{}
	for key, member := range index.members {
		values[key] = member.Value
	}
	settings, valueErrors := memoryapi.NewDefaultSettings().ApplyPatch(values, files.GetLocation())
	if fieldErrors := slices.Concat(index.fieldErrors, valueErrors); len(fieldErrors) > 0 {
		validationErr := apperror.CodeInvalid.Errorf("%s has a bad value, and was left as it is", "%s 中有无效的值，文件未作改动",
			files.Workspace.ResolvePath(SettingsFileName))
		validationErr.Fields = fieldErrors
		return settings, validationErr
	}
	return settings, nil
}

// settingIndex locates the settings in the settings file.
type settingIndex struct {
	// members is keyed by normalized setting key.
	members     map[string]notes.JSONMember
	fieldErrors []apperror.FieldError
}

func buildSettingIndex(object gjson.Result) *settingIndex {
	index := &settingIndex{members: map[string]notes.JSONMember{}}
	index.addObject(object, nil)
	return index
}

func (s *settingIndex) addObject(object gjson.Result, parentPath []string) {
	object.ForEach(func(name, value gjson.Result) bool {
		path := append(slices.Clone(parentPath), name.Str)
		dottedPath := strings.Join(path, ".")
		isGroup := memoryapi.NormalizeSettingKey(dottedPath+".type") != "" || memoryapi.NormalizeSettingKey(dottedPath+".enabled") != ""
		key := memoryapi.NormalizeSettingKey(dottedPath)
		switch {
		case isGroup && value.IsObject():
			s.addObject(value, path)
		case isGroup && value.Type != gjson.Null:
			s.fieldErrors = append(s.fieldErrors, apperror.FieldError{Field: dottedPath, Message: "must be an object", MessageZh: "必须是对象"})
		case key != "":
			s.addSetting(key, notes.JSONMember{Path: path, Value: value.Value()})
		}
		return true
	})
}

// addSetting keeps the deeper of two members for key, so one under memorySave overrides one at the
// top level. Two different values at the same depth are an error.
func (s *settingIndex) addSetting(key string, member notes.JSONMember) {
	existing, exists := s.members[key]
	if exists && len(existing.Path) > len(member.Path) {
		return
	}
	isSameDepth := exists && len(existing.Path) == len(member.Path)
	if isSameDepth && notetext.HashValues(existing.Value) != notetext.HashValues(member.Value) {
		s.fieldErrors = append(s.fieldErrors, apperror.FieldError{Field: key, Message: "is given twice", MessageZh: "出现了两次"})
		return
	}
	s.members[key] = member
}

// resolvePath returns the path that key has in the file, or else its default path.
func (s *settingIndex) resolvePath(key string) []string {
	if member, exists := s.members[key]; exists {
		return member.Path
	}
	if key == "notifyTarget" {
		return []string{key}
	}
	return strings.Split("memorySave."+key, ".")
}

// UpdateSettings validates changes and writes them to the settings file, preserving its other
// content. Without changes it only validates the files.
func UpdateSettings(files *notes.Files, changes heartbeat.Patch) error {
	changes = memoryapi.FlattenSettings(changes)
	settings, fieldErrors := memoryapi.NewDefaultSettings().ApplyPatch(changes, files.GetLocation())
	if fieldErrors != nil {
		validationErr := apperror.CodeInvalid.Errorf("the settings were not saved", "设置未保存")
		validationErr.Fields = fieldErrors
		return validationErr
	}
	if len(changes) > 0 {
		if err := SaveSettings(files, settings, slices.Sorted(maps.Keys(changes))); err != nil {
			return err
		}
	}
	snapshot, err := LoadSnapshot(files)
	if err != nil || len(changes) == 0 {
		return err
	}
	if snapshot.SyncState.StartedAt == 0 {
		return nil // HEARTBEAT.md lists the settings only after the first sync.
	}
	return WriteSettingsSection(files, snapshot)
}

// SaveSettings writes the values that settings has for keys. If the file is new, it writes all keys.
func SaveSettings(files *notes.Files, settings memoryapi.Settings, keys []string) error {
	settingsJSON, err := json.Marshal(settings)
	if err != nil {
		return err
	}
	_, err = files.EditFile(SettingsFileName, notes.ReasonSettings, func(file workspace.File) (string, error) {
		object, _ := notes.ParseJSONObject(file) // SetJSONMembers returns the same error.
		index := buildSettingIndex(object)
		if !file.Exists() {
			keys = memoryapi.ListSettingKeys()
		}
		var members []notes.JSONMember
		for _, key := range keys {
			key = memoryapi.NormalizeSettingKey(key)
			value := json.RawMessage(gjson.GetBytes(settingsJSON, key).Raw)
			members = append(members, notes.JSONMember{Path: index.resolvePath(key), Value: value})
		}
		return notes.SetJSONMembers(file, members)
	})
	return err
}
