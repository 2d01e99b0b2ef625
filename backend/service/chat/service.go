package chat

import (
	"context"
	"strings"

	"systole/backend/api/chatapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
	"systole/backend/api/rpc"
	"systole/backend/base/instant"
	"systole/backend/base/textutil"
	"systole/backend/evidence"
	"systole/backend/service"
	"systole/backend/service/alert"
	"systole/backend/service/checklist"
	"systole/backend/service/grant"
	"systole/backend/service/memory"
	"systole/backend/service/model"
	"systole/backend/service/task"
	"systole/backend/store"
)

// maxRefLength limits the caller's reference, which is repeated in every streamed event.
const maxRefLength = 64

// Scheduler is the part of the engine that chat calls.
type Scheduler interface {
	// AdvanceNextBeat shortens an adaptive interval after user activity.
	AdvanceNextBeat(agentID string) error
}

// Service is the chat service.
type Service struct {
	*service.Runtime
	Alerts     *alert.Service
	Checklists *checklist.Service
	Grants     *grant.Service
	Memory     *memory.Service
	Models     *model.Service
	Tasks      *task.Service
	Scheduler  Scheduler

	replyStreams service.StateMap[replyStream]
}

// RegisterCommands registers the handlers of chatapi.
func (s *Service) RegisterCommands(server *rpc.Server) {
	chatapi.SendChatMessage.Handle(server, s.SendChatMessage)
	chatapi.CancelChatReply.Handle(server, s.CancelChatReply)
	chatapi.GetChat.Handle(server, s.GetChat)
	chatapi.ListConversations.Handle(server, s.ListConversations)
	chatapi.DecideChecklistEdit.Handle(server, s.DecideChecklistEdit)
	chatapi.CompactConversation.Handle(server, s.CompactConversation)
	chatapi.UndoCompaction.Handle(server, s.UndoCompaction)
}

// OpenConversations returns the conversations of agent.
func (s *Service) OpenConversations(agent store.Agent) Conversations {
	contextTokens := computeContextLimit(s.Models.NewClient(agent).GetContextWindow())
	return Conversations{Store: s.Store, AgentID: agent.ID, Config: agent.Config, Now: s.Now, ContextTokens: contextTokens}
}

// OpenMemorySource returns the agent's own conversations as a memory source.
func (s *Service) OpenMemorySource(agentID string) memory.Source {
	source := TranscriptSource{Store: s.Store, AgentID: agentID}
	return memory.Source{Kind: SourceKind, Path: source.Path(), Source: source}
}

// SendChatMessage stores the user's message and returns the reply, which it also streams as events.
func (s *Service) SendChatMessage(ctx context.Context, request chatapi.SendRequest) (reply chatapi.Message, err error) {
	turn, err := s.newTurn(request)
	if err != nil {
		return reply, err
	}
	ctx, done, err := s.TrackRequest(ctx)
	if err != nil {
		return reply, err
	}
	defer done()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream := s.replyStreams.GetOrCreate(request.Agent)
	if err := stream.beginReply(cancel); err != nil {
		return reply, err
	}
	defer s.PublishChange(request.Agent, heartbeat.TopicChat)
	defer func() { stream.endReply(s.Now()) }()

	request.Text = strings.TrimSpace(request.Text)
	if turn.Conversation, turn.Message, err = turn.SaveUserMessage(request, turn.Alert); err != nil {
		return reply, err
	}
	s.LogError(request.Agent, s.Scheduler.AdvanceNextBeat(request.Agent))
	stream.startPublishing(turn.Conversation.ID, func(text string) {
		delta := &heartbeat.ChatDelta{Conversation: turn.Conversation.ID, Ref: textutil.Truncate(request.Ref, maxRefLength), Text: text}
		s.Publish(heartbeat.Event{Agent: request.Agent, Topic: heartbeat.TopicChat, Chat: delta})
	})
	turn.OnText = stream.appendText
	s.Publish(heartbeat.Event{Agent: request.Agent, Topic: heartbeat.TopicChat})
	return turn.GenerateReply(ctx)
}

// toolCommands exposes the commands of other services that the model's tools call.
type toolCommands struct {
	*task.Service
	alerts *alert.Service
	memory *memory.Service
}

func (c toolCommands) ActOnAlert(ctx context.Context, request heartbeat.ActionRequest) (heartbeat.Alert, error) {
	return c.alerts.ActOnAlert(ctx, request)
}

