// Package backupapi defines the commands and types for backup, restore and export.
package backupapi

import "systole/backend/api/rpc"

var CreateBackup = rpc.Define[FileRequest, Backup](rpc.Spec{
	Name:    "backup",
	Summary: "Writes a backup. It overwrites no file except an earlier backup.",
})

var RestoreBackup = rpc.Define[FileRequest, RestoreResult](rpc.Spec{
	Name:    "restore",
	Summary: "Replaces the data with a backup, if the whole file is valid. It ends every event stream, so that clients reconnect and reload.",
})

var ExportHistory = rpc.DefineDownload[ExportRequest](rpc.Spec{
	Name:                  "export",
	Summary:               "Streams an agent's whole history as a JSON or CSV file, oldest first.",
	Access:                rpc.AllowPairedDevices,
	HasHandwrittenBinding: true,
})
