package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"systole/backend/api/backupapi"
	"systole/backend/base/apperror"
)

func (a *app) newBackupCommand() *cobra.Command {
	return newArchiveCommand("backup", "Back up the database and the default workspaces, without secrets", func(request backupapi.FileRequest) error {
		return callAndPrint(a, backupapi.CreateBackup, request, (*printer).printBackup)
	})
}

func (a *app) newRestoreCommand() *cobra.Command {
	return newArchiveCommand("restore", "Restore a backup, and keep a copy of the data that it replaces", func(request backupapi.FileRequest) error {
		return callAndPrint(a, backupapi.RestoreBackup, request, func(p *printer, result backupapi.RestoreResult) {
			p.printRestoreResult(result, a.client.IsDaemon)
		})
	})
}

// newArchiveCommand returns the command `name FILE`, which passes the absolute path of FILE to handler.
func newArchiveCommand(name, summary string, handler func(backupapi.FileRequest) error) *cobra.Command {
	cmd := newCommand(name+" FILE", summary, name+" ~/systole-backup.zip", cobra.ExactArgs(1), func(args []string) error {
		if args[0] == "-" {
			return apperror.CodeInvalid.Errorf("%s needs the name of a file; it cannot use standard input or output", "%s 需要一个文件名，不能使用标准输入或标准输出", name)
		}
		path, err := resolvePath(".", args[0])
		if err != nil {
			return err
		}
		return handler(backupapi.FileRequest{Path: path})
	})
	enableFileCompletion(cmd)
	return cmd
}

func (p *printer) printBackup(backup backupapi.Backup) {
	p.printLocalized("Saved %s (%s). Agents: %d. Workspace files: %d.", "已保存 %s（%s）。智能体 %d 个，工作区文件 %d 个。",
		backup.Path, formatMegabytes(float64(backup.Bytes)), len(backup.Agents), backup.FileCount)
	p.printLocalized("Keys and other secrets are not included; on another machine, set them again.", "备份不含密钥等机密；换一台机器后需要重新设置。")
	for _, workspace := range backup.ExcludedWorkspaces {
		p.printLocalized("Not included, because it is your own directory: the workspace %s", "不含你自己的目录：工作区 %s", workspace)
	}
}

// formatMegabytes rounds up to at least 0.1 MB, so that a small file does not appear to be empty.
func formatMegabytes(byteCount float64) string {
	return fmt.Sprintf("%.1f MB", max(byteCount/1e6, 0.1))
}

func (p *printer) printRestoreResult(result backupapi.RestoreResult, isDaemonRunning bool) {
	p.printLocalized("Restored the backup of %s. Agents: %d. Workspace files: %d.", "已恢复 %s 的备份。智能体 %d 个，工作区文件 %d 个。",
		p.formatInstant(result.CreatedAt), len(result.Agents), result.FileCount)
	if result.PreviousDataDir != "" {
		p.printLocalized("The replaced data is kept in %s", "被替换的内容保存在 %s", result.PreviousDataDir)
	}
	for _, workspace := range result.ExcludedWorkspaces {
		p.printLocalized("Not in the backup, and unchanged: the workspace %s", "不在备份中，保持原样：工作区 %s", workspace)
	}
	for _, agentID := range result.DroppedAgents {
		p.printLocalized("Removed, because it is newer than the backup: the agent %s", "因晚于备份而不再存在：智能体 %s", agentID)
	}
	for _, title := range result.DroppedTasks {
		p.printLocalized("Removed, because it is newer than the backup: the task %s", "因晚于备份而不再存在：任务 %s", title)
	}
	for _, name := range result.ChannelsMissingSecrets {
		p.printLocalized("Its secrets are missing; add it again: the channel %s", "本机没有其机密，请重新添加：渠道 %s", name)
	}
	for _, name := range result.ServersMissingSecrets {
		p.printLocalized("Its secrets are missing; add it again: the MCP server %s", "本机没有其机密，请重新添加：MCP 服务器 %s", name)
	}
	if !result.KeysKept {
		p.printLocalized("A backup contains no secrets: set keys again (`systole key set`), and pair any devices again.",
			"备份不含机密：请重新设置密钥（`systole key set`），并重新配对设备。")
	}
	if !isDaemonRunning {
		p.printLocalized("No engine is running; beats and reminders resume with `systole start`.", "引擎未运行；运行 `systole start` 后心跳和提醒才会恢复。")
	}
}

func (a *app) newExportCommand() *cobra.Command {
	var format, outputPath string
	cmd := newCommand("export", "Export the beat history as JSON or CSV, oldest first", "export > history.json\nexport --format csv --output history.csv", cobra.NoArgs, func([]string) error {
		if format == "" && strings.EqualFold(filepath.Ext(outputPath), ".csv") {
			format = "csv"
		}
		return a.exportHistory(backupapi.ExportRequest{Agent: a.agentID, Format: cmp.Or(strings.ToLower(format), "json")}, outputPath)
	})
	addChoiceFlag(cmd, &format, "format", "the output `FORMAT` (default: csv for a .csv file, otherwise json)", "json", "csv")
	cmd.Flags().StringVarP(&outputPath, "output", "o", "", "write to `FILE` instead of standard output")
	return cmd
}

// exportHistory streams to outputPath or stdout. It bypasses a.bufferedOutput, which would hold the whole history in memory.
func (a *app) exportHistory(request backupapi.ExportRequest, outputPath string) error {
	if err := a.connect(); err != nil {
		return err
	}
	if outputPath == "" || outputPath == "-" {
		return backupapi.ExportHistory.Copy(a.getContext(), a.client, request, a.stdout)
	}
	path, err := resolvePath(".", outputPath)
	if err != nil {
		return err
	}
	if err := backupapi.SaveExport(a.getContext(), a.client, request, path); err != nil {
		return err
	}
	return printReply(a, backupapi.FileRequest{Path: path}, func(p *printer, file backupapi.FileRequest) {
		p.printLocalized("Saved %s", "已保存 %s", file.Path)
	})
}
