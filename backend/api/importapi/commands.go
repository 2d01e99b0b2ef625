// Package importapi defines the commands and types for importing agents from OpenClaw.
package importapi

import "systole/backend/api/rpc"

var PreviewImport = rpc.Define[Request, Plan](rpc.Spec{
	Name:                  "import_preview",
	Summary:               "Returns what an import from OpenClaw would do. It changes nothing.",
	Access:                rpc.LocalPathsOnly,
	HasHandwrittenBinding: true,
})

var ImportAgents = rpc.Define[Request, Plan](rpc.Spec{
	Name:                  "import_openclaw",
	Summary:               "Creates agents from OpenClaw's, all or none. It can be repeated, and starts no agent.",
	Access:                rpc.LocalPathsOnly,
	HasHandwrittenBinding: true,
})
