package datadir

import "path/filepath"

func (d Dir) joinPath(names ...string) string {
	return filepath.Join(string(d), filepath.Join(names...))
}

// DatabasePath returns the path of the SQLite database.
func (d Dir) DatabasePath() string { return d.joinPath("systole.db") }

// LockPath returns the path of the process lock. The process that holds it is the engine.
func (d Dir) LockPath() string { return d.joinPath("engine.lock") }

// SocketPath returns the path of the socket on which the engine listens.
func (d Dir) SocketPath() string { return d.joinPath("run", "engine.sock") }

// QuitMarkerPath returns the file whose modification time is that of the last `systole quit`.
func (d Dir) QuitMarkerPath() string { return d.joinPath("run", "quit") }

// StderrLogPath returns the file that receives a background engine's standard error, which holds
// start-up errors and crash traces.
func (d Dir) StderrLogPath() string { return d.joinPath("stderr.log") }

// LogDirectory returns the directory of the engine's rotating log.
func (d Dir) LogDirectory() string { return d.joinPath("logs") }

// SecretsDirectory returns the directory that stores secrets when no keyring is available.
func (d Dir) SecretsDirectory() string { return d.joinPath("secrets") }

// WorkspacesDirectory returns the parent directory of all default workspaces.
func (d Dir) WorkspacesDirectory() string { return d.joinPath("workspaces") }

// DefaultWorkspacePath returns the workspace that agentID uses if it has none configured.
func (d Dir) DefaultWorkspacePath(agentID string) string {
	return filepath.Join(d.WorkspacesDirectory(), agentID)
}

// StagingDirectory returns the directory that holds a backup while it is created or validated.
func (d Dir) StagingDirectory() string { return d.joinPath("staging") }

// ReplacedDirectory returns the directory that keeps the data that each restore replaced.
func (d Dir) ReplacedDirectory() string { return d.joinPath("replaced") }

// PairingPath returns the file whose presence makes this machine use another machine's engine.
func (d Dir) PairingPath() string { return d.joinPath("pairing.json") }

// CertificatePath returns the file with the certificate that paired devices pin, and its private key.
func (d Dir) CertificatePath() string { return filepath.Join(d.SecretsDirectory(), "devices.pem") }

// ListPrivatePaths returns the paths that must never be sent to a model, even when a workspace contains d.
func (d Dir) ListPrivatePaths() []string {
	return []string{
		d.SecretsDirectory(), d.StderrLogPath(), d.LogDirectory(),
		d.DatabasePath(), d.DatabasePath() + "-wal", d.DatabasePath() + "-shm",
		d.StagingDirectory(), d.ReplacedDirectory(),
	}
}
