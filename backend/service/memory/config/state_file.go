package config

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/textutil"
	"systole/backend/platform/workspace"
	"systole/backend/service/memory/notes"
)

// StateFileName is the path of the state file, relative to the workspace.
const StateFileName = "memory/heartbeat-state.json"

const processedSessionsKey = "processedSessions"

// unprocessedStatuses are the values of a session's status for which the skill wrote no note.
var unprocessedStatuses = []string{"pending", "failed", "error"}

// StateFile is the parsed state file, which all agents of a workspace share.
type StateFile struct {
	Object       gjson.Result
	LastRefineAt instant.Time
}

// SessionProgress is one value of processedSessions in the state file.
type SessionProgress struct {
	LastMessageTime  instant.Time `json:"lastMessageTime"`
	LastMessageCount int          `json:"lastMessageCount"`
	Status           string       `json:"status"`
}

// NewStateMember returns a top-level member, for SaveState.
func NewStateMember(key string, value any) notes.JSONMember {
	return notes.JSONMember{Path: []string{key}, Value: value}
}

// NewSessionMember returns a member of processedSessions, for SaveState.
func NewSessionMember(sessionID string, progress SessionProgress) notes.JSONMember {
	return notes.JSONMember{Path: []string{processedSessionsKey, sessionID}, Value: progress}
}

func loadStateFile(files *notes.Files) (StateFile, error) {
	object, err := files.ReadJSONObject(StateFileName)
	if err != nil {
		return StateFile{}, err
	}
	lastRefineAt, err := parseTimestamp(files, object, "lastRefine")
	return StateFile{Object: object, LastRefineAt: lastRefineAt}, err
}

func parseTimestamp(files *notes.Files, object gjson.Result, key string) (instant.Time, error) {
	text := object.Get(key).String()
	timestamp, ok := instant.Parse(strings.TrimSpace(text), files.GetLocation())
	if !ok && text != "0" {
		return 0, apperror.CodeInvalid.Errorf("%s was left as it is: %s must be a time such as 2026-03-01T09:00:00Z, not %q",
			"%s 未作改动：%s 必须是 2026-03-01T09:00:00Z 这样的时间，而不是 %q",
			files.Workspace.ResolvePath(StateFileName), key, textutil.Truncate(text, 40))
	}
	return timestamp, nil
}

// SaveState sets members in the state file. The write is bookkeeping, so it is not recorded for undo.
func SaveState(files *notes.Files, members ...notes.JSONMember) error {
	return notes.RetryOnConflict(func() error {
		file, err := files.ReadFile(StateFileName)
		if err != nil {
			return err
		}
		text, err := notes.SetJSONMembers(file, append(migrateSessionArray(files, file), members...))
		if err != nil || text == file.Text {
			return err
		}
		_, err = files.Workspace.Write(file, text)
		return err
	})
}

// migrateSessionArray returns the member that converts processedSessions from the skill's older
// array form to an object, so that adding a session does not discard the others.
func migrateSessionArray(files *notes.Files, file workspace.File) []notes.JSONMember {
	object, _ := notes.ParseJSONObject(file)
	if !object.Get(processedSessionsKey).IsArray() {
		return nil
	}
	processedTimes, _ := StateFile{Object: object}.ParseProcessedTimes(files)
	sessions := map[string]SessionProgress{}
	for sessionID, processedAt := range processedTimes {
		sessions[sessionID] = SessionProgress{LastMessageTime: processedAt, Status: "active"}
	}
	return []notes.JSONMember{NewStateMember(processedSessionsKey, sessions)}
}

// ParseProcessedTimes returns, by session ID, the time up to which the file records the session as
// processed. A session without a time gets lastCheck, or else the current time.
func (s StateFile) ParseProcessedTimes(files *notes.Files) (map[string]instant.Time, error) {
	// Other agents write lastCheck in their own formats, so an invalid value is ignored.
	lastCheckAt, _ := parseTimestamp(files, s.Object, "lastCheck")
	sessions := s.Object.Get(processedSessionsKey)
	processedTimes := map[string]instant.Time{}
	var err error
	sessions.ForEach(func(key, value gjson.Result) bool {
		sessionID := value.String()
		var lastMessageAt instant.Time
		if !sessions.IsArray() {
			sessionID = key.String()
			lastMessageAt, err = parseTimestamp(files, value, "lastMessageTime")
			if err != nil {
				return false
			}
		}
		if !slices.Contains(unprocessedStatuses, strings.ToLower(value.Get("status").Str)) {
			processedTimes[sessionID] = cmp.Or(lastMessageAt, lastCheckAt, files.Now())
		}
		return true
	})
	return processedTimes, err
}

// ParseMessageCounts returns lastMessageCount for each session that has a time in processedTimes.
func (s StateFile) ParseMessageCounts(processedTimes map[string]instant.Time) map[string]int {
	messageCounts := map[string]int{}
	s.Object.Get(processedSessionsKey).ForEach(func(sessionID, value gjson.Result) bool {
		if processedTimes[sessionID.Str] != 0 {
			messageCounts[sessionID.Str] = int(value.Get("lastMessageCount").Int())
		}
		return true
	})
	return messageCounts
}
