package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"systole/backend/api/chatapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/textutil"
)

const maxConversationTitleLength = 50

// chatModeFlags are the flags of `chat` that select an operation other than sending a message.
var chatModeFlags = []string{"history", "list", "cancel", "compact", "uncompact", "approve", "reject"}

// chatOptions holds the flag values of `chat`.
type chatOptions struct {
	message                                                    chatapi.SendRequest
	conversationID, approveEditID, rejectEditID                int64
	showHistory, listAll, cancelReply, compact, undoCompaction bool
}

// newChatCommand uses flags instead of subcommands, so that any word can start a message.
func (a *app) newChatCommand() *cobra.Command {
	var options chatOptions
	var cmd *cobra.Command
	cmd = newCommand("chat [TEXT]", "Send a message to the assistant; without TEXT, chat interactively",
		`chat "remind me at 5pm to call Ann"
		chat --alert 12 "why did it fail?"
		chat 执行 heartbeat-memory
		chat --history`,
		cobra.ArbitraryArgs, func(args []string) error { return a.runChatCommand(options, cmd.Flags().Changed, args) })
	flags := cmd.Flags()
	flags.Int64Var(&options.message.AlertID, "alert", 0, "reply to the alert with this `ID`")
	flags.BoolVar(&options.message.New, "new", false, "start a new conversation")
	flags.BoolVar(&options.showHistory, "history", false, "show the active conversation")
	flags.BoolVar(&options.listAll, "list", false, "list the conversations")
	flags.BoolVar(&options.cancelReply, "cancel", false, "cancel the reply in progress")
	flags.BoolVar(&options.compact, "compact", false, "save the conversation to memory, then summarize its older messages")
	flags.BoolVar(&options.undoCompaction, "uncompact", false, "undo the latest compaction")
	flags.Int64Var(&options.conversationID, "conversation", 0, "the `ID` of the conversation, for --history and --compact")
	flags.Int64Var(&options.approveEditID, "approve", 0, "apply the checklist edit with this `ID`")
	flags.Int64Var(&options.rejectEditID, "reject", 0, "reject the checklist edit with this `ID`")
	cmd.MarkFlagsMutuallyExclusive(chatModeFlags...)
	return cmd
}

func (a *app) runChatCommand(options chatOptions, isFlagSet func(name string) bool, args []string) error {
	hasMessage := len(args) > 0 || options.message.New || options.message.AlertID != 0
	if hasMessage && slices.ContainsFunc(chatModeFlags, isFlagSet) {
		return apperror.CodeInvalid.Errorf("that flag takes no message", "该选项不接受消息")
	}
	acceptsConversationID := options.showHistory || options.compact
	if options.conversationID != 0 && !acceptsConversationID {
		return apperror.CodeInvalid.Errorf("--conversation requires --history or --compact", "--conversation 只能与 --history 或 --compact 同用")
	}
	switch {
	case options.showHistory:
		return callAndPrint(a, chatapi.GetChat, a.newIDRequest(options.conversationID), (*printer).printChat)
	case options.listAll:
		return callAndPrint(a, chatapi.ListConversations, heartbeat.ListRequest{Agent: a.agentID}, (*printer).printConversations)
	case options.cancelReply:
		return a.cancelReply()
	case options.compact:
		return callAndPrint(a, chatapi.CompactConversation, a.newIDRequest(options.conversationID), (*printer).printCompaction)
	case options.undoCompaction:
		return callAndPrint(a, chatapi.UndoCompaction, heartbeat.IDRequest{Agent: a.agentID}, (*printer).printCompaction)
	case isFlagSet("approve"):
		return a.decideChecklistEdit("approve", options.approveEditID)
	case isFlagSet("reject"):
		return a.decideChecklistEdit("reject", options.rejectEditID)
	}
	text, err := a.readTextArgument(args)
	if err != nil {
		return err
	}
	request := options.message
	request.Agent = a.agentID
	request.Text = text
	return a.runChatSession(request, len(args) == 0)
}

func (a *app) decideChecklistEdit(action string, editID int64) error {
	request := heartbeat.ActionRequest{Agent: a.agentID, ID: editID, Action: action}
	return callAndPrint(a, chatapi.DecideChecklistEdit, request, (*printer).printEditDecision)
}

