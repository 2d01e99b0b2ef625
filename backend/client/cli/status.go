package cli

import (
	"github.com/spf13/cobra"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
)

func (a *app) newStartCommand() *cobra.Command {
	return newCommand("start", "Start periodic beats in a background engine", "start\nstart --agent work", cobra.NoArgs, func([]string) error {
		if _, err := callEngine(a, agentapi.Start, a.newAgentRequest()); err != nil {
			return err
		}
		if err := a.startDaemonAfterSave(); err != nil {
			return err
		}
		return callAndPrint(a, agentapi.GetStatus, a.newAgentRequest(), (*printer).printStatus)
	})
}

func (a *app) newStopCommand() *cobra.Command {
	return newCommand("stop", "Stop periodic beats; reminders are still delivered", "stop", cobra.NoArgs, func([]string) error {
		return callAndPrint(a, agentapi.Stop, a.newAgentRequest(), (*printer).printStatus)
	})
}

func (a *app) newStatusCommand() *cobra.Command {
	return newCommand("status", "Show the status of an agent", "status\nstatus --json", cobra.NoArgs, func([]string) error {
		return callAndPrint(a, agentapi.GetStatus, a.newAgentRequest(), (*printer).printStatus)
	})
}

func (a *app) newAgentsCommand() *cobra.Command {
	return newCommand("agents", "List the agents", "agents", cobra.NoArgs, func([]string) error {
		return callAndPrint(a, agentapi.ListAgents, heartbeat.None{}, (*printer).printAgents)
	})
}

func (p *printer) printStatus(status agentapi.Status) {
	rows := [][]string{
		{p.Sprintf("Agent", "智能体"), status.Agent},
		{p.Sprintf("State", "状态"), p.formatAgentState(status)},
		{p.Sprintf("Next beat", "下次心跳"), p.formatInstant(status.NextBeat)},
		{p.Sprintf("Last beat", "上次心跳"), p.formatInstant(status.LastBeat)},
		{p.Sprintf("Open alerts", "待处理提醒"), formatInteger(status.OpenAlerts)},
		{p.Sprintf("Tokens today", "今日 token"), formatInteger(status.Today.CountTokens()) + " / " + formatInteger(status.Budget)},
		{p.Sprintf("Workspace", "工作区"), status.Workspace},
		{p.Sprintf("Engine", "引擎"), p.formatEngineState(status)},
	}
	if status.IntervalReason != "" {
		interval := p.Sprintf("%s: %s", "%s：%s", p.formatMinutes(status.IntervalMinutes), status.IntervalReason)
		rows = append(rows, []string{p.Sprintf("Interval", "间隔"), interval})
	}
	if status.PausedUntil != 0 {
		rows = append(rows, []string{p.Sprintf("Paused until", "暂停至"), p.formatInstant(status.PausedUntil)})
	}
	if status.QuietUntil > status.PausedUntil {
		rows = append(rows, []string{p.Sprintf("Quiet until", "免打扰至"), p.formatInstant(status.QuietUntil)})
	}
	p.printTable(rows)
	p.printChecks(status.Checks)
}

func (p *printer) formatEngineState(status agentapi.Status) string {
	if status.EnginePID != nil {
		return p.Sprintf("process %d", "进程 %d", *status.EnginePID)
	}
	state := p.Sprintf("not running", "未运行")
	if status.Running {
		state += p.Sprintf("; no beat runs until `systole start%s`", "；运行 `systole start%s` 后才会有心跳", formatAgentFlag(status.Agent))
	}
	return state
}

func (p *printer) formatAgentState(status agentapi.Status) string {
	switch {
	case !status.Enabled:
		return p.Sprintf("disabled", "已停用")
	case !status.Running:
		return p.Sprintf("stopped", "已停止")
	case status.EnginePID == nil:
		return p.Sprintf("started, with no engine", "已启动，但引擎未运行")
	}
	return p.Sprintf("running, every %s", "运行中，每 %s一次", p.formatMinutes(status.IntervalMinutes))
}

func (p *printer) printChecks(checks []heartbeat.Check) {
	var rows [][]string
	for _, check := range checks {
		rows = append(rows, []string{"", formatEnum(p, check.Name), formatEnum(p, check.State), check.Detail})
	}
	p.printTable(rows)
}

func (p *printer) printAgents(agents []agentapi.Status) {
	printList(p, agents, p.Sprintf("No agents yet. Create one with `systole init`.", "还没有智能体。请用 `systole init` 创建。"),
		p.Sprintf("AGENT|STATE|NEXT BEAT|ALERTS|WORKSPACE", "智能体|状态|下次心跳|提醒|工作区"),
		func(status agentapi.Status) []string {
			return []string{status.Agent, p.formatAgentState(status), p.formatInstant(status.NextBeat), formatInteger(status.OpenAlerts), status.Workspace}
		})
}
