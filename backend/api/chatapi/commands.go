// Package chatapi defines the commands and types for conversations.
package chatapi

import (
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
)

var SendChatMessage = rpc.Define[SendRequest, Message](rpc.Spec{
	Name:         "chat_send",
	Summary:      "Stores a message and returns the finished reply, which also streams as chat events. A failed reply is not an error: see its state. A second message during a reply fails with conflict.",
	Access:       rpc.AllowPairedDevices,
	MaxTextBytes: heartbeat.MaxTextBytes,
})

var CancelChatReply = rpc.Define[heartbeat.AgentRequest, heartbeat.None](rpc.Spec{
	Name:    "chat_cancel",
	Summary: "Cancels the running reply and waits until its partial text is stored.",
	Access:  rpc.AllowPairedDevices,
})

var GetChat = rpc.Define[heartbeat.IDRequest, Chat](rpc.Spec{
	Name:    "chat_read",
	Summary: "Returns a conversation with its messages. ID 0 is the live conversation.",
	Access:  rpc.AllowPairedDevices,
})

var ListConversations = rpc.Define[heartbeat.ListRequest, []Conversation](rpc.Spec{
	Name:    "chat_list",
	Summary: "Lists the agent's conversations, newest first.",
	Access:  rpc.AllowPairedDevices,
})

var DecideChecklistEdit = rpc.Define[heartbeat.ActionRequest, ChecklistEdit](rpc.Spec{
	Name:    "chat_consent",
	Summary: "Approves or rejects a checklist edit proposed in chat. It fails with conflict if HEARTBEAT.md has changed since.",
	Access:  rpc.AllowPairedDevices,
})

var CompactConversation = rpc.Define[heartbeat.IDRequest, Compaction](rpc.Spec{
	Name:    "chat_compact",
	Summary: "Saves a conversation to memory, then replaces its older messages with a summary. ID 0 is the live conversation.",
	Access:  rpc.AllowPairedDevices,
})

var UndoCompaction = rpc.Define[heartbeat.IDRequest, Compaction](rpc.Spec{
	Name:    "chat_uncompact",
	Summary: "Reverts a compaction. ID 0 is the latest one.",
	Access:  rpc.AllowPairedDevices,
})