func (c toolCommands) SearchMemory(ctx context.Context, request memoryapi.SearchRequest) ([]memoryapi.SearchHit, error) {
	return c.memory.SearchMemory(ctx, request)
}

func (s *Service) newTurn(request chatapi.SendRequest) (*Turn, error) {
	agent, err := s.Store.GetAgent(request.Agent)
	if err != nil {
		return nil, err
	}
	if err := heartbeat.ValidateText(request.Text); err != nil {
		return nil, err
	}
	client := s.Models.NewClient(agent)
	client.Interactive = true
	turn := &Turn{
		Conversations: s.OpenConversations(agent),
		Commands:      toolCommands{s.Tasks, s.Alerts, s.Memory},
		Model:         client,
		Reader:        s.newEvidenceReader(agent),
		SyncMemory:    func(ctx context.Context) (memoryapi.SyncReport, error) { return s.syncMemoryOnRequest(ctx, agent) },
	}
	turn.StartCommand = func(command string, allowsAction bool) error {
		return s.startBackgroundCommand(agent, turn.Conversation.ID, command, allowsAction)
	}
	if request.AlertID != 0 {
		turn.Alert, err = s.Store.GetAlert(agent.ID, request.AlertID)
	}
	return turn, err
}

func (s *Service) newEvidenceReader(agent store.Agent) *evidence.Reader {
	return &evidence.Reader{Workspace: s.OpenWorkspace(agent.Config), Authorizer: s.Grants.NewAuthorizer(agent.ID), Config: agent.Config}
}

func (s *Service) syncMemoryOnRequest(ctx context.Context, agent store.Agent) (memoryapi.SyncReport, error) {
	if hasConversations, err := s.Memory.HasConversations(agent.ID); !hasConversations {
		return memoryapi.SyncReport{Summary: agent.Config.Language.Sprintf(
			"There is nothing to remember yet. What we say here will be, and so will other tools' conversations once you add them, in the window or with `systole sources`.",
			"还没有可记录的内容。我们在这里的对话会被记录；其他工具的对话可在窗口中或用 `systole sources` 添加。")}, err
	}
	return s.Memory.SyncWithContext(ctx, agent.ID, memory.SyncOptions{IsManual: true})
}

// CancelChatReply cancels the running reply, if any, and waits until its partial text is stored.
func (s *Service) CancelChatReply(ctx context.Context, request heartbeat.AgentRequest) (heartbeat.None, error) {
	if _, err := s.Store.GetAgent(request.Agent); err != nil {
		return heartbeat.None{}, err
	}
	if ended := s.replyStreams.GetOrCreate(request.Agent).cancelReply(); ended != nil {
		select {
		case <-ended:
		case <-ctx.Done():
		}
	}
	return heartbeat.None{}, nil
}

// GetChat returns a conversation, including the text so far of a running reply.
func (s *Service) GetChat(_ context.Context, request heartbeat.IDRequest) (chatapi.Chat, error) {
	agent, err := s.Store.GetAgent(request.Agent)
	if err != nil {
		return chatapi.Chat{}, err
	}
	view, err := s.OpenConversations(agent).LoadChat(request.ID)
	view.Draft, view.IsReplying = s.replyStreams.GetOrCreate(agent.ID).getDraft(view.Conversation.ID)
	return view, err
}

// ListConversations returns the agent's own conversations, newest first.
func (s *Service) ListConversations(_ context.Context, request heartbeat.ListRequest) ([]chatapi.Conversation, error) {
	agent, err := s.Store.GetAgent(request.Agent)
	if err != nil {
		return nil, err
	}
	return s.OpenConversations(agent).List(request.Limit)
}

// DecideChecklistEdit applies or rejects a checklist edit that the model proposed.
func (s *Service) DecideChecklistEdit(_ context.Context, request heartbeat.ActionRequest) (chatapi.ChecklistEdit, error) {
	return memory.WithMemory(s.Memory, request.Agent, func(agentMemory *memory.Memory, agent store.Agent) (chatapi.ChecklistEdit, error) {
		defer s.PublishChange(agent.ID, heartbeat.TopicChat, heartbeat.TopicChecklist, heartbeat.TopicMemory)
		return s.OpenConversations(agent).DecideChecklistEdit(request.ID, request.Action, agentMemory)
	})
}

// GetReplyActivity returns now while a reply is running, and otherwise when the last one ended.
// Both count as user activity, because the user is reading the reply.
func (s *Service) GetReplyActivity(agentID string, now instant.Time) instant.Time {
	return s.replyStreams.GetOrCreate(agentID).getLastActivity(now)
}
