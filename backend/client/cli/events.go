package cli

import (
	"github.com/spf13/cobra"

	"systole/backend/api/alertapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/taskapi"
	"systole/backend/base/apperror"
)

func (a *app) newWakeCommand() *cobra.Command {
	var request alertapi.WakeRequest
	cmd := newCommand("wake TEXT", "Record an event and trigger a beat",
		`wake "The export has finished"
		wake --mode next-heartbeat - < summary.txt`, cobra.MinimumNArgs(1), func(args []string) (err error) {
			if request.Text, err = a.readTextArgument(args); err != nil {
				return err
			}
			request.Agent = a.agentID
			return callAndPrint(a, alertapi.Wake, request, func(p *printer, event heartbeat.Alert) {
				p.printLocalized("Stored %d  %s", "已记录 %d  %s", event.ID, event.Title)
			})
		})
	addChoiceFlag(cmd, &request.Mode, "mode", "when to run the beat", "now", "next-heartbeat")
	addUrgencyFlag(cmd, &request.Urgency)
	return cmd
}

func (a *app) newCheckInCommand() *cobra.Command {
	var request taskapi.CheckInRequest
	cmd := newCommand("checkin NAME", "Record that an external job ran, or set how often it must run",
		`checkin backup --every 1d --grace 2h
		checkin backup
		checkin backup --rm`, cobra.ExactArgs(1), func(args []string) error {
			request.Agent = a.agentID
			request.Name = args[0]
			return a.sendCheckIn(request)
		})
	addDurationFlag(cmd, &request.EveryMinutes, "every", "expect one check-in per `PERIOD`, such as 1h or 1d")
	cmd.Flags().Func("grace", "allow the check-in to be late by this `DURATION`", func(value string) error {
		minutes, err := parseMinutes(value)
		request.GraceMinutes = &minutes
		return err
	})
	cmd.Flags().BoolVar(&request.Remove, "rm", false, "stop monitoring the job")
	cmd.MarkFlagsMutuallyExclusive("every", "rm")
	return cmd
}

func (a *app) sendCheckIn(request taskapi.CheckInRequest) error {
	switch {
	case request.EveryMinutes != 0:
		return callAndStartDaemon(a, taskapi.RecordCheckIn, request, (*printer).printCheckIn)
	case request.GraceMinutes != nil:
		return apperror.CodeInvalid.Errorf("--grace needs --every", "--grace 须与 --every 一起使用")
	case request.Remove:
		return callAndPrint(a, taskapi.RecordCheckIn, request, func(p *printer, _ taskapi.CheckIn) {
			p.printLocalized("No longer expecting %s.", "不再等待 %s 签到。", request.Name)
		})
	}
	return callAndPrint(a, taskapi.RecordCheckIn, request, (*printer).printCheckIn)
}

func (a *app) newCheckInsCommand() *cobra.Command {
	return newCommand("checkins", "List the external jobs that must check in", "checkins", cobra.NoArgs, func([]string) error {
		return callAndPrint(a, taskapi.ListCheckIns, a.newAgentRequest(), (*printer).printCheckIns)
	})
}

func (p *printer) printCheckIn(checkIn taskapi.CheckIn) { p.printCheckIns([]taskapi.CheckIn{checkIn}) }

func (p *printer) printCheckIns(checkIns []taskapi.CheckIn) {
	printList(p, checkIns, p.Sprintf("No job is expected to check in.", "没有需要签到的作业。"),
		p.Sprintf("NAME|EVERY|GRACE|LAST SEEN|DEADLINE|STATE", "名称|周期|宽限|上次签到|期限|状态"),
		func(checkIn taskapi.CheckIn) []string {
			state := p.Sprintf("on time", "正常")
			if checkIn.IsLate {
				state = p.Sprintf("late", "已超时")
			}
			return []string{
				checkIn.Name, p.formatMinutes(checkIn.EveryMinutes), p.formatMinutes(checkIn.GraceMinutes),
				p.formatInstant(checkIn.LastSeen), p.formatInstant(checkIn.Deadline), state,
			}
		})
}
