// Package checklist owns HEARTBEAT.md: it parses and caches the file, tracks when each item is due,
// and runs the due items during a beat.
package checklist

import (
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"

	"systole/backend/api/checklistapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/base/recurrence"
	"systole/backend/base/textutil"
	"systole/backend/parser/checklistfile"
	"systole/backend/parser/timeexpr"
	"systole/backend/platform/workspace"
	"systole/backend/service"
	"systole/backend/service/checklist/evaluator"
	"systole/backend/service/checklist/schedule"
	"systole/backend/service/grant"
	"systole/backend/service/mcp"
	"systole/backend/service/task"
	"systole/backend/store"
)

// BeatPredictor is the part of the engine that the forecast needs.
type BeatPredictor interface {
	// NewIdleBeatSequence returns a function from each beat time to the next, assuming no user activity and no change of evidence.
	NewIdleBeatSequence(agent store.Agent, items []schedule.Item, quietHours heartbeat.QuietHours) func(instant.Time) instant.Time
}

// Service is the checklist service.
type Service struct {
	*service.Runtime
	Grants    *grant.Service
	MCP       *mcp.Service
	Tasks     *task.Service
	Predictor BeatPredictor

	caches service.StateMap[parseCache]
}

// RegisterCommands registers the handlers of checklistapi.
func (s *Service) RegisterCommands(server *rpc.Server) {
	checklistapi.GetChecklist.Handle(server, s.GetChecklist)
	checklistapi.SetSchedule.Handle(server, s.SetSchedule)
	checklistapi.ReadChecklist.Handle(server, s.ReadChecklist)
	checklistapi.SaveChecklist.Handle(server, s.SaveChecklist)
	checklistapi.GetForecast.Handle(server, s.GetForecast)
}

// GetChecklist returns the agent's parsed checklist, or that of the file at request.Path.
func (s *Service) GetChecklist(ctx context.Context, request checklistapi.ChecklistRequest) (checklistapi.Checklist, error) {
	if request.Path != "" {
		if rpc.IsFromPairedDevice(ctx) {
			return checklistapi.Checklist{}, rpc.ErrLocalPath
		}
		return s.describeFile(request)
	}
	agent, snapshot, err := s.loadReadableSnapshot(request.Agent)
	if err != nil {
		return checklistapi.Checklist{}, err
	}
	verdicts, err := evaluator.VerdictRecords.GetAll(s.Store, agent.ID)
	return s.describeChecklist(agent, snapshot, verdicts), err
}

// loadReadableSnapshot is LoadSnapshot with an unreadable file as an error.
func (s *Service) loadReadableSnapshot(agentID string) (store.Agent, Snapshot, error) {
	agent, err := s.Store.GetAgent(agentID)
	if err != nil {
		return agent, Snapshot{}, err
	}
	snapshot, err := s.LoadSnapshot(agent)
	if err != nil {
		return agent, snapshot, err
	}
	return agent, snapshot, snapshot.ReadErr
}

// loadEditableSnapshot accepts a file that is over the job limit, so that the user can shorten it.
func (s *Service) loadEditableSnapshot(agentID string) (store.Agent, Snapshot, error) {
	agent, snapshot, err := s.loadReadableSnapshot(agentID)
	if errors.Is(err, snapshot.Parsed.Err) {
		err = nil
	}
	return agent, snapshot, err
}

// describeFile parses any file with the agent's settings, or with the defaults if the agent does not exist.
func (s *Service) describeFile(request checklistapi.ChecklistRequest) (checklistapi.Checklist, error) {
	agent, _, err := s.GetAgentOrDefault(s.Store, request.Agent, request.Locale)
	if err != nil {
		return checklistapi.Checklist{}, err
	}
	if info, err := os.Stat(request.Path); err == nil && !info.Mode().IsRegular() {
		return checklistapi.Checklist{}, apperror.CodeInvalid.Errorf("%s is not a file", "%s 不是文件", request.Path)
	}
	source, err := os.Open(request.Path)
	if err != nil {
		return checklistapi.Checklist{}, apperror.CodeInvalid.Errorf("%s cannot be read: %v", "无法读取 %s：%v", request.Path, workspace.UnwrapPathError(err))
	}
	defer source.Close()
	var snapshot Snapshot
	if snapshot.File, err = workspace.ReadFrom(source, request.Path, workspace.MaxChecklistBytes); err != nil {
		return checklistapi.Checklist{}, err
	}
	now := s.Now()
	snapshot.Parsed = checklistfile.Parse(snapshot.File.Text, now.In(agent.Config.GetLocation()))
	if snapshot.Parsed.Err != nil {
		return checklistapi.Checklist{}, snapshot.Parsed.Err
	}
	for _, item := range snapshot.Parsed.Items {
		snapshot.Items = append(snapshot.Items, schedule.NewItem(item, schedule.Progress{Since: now}))
	}
	agent.NextBeat = 0 // The agent's beats do not run this file.
	return s.describeChecklist(agent, snapshot, nil), nil
}

