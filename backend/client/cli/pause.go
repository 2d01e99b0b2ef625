package cli

import (
	"github.com/spf13/cobra"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/textutil"
)

func (a *app) newPauseCommand() *cobra.Command {
	return newCommand("pause [DURATION]", "Pause all agents as in quiet hours (default: 1 hour)", "pause\npause 2h30m", cobra.MaximumNArgs(1), a.pauseAgents)
}

func (a *app) pauseAgents(args []string) error {
	var request agentapi.PauseRequest
	if len(args) > 0 {
		minutes, err := parseMinutes(args[0])
		if err != nil || minutes == 0 {
			return apperror.CodeInvalid.Errorf("%q is not a duration: give whole minutes with a unit, such as 45m, 2h30m or 7d",
				"%q 不是有效的时长：请给出带单位的整分钟数，例如 45m、2h30m 或 7d", textutil.Truncate(args[0], maxQuotedValueLength))
		}
		request.Minutes = minutes
	}
	return callAndPrint(a, agentapi.PauseAgents, request, func(p *printer, pause agentapi.Pause) {
		p.printLocalized("Paused until %s. Alerts are held until then; reminders set for a clock time are still delivered.",
			"已暂停至 %s。其间的提醒会留到那时；指定了钟点的提醒仍会准时送达。", p.formatInstant(pause.Until))
	})
}

func (a *app) newResumeCommand() *cobra.Command {
	return newCommand("resume", "End a pause and send the held alerts", "resume", cobra.NoArgs, a.resumeAgents)
}

func (a *app) resumeAgents([]string) error {
	previousPause, err := callEngine(a, agentapi.GetPause, heartbeat.None{})
	if err != nil {
		return err
	}
	return callAndPrint(a, agentapi.ResumeAgents, heartbeat.None{}, func(p *printer, _ agentapi.Pause) {
		if previousPause.Until == 0 {
			p.printLocalized("Systole was not paused.", "Systole 并未暂停。")
		} else {
			p.printLocalized("Systole is not paused any more.", "已结束暂停。")
		}
	})
}
