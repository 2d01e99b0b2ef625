package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
	"systole/backend/api/rpc"
)

func (a *app) newMemoryCommand() *cobra.Command {
	cmd := newCommand("memory", "Manage the daily notes and MEMORY.md", "memory\nmemory sync\nmemory search passport", cobra.NoArgs, a.showMemoryStatus)
	cmd.AddCommand(
		newCommand("status", "Show the sync status and the pending work", "memory status", cobra.NoArgs, a.showMemoryStatus),
		a.newSyncCommand(),
		newCommand("estimate", "Estimate the token cost of unsynced conversations, without calling the model", "memory estimate", cobra.NoArgs, a.estimateMemorySync),
		newCommand("cancel", "Cancel the sync or refinement in progress; completed work is kept", "memory cancel", cobra.NoArgs, a.cancelMemoryRun),
		newCommand("refine", "Update MEMORY.md with the long-term facts in the daily notes", "memory refine", cobra.NoArgs, a.refineMemory),
		a.newSearchCommand(), a.newShowNoteCommand(), a.newNoteDaysCommand(),
		a.newFileChangesCommand(), a.newUndoFileChangeCommand(), a.newOffersCommand(),
		newCommand("config [KEY=VALUE...]", "Show or change the memory settings",
			"memory config\nmemory config maxSessionsPerRun=20 refineSchedule.dayOfWeek=friday", cobra.ArbitraryArgs, a.updateMemorySettings),
	)
	return cmd
}

func (a *app) showMemoryStatus([]string) error {
	return callAndPrint(a, memoryapi.GetMemoryStatus, a.newAgentRequest(), (*printer).printMemoryStatus)
}

func (a *app) estimateMemorySync([]string) error {
	return callAndPrint(a, memoryapi.EstimateMemorySync, a.newAgentRequest(), (*printer).printMemoryEstimate)
}

func (a *app) cancelMemoryRun([]string) error {
	return callAndPrint(a, memoryapi.CancelMemoryRun, a.newAgentRequest(), (*printer).printMemoryStatus)
}

func (a *app) newSyncCommand() *cobra.Command {
	var background bool
	cmd := newCommand("sync", "Add new conversation content to the daily notes", "memory sync\nmemory sync --background", cobra.NoArgs, func([]string) error {
		// With --now the engine runs in this process, so the sync cannot continue in the background.
		request := memoryapi.SyncRequest{Agent: a.agentID, Background: background && !a.hasFakeClock()}
		report, err := runMemoryJob(a, memoryapi.SyncMemory, request)
		if err != nil {
			return err
		}
		if err := printReply(a, report, (*printer).printSyncReport); err != nil {
			return err
		}
		if report.StopReason == "model_error" {
			return exitCodeError(exitFailure)
		}
		return nil
	})
	cmd.Flags().BoolVar(&background, "background", false, "start the sync and return immediately")
	return cmd
}

func (a *app) refineMemory([]string) error {
	report, err := runMemoryJob(a, memoryapi.RefineMemory, a.newAgentRequest())
	if err != nil {
		return err
	}
	return printReply(a, report, (*printer).printRefineReport)
}

// runMemoryJob sends a long-running command and shows its progress. It uses the background engine, so
// that reminders keep firing meanwhile. An interrupt cancels the job.
func runMemoryJob[Request, Reply any](a *app, command rpc.Command[Request, Reply], request Request) (reply Reply, err error) {
	status, err := callEngine(a, memoryapi.GetMemoryStatus, a.newAgentRequest())
	if err != nil {
		return reply, err
	}
	if status.Sources > 0 && status.Problem == "" {
		if err := a.connectToDaemon(); err != nil {
			return reply, err
		}
	}
	stopProgressBar := a.startProgressBar()
	reply, err = callEngine(a, command, request)
	stopProgressBar()
	if a.getContext().Err() != nil {
		// The error of this call is ignored, because err already reports the interrupt.
		_, _ = memoryapi.CancelMemoryRun.Call(context.Background(), a.client, a.newAgentRequest())
	}
	return reply, err
}

// updateMemorySettings applies the KEY=VALUE assignments, if any, and prints the resulting settings.
func (a *app) updateMemorySettings(assignments []string) error {
	request := memoryapi.SettingsRequest{Agent: a.agentID, Settings: heartbeat.Patch{}}
	for _, assignment := range assignments {
		key, value, err := parseAssignment(assignment)
		if err != nil {
			return err
		}
		request.Settings[key] = value
	}
	status, err := callEngine(a, memoryapi.UpdateMemorySettings, request)
	if err != nil {
		return err
	}
	return printReply(a, status.Settings, (*printer).printMemorySettings)
}

func (p *printer) printMemorySettings(settings memoryapi.Settings) {
	p.printSetting(memoryapi.FlattenSettings(convertToPatch(settings)))
}

func (p *printer) printRefineReport(report memoryapi.RefineReport) {
	p.printLine(report.Summary)
	p.printFileChange(report.Change)
}

func (p *printer) printSyncReport(report memoryapi.SyncReport) {
	p.printLine(report.Summary)
	for _, problem := range report.Problems {
		p.printIndented(problem)
	}
	if report.Offers > 0 {
		p.printLocalized("`systole memory offers` lists the suggested tasks.", "`systole memory offers` 会列出任务建议。")
	}
}

func (p *printer) printMemoryStatus(status memoryapi.Status) {
	noteKind := p.Sprintf("excerpts, until a model is set", "摘录（设置模型后改为摘要）")
	if !status.Settings.Enabled {
		noteKind = p.Sprintf("disabled", "已关闭")
	} else if status.HasModel {
		noteKind = p.Sprintf("summaries", "摘要")
	}
	rows := [][]string{
		{p.Sprintf("Sources", "来源"), formatInteger(status.Sources)},
		{p.Sprintf("Daily notes", "每日笔记"), formatInteger(status.Notes) + " (" + noteKind + ")"},
		{p.Sprintf("Changed conversations", "有变化的对话"), formatInteger(status.Pending)},
		{p.Sprintf("Last sync", "上次同步"), strings.TrimSpace(p.formatInstant(status.LastSync.At) + "  " + status.LastSync.Summary)},
		{p.Sprintf("Last refinement", "上次提炼"), p.formatInstant(status.LastRefine)},
		{p.Sprintf("Next refinement", "下次提炼"), p.formatInstant(status.NextRefine)},
	}
	if status.Progress.Phase != "" {
		rows = append(rows, []string{p.Sprintf("In progress", "进行中"), formatProgressBar(status.Progress)})
	}
	p.printTable(rows)
	p.printIndented(status.Problem)
}

func (p *printer) printMemoryEstimate(estimate memoryapi.Estimate) {
	p.printTable([][]string{
		{p.Sprintf("Conversations", "对话"), formatInteger(estimate.Conversations)},
		{p.Sprintf("Messages", "消息"), formatInteger(estimate.Messages)},
		{p.Sprintf("Requests", "请求"), formatInteger(estimate.Requests)},
		{p.Sprintf("Estimated tokens", "预计 token"), formatInteger(estimate.Tokens)},
		{p.Sprintf("Runs", "运行次数"), formatInteger(estimate.Runs)},
		{p.Sprintf("Days of budget", "所需预算天数"), formatInteger(estimate.Days)},
	})
}
