// Package reflectionapi defines the commands and types for reflection and its proposals.
package reflectionapi

import (
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
)

var RunReflection = rpc.Define[heartbeat.AgentRequest, Report](rpc.Spec{
	Name:    "reflect",
	Summary: "Runs a reflection now and waits for the model.",
	Access:  rpc.AllowPairedDevices,
})

var GetReflectionStatus = rpc.Define[heartbeat.AgentRequest, Status](rpc.Spec{
	Name:    "reflection_status",
	Summary: "Returns the progress towards the next reflection.",
	Access:  rpc.AllowPairedDevices,
})

var ListProposals = rpc.Define[heartbeat.ListRequest, []Proposal](rpc.Spec{
	Name:    "proposals",
	Summary: "Lists pending and stale proposals, newest first. With all it includes decided ones.",
	Access:  rpc.AllowPairedDevices,
})

var ActOnProposal = rpc.Define[ProposalRequest, Proposal](rpc.Spec{
	Name:    "proposal_act",
	Summary: "Approves, edits, rejects or rolls back a proposal. Approving a stale one fails with conflict.",
	Access:  rpc.AllowPairedDevices,
})
