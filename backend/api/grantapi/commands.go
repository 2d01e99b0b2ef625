// Package grantapi defines the commands and types for grants and the audit log.
package grantapi

import (
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
)

var ListGrants = rpc.Define[heartbeat.ListRequest, []Grant](rpc.Spec{
	Name:    "grants",
	Summary: "Lists pending and approved grants. With all it includes revoked ones.",
	Access:  rpc.AllowPairedDevices,
})

var ActOnGrant = rpc.Define[heartbeat.ActionRequest, Grant](rpc.Spec{
	Name:    "grant_act",
	Summary: "Decides a grant: approve, approve_check, approve_action or revoke. Revoking cancels work that uses it.",
	Access:  rpc.AllowPairedDevices,
})

var ListAuditEntries = rpc.Define[heartbeat.ListRequest, []AuditEntry](rpc.Spec{
	Name:    "audit",
	Summary: "Lists unattended work, newest first.",
	Access:  rpc.AllowPairedDevices,
})

var UndoAuditEntry = rpc.Define[heartbeat.IDRequest, AuditEntry](rpc.Spec{
	Name:    "audit_undo",
	Summary: "Reverts the file change, memory cleanup or compaction of an undoable audit entry.",
	Access:  rpc.AllowPairedDevices,
})
