package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"systole/backend/api/heartbeat"
	"systole/backend/api/taskapi"
	"systole/backend/base/textutil"
)

const maxTaskTitleLength = 200

// chineseWeekdays is indexed by time.Weekday.
var chineseWeekdays = [...]string{"周日", "周一", "周二", "周三", "周四", "周五", "周六"}

func (a *app) newRemindCommand() *cobra.Command {
	var request taskapi.RemindRequest
	cmd := newCommand("remind TEXT", "Set a reminder, in English or Chinese",
		`remind "tomorrow at 11 hand in the report"
		remind 每周五下午五点提醒我写周报 --urgency high
		remind --dry-run "every weekday at 6:40"`,
		cobra.MinimumNArgs(1), func(args []string) error { return a.addTask(request, args) })
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "show how TEXT is parsed, without saving it")
	addUrgencyFlag(cmd, &request.Urgency)
	return cmd
}

func (a *app) addTask(request taskapi.RemindRequest, args []string) (err error) {
	if request.Text, err = a.readTextArgument(args); err != nil {
		return err
	}
	request.Agent = a.agentID
	request.Locale = a.locale
	if request.DryRun || request.Undated {
		return callAndPrint(a, taskapi.Remind, request, (*printer).printReminder)
	}
	return callAndStartDaemon(a, taskapi.Remind, request, (*printer).printReminder)
}

func (a *app) newTasksCommand() *cobra.Command {
	cmd := newListCommand(a, "tasks", "List tasks and reminders", "include completed tasks", taskapi.ListTasks, (*printer).printTasks)
	cmd.AddCommand(
		a.newAddTaskCommand(),
		a.newEditTaskCommand(),
		a.newActionCommand("tasks", "done", "Mark a task as done", a.completeTask),
		a.newActionCommand("tasks", "snooze", "Snooze a task and be reminded again later (default: 10 minutes)", a.snoozeTask),
		a.newActionCommand("tasks", "reopen", "Reopen a completed task", a.reopenTask),
		a.newActionCommand("tasks", "rm", "Delete a task", a.deleteTask),
	)
	return cmd
}

func (a *app) newAddTaskCommand() *cobra.Command {
	request := taskapi.RemindRequest{Undated: true}
	cmd := newCommand("add TEXT", "Add a task without a due time", `tasks add "renew the passport"`,
		cobra.MinimumNArgs(1), func(args []string) error { return a.addTask(request, args) })
	addUrgencyFlag(cmd, &request.Urgency)
	return cmd
}

func (a *app) newEditTaskCommand() *cobra.Command {
	var request taskapi.EditTaskRequest
	cmd := newCommand("edit ID", "Change a task's title, due time or urgency", `tasks edit 12 --when "friday 15:00"`, cobra.ExactArgs(1), func(args []string) (err error) {
		if request.ID, err = parseID(args[0]); err != nil {
			return err
		}
		request.Agent = a.agentID
		if request.When == "" {
			return callAndPrint(a, taskapi.EditTask, request, (*printer).printTask)
		}
		return callAndStartDaemon(a, taskapi.EditTask, request, (*printer).printTask)
	})
	cmd.Flags().StringVar(&request.Title, "title", "", "the new `TITLE`")
	cmd.Flags().StringVar(&request.When, "when", "", "the new due `TIME`, in English or Chinese")
	cmd.Flags().BoolVar(&request.Undated, "undated", false, "remove the due time")
	addUrgencyFlag(cmd, &request.Urgency)
	cmd.MarkFlagsOneRequired("title", "when", "undated", "urgency")
	cmd.MarkFlagsMutuallyExclusive("when", "undated")
	return cmd
}

func (a *app) completeTask(request heartbeat.ActionRequest) error {
	return callAndPrint(a, taskapi.ActOnTask, request, (*printer).printTask)
}

func (a *app) snoozeTask(request heartbeat.ActionRequest) error {
	return callAndStartDaemon(a, taskapi.ActOnTask, request, (*printer).printTask)
}

func (a *app) deleteTask(request heartbeat.ActionRequest) error {
	return callAndPrint(a, taskapi.ActOnTask, request, func(p *printer, task taskapi.Task) {
		p.printLocalized("Removed %d  %s", "已删除 %d  %s", task.ID, task.Title)
	})
}

// reopenTask starts the background engine only if the task has a due time.
func (a *app) reopenTask(request heartbeat.ActionRequest) error {
	task, err := callEngine(a, taskapi.ActOnTask, request)
	if err != nil {
		return err
	}
	if err := printReply(a, task, (*printer).printTask); err != nil {
		return err
	}
	if task.Due == 0 {
		return nil
	}
	return a.startDaemonAfterSave()
}

func (p *printer) printReminder(reminder taskapi.Reminder) {
	if reminder.ID == 0 {
		p.printLocalized("Not stored: %s", "未保存：%s", cmp.Or(reminder.Title, reminder.ScheduleDescription))
	} else {
		p.printLocalized("Added %d  %s", "已添加 %d  %s", reminder.ID, reminder.Title)
	}
	if len(reminder.Next) > 1 {
		p.printIndented(reminder.ScheduleDescription)
	}
	for _, occurrence := range reminder.Next {
		weekday := p.Sprintf(occurrence.Format("Mon"), chineseWeekdays[occurrence.Weekday()])
		p.printIndented(weekday + occurrence.Format(" 2006-01-02 15:04 -07:00"))
	}
}

func (p *printer) printTask(task taskapi.Task) { p.printTasks([]taskapi.Task{task}) }

func (p *printer) printTasks(tasks []taskapi.Task) {
	printList(p, tasks, p.Sprintf("No tasks.", "没有任务。"), p.Sprintf("ID|STATE|DUE|URGENCY|TASK", "编号|状态|时间|紧急程度|任务"),
		func(task taskapi.Task) []string {
			title := textutil.Truncate(task.Title, maxTaskTitleLength)
			if task.Recurring {
				title += "  (" + task.ScheduleDescription + ")"
			}
			return []string{formatInteger(task.ID), p.formatTaskState(task), p.formatInstant(task.Due), formatEnum(p, task.Urgency), title}
		})
}

func (p *printer) formatTaskState(task taskapi.Task) string {
	if task.SnoozedUntil != 0 {
		return p.Sprintf("snoozed until %s", "推迟至 %s", p.formatInstant(task.SnoozedUntil))
	}
	if task.State == "pending" {
		return p.Sprintf("pending", "待办") // The shared Chinese label of "pending" means "undecided".
	}
	return formatEnum(p, task.State)
}