func (a *app) cancelReply() error {
	chatBefore, err := callEngine(a, chatapi.GetChat, heartbeat.IDRequest{Agent: a.agentID})
	if err != nil {
		return err
	}
	return callAndPrint(a, chatapi.CancelChatReply, a.newAgentRequest(), func(p *printer, _ heartbeat.None) {
		if chatBefore.IsReplying {
			p.printLocalized("The reply was cancelled.", "回复已取消。")
		} else {
			p.printLocalized("No reply is in progress.", "现在没有正在生成的回复。")
		}
	})
}

func (p *printer) printChat(chat chatapi.Chat) {
	if chat.Conversation.ID == 0 {
		p.printLocalized("No conversation is active; `systole chat --list` shows the earlier ones.", "没有进行中的对话；`systole chat --list` 会列出以前的对话。")
	}
	for _, message := range chat.Messages {
		p.printMessage(message)
	}
	for _, edit := range chat.Edits {
		if edit.State == "pending" {
			p.printChecklistEdit(edit)
		}
	}
}

func (p *printer) printMessage(message chatapi.Message) {
	roleLabels := map[chatapi.Role]string{
		chatapi.RoleUser:      p.Sprintf("You", "你"),
		chatapi.RoleAssistant: "Systole",
		chatapi.RoleEvent:     p.Sprintf("Event", "事件"),
	}
	header := p.formatInstant(message.Timestamp) + "  " + roleLabels[message.Role]
	if message.AlertID != 0 {
		header += p.Sprintf(", about alert %d", "，关于提醒 %d", message.AlertID)
	}
	if message.Compacted {
		header += p.Sprintf(" (compacted)", "（已压缩）")
	}
	p.printLine(header)
	p.printIndented(message.Text)
	p.printMessageActions(message)
	p.printIndented(message.Problem)
}

// printMessageActions prints the actions that the engine performed for message, and whether it was cancelled.
func (p *printer) printMessageActions(message chatapi.Message) {
	for _, action := range message.Actions {
		if action.Text != message.Text {
			p.printLine("  * " + action.Text)
		}
		if action.Kind == chatapi.ActionGrant {
			p.printLine(indentation + "systole grants approve " + formatInteger(action.ID))
		}
	}
	if message.State == chatapi.ReplyCancelled {
		p.printLocalized("(cancelled)", "（已取消）")
	}
}

func (p *printer) printChecklistEdit(edit chatapi.ChecklistEdit) {
	p.printLocalized("Edit %d to HEARTBEAT.md (`systole chat --approve %[1]d`, or `--reject %[1]d`):",
		"对 HEARTBEAT.md 的修改 %d（`systole chat --approve %[1]d` 或 `--reject %[1]d`）：", edit.ID)
	for _, line := range edit.Diff {
		p.printLine("  " + line.Op + " " + line.Text)
	}
}

func (p *printer) printEditDecision(edit chatapi.ChecklistEdit) {
	if edit.State == "rejected" {
		p.printLocalized("Rejected; HEARTBEAT.md is unchanged.", "已拒绝；HEARTBEAT.md 未作改动。")
		return
	}
	p.printLocalized("HEARTBEAT.md was updated. To undo: systole memory undo %d", "HEARTBEAT.md 已修改。如需撤销：systole memory undo %d", edit.ChangeID)
}

func (p *printer) printConversations(conversations []chatapi.Conversation) {
	printList(p, conversations, p.Sprintf("No conversations.", "没有对话。"), p.Sprintf("ID|LAST MESSAGE|STATE|TOKENS|TITLE", "编号|最后消息|状态|TOKEN|标题"),
		func(conversation chatapi.Conversation) []string {
			state := p.Sprintf("ended", "已结束")
			if conversation.Live {
				state = p.Sprintf("active", "进行中")
			}
			return []string{
				formatInteger(conversation.ID), p.formatInstant(conversation.LastUserMessageAt), state,
				formatInteger(conversation.Tokens) + "/" + formatInteger(conversation.ContextTokens),
				textutil.Truncate(conversation.Title, maxConversationTitleLength),
			}
		})
}

func (p *printer) printCompaction(compaction chatapi.Compaction) {
	if compaction.Undone {
		p.printLocalized("The model sees the original messages of conversation %d again.", "模型重新看到对话 %d 的原始消息。", compaction.ConversationID)
		return
	}
	p.printLocalized("Compacted from about %d to %d tokens. The messages are kept; `systole chat --uncompact` undoes it.",
		"已从约 %d 个 token 压缩到 %d 个。原始消息已保留；`systole chat --uncompact` 可撤销。", compaction.TokensBefore, compaction.TokensAfter)
}
