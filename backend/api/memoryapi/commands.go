// Package memoryapi defines the commands and types for conversation sources, daily notes and MEMORY.md.
package memoryapi

import (
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
)

var ListSources = rpc.Define[heartbeat.AgentRequest, SourceList](rpc.Spec{
	Name:    "sources",
	Summary: "Lists the added conversation sources and those detected on this machine.",
	Access:  rpc.AllowPairedDevices,
})

var AddSource = rpc.Define[SourceRequest, AddedSource](rpc.Spec{
	Name:    "source_add",
	Summary: "Adds a conversation source, or changes the projects of an added one.",
	Access:  rpc.LocalPathsOnly,
})

var RemoveSource = rpc.Define[heartbeat.IDRequest, SourceList](rpc.Spec{
	Name:    "source_remove",
	Summary: "Stops reading a conversation source and keeps its notes.",
	Access:  rpc.AllowPairedDevices,
})

var GetMemoryStatus = rpc.Define[heartbeat.AgentRequest, Status](rpc.Spec{
	Name:    "memory_status",
	Summary: "Returns the memory settings, the backlog and the progress of the current run.",
	Access:  rpc.AllowPairedDevices,
})

var UpdateMemorySettings = rpc.Define[SettingsRequest, Status](rpc.Spec{
	Name:    "memory_settings",
	Summary: "Changes memory settings. Without changes it only validates the settings file.",
	Access:  rpc.AllowPairedDevices,
})

var EstimateMemorySync = rpc.Define[heartbeat.AgentRequest, Estimate](rpc.Spec{
	Name:    "memory_estimate",
	Summary: "Estimates the token cost of unsynced conversations. It reads them all, so it can take seconds; it calls no model.",
	Access:  rpc.AllowPairedDevices,
})

var SyncMemory = rpc.Define[SyncRequest, SyncReport](rpc.Spec{
	Name:    "memory_sync",
	Summary: "Writes new conversation turns to the daily notes, and publishes its progress as memory events.",
	Access:  rpc.AllowPairedDevices,
})

var CancelMemoryRun = rpc.Define[heartbeat.AgentRequest, Status](rpc.Spec{
	Name:    "memory_cancel",
	Summary: "Cancels the current memory run and waits until its partial results are stored.",
	Access:  rpc.AllowPairedDevices,
})

var RefineMemory = rpc.Define[heartbeat.AgentRequest, RefineReport](rpc.Spec{
	Name:    "memory_refine",
	Summary: "Updates MEMORY.md from the daily notes.",
	Access:  rpc.AllowPairedDevices,
})

var ListNoteDays = rpc.Define[heartbeat.AgentRequest, []NoteDay](rpc.Spec{
	Name:    "memory_days",
	Summary: "Lists the days that have a note, oldest first.",
	Access:  rpc.AllowPairedDevices,
})

var ReadNote = rpc.Define[NoteRequest, Note](rpc.Spec{
	Name:    "memory_note",
	Summary: "Returns a daily note or MEMORY.md.",
	Access:  rpc.AllowPairedDevices,
})

var ListFileChanges = rpc.Define[ChangesRequest, []FileChange](rpc.Spec{
	Name:    "memory_history",
	Summary: "Lists changes to MEMORY.md, newest first (default limit 20). With all it includes every workspace file.",
	Access:  rpc.AllowPairedDevices,
})

var UndoFileChange = rpc.Define[heartbeat.IDRequest, FileChange](rpc.Spec{
	Name:    "memory_undo",
	Summary: "Reverts a file change and returns the reverting change. ID 0 is the latest refinement that is not yet undone.",
	Access:  rpc.AllowPairedDevices,
})

var SearchMemory = rpc.Define[SearchRequest, []SearchHit](rpc.Spec{
	Name:    "memory_search",
	Summary: "Searches MEMORY.md and the daily notes.",
	Access:  rpc.AllowPairedDevices,
})

var ListOffers = rpc.Define[heartbeat.AgentRequest, []Offer](rpc.Spec{
	Name:    "memory_offers",
	Summary: "Lists the open task offers whose time is still in the future.",
	Access:  rpc.AllowPairedDevices,
})

var ActOnOffer = rpc.Define[heartbeat.ActionRequest, Offer](rpc.Spec{
	Name:    "memory_offer_act",
	Summary: "Accepts an offer as a task, or dismisses it.",
	Access:  rpc.AllowPairedDevices,
})

var CleanUpMemory = rpc.Define[CleanupRequest, CleanupReport](rpc.Spec{
	Name:    "memory_tidy",
	Summary: "Merges duplicate facts and archives old notes, at any proactivity level.",
	Access:  rpc.AllowPairedDevices,
})
