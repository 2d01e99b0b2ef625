package memory

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
	"systole/backend/base/apperror"
	"systole/backend/base/locale"
	"systole/backend/integration/transcript"
	"systole/backend/store"
)

// ListSources returns the added sources, and those detected in default locations, which it does not open.
func (s *Service) ListSources(_ context.Context, request heartbeat.AgentRequest) (list memoryapi.SourceList, err error) {
	agent, err := s.Store.GetAgent(request.Agent)
	if err != nil {
		return list, err
	}
	list.Added, err = s.Store.ListSources(agent.ID)
	for i := range list.Added {
		inspectSource(&list.Added[i], agent.Config.Language)
	}
	if homeDir, homeErr := os.UserHomeDir(); homeErr == nil {
		list.Found = slices.DeleteFunc(transcript.DiscoverSources(homeDir, os.Getenv), func(detected memoryapi.ConversationSource) bool {
			return findSourceIndex(list.Added, detected.Path) >= 0
		})
	}
	list.Disclosure = DescribeDataFlow(agent.Config)
	return list, err
}

func findSourceIndex(sources []memoryapi.ConversationSource, path string) int {
	return slices.IndexFunc(sources, func(source memoryapi.ConversationSource) bool { return source.Path == path })
}

// inspectSource fills in the conversation count and projects of source, or the reason why it cannot be read.
func inspectSource(source *memoryapi.ConversationSource, lang locale.Language) {
	opened, err := transcript.Open(source.Kind, source.Path, nil)
	if err == nil {
		defer opened.Close()
		var transcripts []transcript.Transcript
		transcripts, err = opened.Scan()
		source.ConversationCount, source.AvailableProjects = len(transcripts), transcript.ListProjects(source.Kind, source.Path)
	}
	if err != nil {
		source.Problem = apperror.From(err).Localize(lang)
	}
}

// DescribeDataFlow tells the user where the text of an added source is sent and stored.
func DescribeDataFlow(config heartbeat.Config) string {
	notesDir := filepath.Join(config.Workspace, "memory", "daily")
	if !config.Model.IsConfigured() {
		return config.Language.Sprintf("No model is set, so nothing leaves this machine: excerpts are written to %s. Once you set a model, what you and the assistant said is sent to it, with secrets masked.",
			"尚未设置模型，因此内容不会离开本机：摘录会写入 %s。设置模型后，你和助手说过的话会在遮蔽密钥和密码后发送给它。", notesDir)
	}
	return config.Language.Sprintf("What you and the assistant said in an added source is sent, with secrets masked, to %s at %s. The notes are written to %s.",
		"已添加来源中你和助手说过的话，会在遮蔽密钥和密码后发送给 %[2]s 的 %[1]s。笔记写入 %[3]s。", config.Model.Name, heartbeat.ExtractOrigin(config.Model.BaseURL), notesDir)
}

// AddSource adds a source, or replaces the projects and context size of an added one.
// It reads only enough to verify the source's kind.
func (s *Service) AddSource(_ context.Context, request memoryapi.SourceRequest) (memoryapi.AddedSource, error) {
	source, err := parseSourceRequest(request)
	if err != nil {
		return memoryapi.AddedSource{}, err
	}
	source.AddedAt = s.Now()
	var agent store.Agent
	wasAdded := false
	err = s.RunAgentTransaction(request.Agent, func(tx *store.Store, current store.Agent) error {
		agent = current
		addedSources, err := tx.ListSources(agent.ID)
		if err != nil {
			return err
		}
		if index := findSourceIndex(addedSources, source.Path); index >= 0 {
			existing := addedSources[index]
			if existing.Kind != source.Kind {
				return apperror.CodeInvalid.Errorf("%s is already source %d, of kind %s; remove that first", "%s 已是来源 %d（类型 %s），请先移除它", existing.Path, existing.ID, existing.Kind)
			}
			source.ID, source.AddedAt, wasAdded = existing.ID, existing.AddedAt, true
		}
		return tx.SaveSource(&source)
	}, heartbeat.TopicMemory)
	if err != nil {
		return memoryapi.AddedSource{}, err
	}
	if wasAdded {
		s.CancelRun(agent) // The run may be reading a project that is no longer selected.
	}
	inspectSource(&source, agent.Config.Language)
	return memoryapi.AddedSource{Source: source, Disclosure: DescribeDataFlow(agent.Config)}, nil
}

func parseSourceRequest(request memoryapi.SourceRequest) (source memoryapi.ConversationSource, err error) {
	source = memoryapi.ConversationSource{AgentID: request.Agent, Kind: strings.ToLower(strings.TrimSpace(request.Kind))}
	if source.Path, err = transcript.ResolveDirectory(source.Kind, request.Path); err != nil {
		return source, err
	}
	if err := transcript.ValidateKind(source.Kind, source.Path); err != nil {
		return source, err
	}
	for _, project := range request.Projects {
		project = strings.TrimSpace(project)
		if project == "" {
			return source, apperror.CodeInvalid.Errorf("a project must be a directory's path or name, not blank", "项目必须是文件夹的路径或名称，不能为空")
		}
		source.Projects = append(source.Projects, project)
	}
	isInRange := request.ContextTokens >= heartbeat.MinContextTokens && request.ContextTokens <= heartbeat.MaxContextTokens
	if request.ContextTokens != 0 && !isInRange {
		return source, apperror.CodeInvalid.Errorf("the context size must be from %d to %d tokens, or 0 to detect it, not %d",
			"上下文大小必须在 %d 到 %d 个 token 之间，或为 0（自动检测），而不是 %d",
			heartbeat.MinContextTokens, heartbeat.MaxContextTokens, request.ContextTokens)
	}
	source.ContextTokens = request.ContextTokens
	return source, nil
}

// RemoveSource stops reading a source at once, and keeps its notes.
func (s *Service) RemoveSource(ctx context.Context, request heartbeat.IDRequest) (memoryapi.SourceList, error) {
	var agent store.Agent
	err := s.RunAgentTransaction(request.Agent, func(tx *store.Store, current store.Agent) error {
		agent = current
		addedSources, err := tx.ListSources(agent.ID)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(addedSources, func(source memoryapi.ConversationSource) bool { return source.ID == request.ID }) {
			return apperror.CodeNotFound.Errorf("there is no source %d", "没有编号为 %d 的来源", request.ID)
		}
		return tx.DeleteSource(request.ID)
	}, heartbeat.TopicMemory)
	if err != nil {
		return memoryapi.SourceList{}, err
	}
	s.CancelRun(agent)
	return s.ListSources(ctx, heartbeat.AgentRequest{Agent: request.Agent})
}
