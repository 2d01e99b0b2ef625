package backup

import (
	"context"
	"io"
	"time"

	"systole/backend/api/backupapi"
	"systole/backend/api/rpc"
	"systole/backend/base/instant"
	"systole/backend/platform/datadir"
	"systole/backend/service/backup/export"
	"systole/backend/store"
)

// Service handles the backup and export commands. Restoring is not one of its commands, because it
// replaces the open database; package host does that with StageBackup and StagedBackup.Install.
type Service struct {
	dir   datadir.Dir
	store *store.Store
	clock func() time.Time
}

// New returns the service for the data directory dir, whose open database is db.
func New(dir datadir.Dir, db *store.Store, clock func() time.Time) *Service {
	return &Service{dir: dir, store: db, clock: clock}
}

// RegisterCommands registers the backup and export commands.
func (s *Service) RegisterCommands(server *rpc.Server) {
	backupapi.CreateBackup.Handle(server, s.CreateBackup)
	backupapi.ExportHistory.Handle(server, s.ExportHistory)
}

// CreateBackup writes a backup to request.Path.
func (s *Service) CreateBackup(ctx context.Context, request backupapi.FileRequest) (backupapi.Backup, error) {
	return Write(ctx, s.dir, s.store, request.Path, instant.FromTime(s.clock()))
}

// ExportHistory writes the beat history of request.Agent to output.
func (s *Service) ExportHistory(ctx context.Context, request backupapi.ExportRequest, output io.Writer) error {
	return export.WriteHistory(ctx, s.store, request, output)
}
