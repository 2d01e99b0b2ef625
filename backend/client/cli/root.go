package cli

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"systole/backend/api/heartbeat"
)

const defaultAgentID = "main"

// helpSection is a heading in the root help, with its commands.
type helpSection struct {
	title    string
	commands []*cobra.Command
}

// buildHelpSections returns every top-level command, in the order of the help.
func (a *app) buildHelpSections() []helpSection {
	return []helpSection{
		{"Heartbeat", []*cobra.Command{
			a.newInitCommand(), a.newStartCommand(), a.newStopCommand(), a.newTickCommand(),
			a.newStatusCommand(), a.newHistoryCommand(), a.newAlertsCommand(),
		}},
		{"Checklist", []*cobra.Command{
			a.newChecklistCommand(), a.newForecastCommand(), a.newUsageCommand(), a.newGrantsCommand(), a.newAuditCommand(),
		}},
		{"Reminders and events", []*cobra.Command{
			a.newRemindCommand(), a.newTasksCommand(), a.newWakeCommand(), a.newRunCommand(),
			a.newCheckInCommand(), a.newCheckInsCommand(), a.newHooksCommand(),
		}},
		{"Chat and reflection", []*cobra.Command{
			a.newChatCommand(), a.newReflectCommand(), a.newProposalsCommand(), a.newTidyCommand(),
		}},
		{"Channels, integrations and devices", []*cobra.Command{
			a.newChannelsCommand(), a.newMCPCommand(), a.newImportCommand(),
			a.newDevicesCommand(), a.newPairCommand(), a.newUnpairCommand(),
		}},
		{"Service and data", []*cobra.Command{
			a.newAutostartCommand(), a.newPauseCommand(), a.newResumeCommand(),
			a.newBackupCommand(), a.newRestoreCommand(), a.newExportCommand(),
		}},
		{"Memory", []*cobra.Command{a.newSourcesCommand(), a.newMemoryCommand()}},
		{"Setup", []*cobra.Command{
			a.newConfigCommand(), a.newModelsCommand(), a.newKeyCommand(), a.newTestCommand(), a.newDoctorCommand(),
			a.newAgentsCommand(), a.newServeCommand(), a.newQuitCommand(),
		}},
	}
}

func (a *app) newRootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use: "systole",
		Long: "Systole is a heartbeat for AI assistants. At a regular interval it runs a beat:\n" +
			"it checks the items in your HEARTBEAT.md checklist, and notifies you only when\n" +
			"something needs your attention. It also delivers reminders on time.",
		Example: formatExamples(`init --workspace ~/notes
			start
			remind "tomorrow at 11 hand in the report"`),
		Version:       heartbeat.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	flags := root.PersistentFlags()
	flags.StringVar(&a.agentID, "agent", defaultAgentID, "the `ID` of the agent to use")
	flags.BoolVar(&a.jsonOutput, "json", false, "print the result as JSON")
	flags.Func("now", "use this RFC 3339 `TIME` as the current time; only while no engine is running", a.parseNowFlag)
	for _, section := range a.buildHelpSections() {
		root.AddGroup(&cobra.Group{ID: section.title, Title: section.title + ":"})
		for _, cmd := range section.commands {
			cmd.GroupID = section.title
			root.AddCommand(cmd)
		}
	}
	root.InitDefaultCompletionCmd()
	wrapRunErrors(root)
	return root
}

func (a *app) parseNowFlag(value string) error {
	now, err := time.Parse(time.RFC3339, strings.ToUpper(value))
	if err != nil || now.Unix() <= 0 {
		return newUsageError("give a time after 1970 with its zone, such as 2027-03-01T09:00:00+08:00",
			"请给出 1970 年之后且带时区的时间，例如 2027-03-01T09:00:00+08:00")
	}
	a.now = now
	return nil
}