// SetSchedule overrides an item's schedule without changing the file. request.Item is an item ID or a 1-based position.
func (s *Service) SetSchedule(ctx context.Context, request checklistapi.ScheduleRequest) (checklistapi.Checklist, error) {
	agent, snapshot, err := s.loadReadableSnapshot(request.Agent)
	if err != nil {
		return checklistapi.Checklist{}, err
	}
	item, err := findItem(snapshot.Items, request.Item)
	if err != nil {
		return checklistapi.Checklist{}, err
	}
	var override *recurrence.Schedule
	if strings.TrimSpace(request.Schedule) != "" {
		parsed, err := timeexpr.ParseSchedule(request.Schedule, s.Now().In(agent.Config.GetLocation()))
		if err != nil {
			return checklistapi.Checklist{}, task.WrapParseError(err)
		}
		override = &parsed
	}
	err = progressRecords.Update(s.Store, agent.ID, item.ID, func(progress *schedule.Progress) {
		*progress = schedule.Progress{Since: s.Now(), Date: progress.Date, Override: override}
	})
	if err != nil {
		return checklistapi.Checklist{}, err
	}
	s.PublishChange(agent.ID, heartbeat.TopicChecklist)
	return s.GetChecklist(ctx, checklistapi.ChecklistRequest{Agent: agent.ID})
}

func findItem(items []schedule.Item, idOrPosition string) (schedule.Item, error) {
	if index := slices.IndexFunc(items, func(item schedule.Item) bool { return item.ID == idOrPosition }); index >= 0 {
		return items[index], nil
	}
	if position, _ := strconv.Atoi(idOrPosition); position >= 1 && position <= len(items) {
		return items[position-1], nil
	}
	return schedule.Item{}, apperror.CodeNotFound.Errorf("the checklist has no item %q", "清单中没有 %q 这一项", textutil.Truncate(idOrPosition, 40))
}

// ReadChecklist returns HEARTBEAT.md for the editor.
func (s *Service) ReadChecklist(_ context.Context, request heartbeat.AgentRequest) (checklistapi.Document, error) {
	_, snapshot, err := s.loadEditableSnapshot(request.Agent)
	return newDocument(snapshot.File), err
}

// SaveChecklist replaces HEARTBEAT.md, unless it no longer has request.Version.
func (s *Service) SaveChecklist(_ context.Context, request checklistapi.SaveRequest) (checklistapi.Document, error) {
	agent, snapshot, err := s.loadEditableSnapshot(request.Agent)
	if err != nil {
		return checklistapi.Document{}, err
	}
	if snapshot.File.Version != request.Version {
		return checklistapi.Document{}, workspace.NewConflictError(snapshot.File.Path)
	}
	file, err := s.OpenWorkspace(agent.Config).Write(snapshot.File, request.Text)
	s.PublishChange(agent.ID, heartbeat.TopicChecklist)
	return newDocument(file), err
}

func newDocument(file workspace.File) checklistapi.Document {
	return checklistapi.Document{Path: file.Path, Text: file.Text, Version: file.Version}
}

// WriteTemplateIfMissing creates HEARTBEAT.md from the template. It leaves an existing file alone, even an unreadable one.
func (s *Service) WriteTemplateIfMissing(agent store.Agent) (path string, wasWritten bool, err error) {
	root := s.OpenWorkspace(agent.Config)
	if root.Dir == s.Dir.DefaultWorkspacePath(agent.ID) {
		if err := os.MkdirAll(root.Dir, 0o700); err != nil {
			return "", false, err
		}
	}
	file, err := root.ReadChecklist()
	if _, statErr := os.Lstat(file.Path); statErr == nil {
		return file.Path, false, nil
	}
	if err == nil {
		_, err = root.Write(file, checklistfile.GetTemplate(agent.Config.Language == locale.Chinese))
	}
	return file.Path, err == nil, err
}

// Diagnose reports an unreadable file, and each schedule that could not be parsed.
func (s *Service) Diagnose(_ context.Context, diagnostics *service.Diagnostics, agent store.Agent) error {
	snapshot, err := s.LoadSnapshot(agent)
	fileErr := snapshot.ReadErr
	if fileErr == nil && snapshot.File.InvalidUTF8Line > 0 {
		fileErr = snapshot.File.NewEncodingError()
	}
	diagnostics.AddResult("checklist", fileErr, diagnostics.Sprintf("%[2]s (items: %[1]d)", "%[2]s（%[1]d 项）", len(snapshot.Items), snapshot.File.Path),
		diagnostics.Sprintf("Fix the file, or choose another directory with `systole config set workspace=DIR`.", "请修正该文件，或用 `systole config set workspace=DIR` 另选文件夹。"))
	for _, item := range snapshot.Items {
		if item.UnparsedSchedule != "" && item.Override == nil {
			diagnostics.AddLine("checklist", heartbeat.CheckProblem,
				diagnostics.Sprintf("line %d: %q is not understood as a time", "第 %d 行：无法把“%s”理解为时间", item.Line, item.UnparsedSchedule),
				diagnostics.Sprintf("Reword it, or run `systole checklist schedule %s TEXT`.", "请改写，或运行 `systole checklist schedule %s TEXT`。", item.ID))
		}
	}
	return err
}
