package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
)

// newCommand returns a command that calls handler. Each line of examples is the text after "systole".
func newCommand(use, summary, examples string, validateArgs cobra.PositionalArgs, handler func(args []string) error) *cobra.Command {
	return &cobra.Command{
		Use:               use,
		Short:             summary,
		Example:           formatExamples(examples),
		Args:              validateArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(_ *cobra.Command, args []string) error { return handler(args) },
	}
}

// newParentCommand returns a command that only contains subcommands, and shows their examples.
func newParentCommand(use, summary string, subcommands ...*cobra.Command) *cobra.Command {
	var examples []string
	for _, subcommand := range subcommands {
		examples = append(examples, subcommand.Example)
	}
	cmd := &cobra.Command{Use: use, Short: summary, Example: strings.Join(examples, "\n")}
	cmd.AddCommand(subcommands...)
	return cmd
}

// newListCommand returns a command that lists the open items, or every item with --all.
func newListCommand[Item any](a *app, name, summary, allFlagUsage string, command rpc.Command[heartbeat.ListRequest, []Item], printItems func(*printer, []Item)) *cobra.Command {
	var request heartbeat.ListRequest
	cmd := newCommand(name, summary, name+"\n"+name+" --all --json", cobra.NoArgs, func([]string) error {
		request.Agent = a.agentID
		return callAndPrint(a, command, request, printItems)
	})
	cmd.Flags().BoolVar(&request.All, "all", false, allFlagUsage)
	cmd.Flags().IntVar(&request.Limit, "limit", 0, "show at most `N` entries")
	return cmd
}

// newActionCommand returns the subcommand `parent action ID`. The snooze action also gets a --for flag.
func (a *app) newActionCommand(parent, action, summary string, handler func(heartbeat.ActionRequest) error) *cobra.Command {
	request := heartbeat.ActionRequest{Action: action}
	cmd := newCommand(action+" ID", summary, parent+" "+action+" 12", cobra.ExactArgs(1), func(args []string) (err error) {
		if request.ID, err = parseID(args[0]); err != nil {
			return err
		}
		request.Agent = a.agentID
		return handler(request)
	})
	if action == "snooze" {
		cmd.Example += " --for 2h"
		addDurationFlag(cmd, &request.Minutes, "for", "snooze for this `DURATION`, such as 45m, 2h or 1d")
	}
	return cmd
}

// formatExamples indents each line of examples and prefixes it with the program name.
func formatExamples(examples string) string {
	lines := strings.Split(examples, "\n")
	for i, line := range lines {
		lines[i] = "  systole " + strings.TrimSpace(line)
	}
	return strings.Join(lines, "\n")
}

// enableFileCompletion lets the shell complete the arguments of cmd as file names.
func enableFileCompletion(cmd *cobra.Command) { cmd.ValidArgsFunction = nil }

// addDurationFlag adds a flag that stores a duration in minutes. It rejects zero, which the API reads as "not set".
func addDurationFlag(cmd *cobra.Command, minutes *int, name, usage string) {
	cmd.Flags().Func(name, usage, func(value string) (err error) {
		if *minutes, err = parseMinutes(value); err != nil {
			return err
		}
		if *minutes == 0 {
			return newUsageError("give at least 1m", "时长至少为 1m")
		}
		return nil
	})
}

// addChoiceFlag adds a flag with shell completion of choices. The engine validates the value.
func addChoiceFlag(cmd *cobra.Command, value *string, name, usage string, choices ...string) {
	cmd.Flags().StringVar(value, name, "", usage+": "+strings.Join(choices, ", "))
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

var urgencyChoices = []string{string(heartbeat.UrgencyLow), string(heartbeat.UrgencyMedium), string(heartbeat.UrgencyHigh)}

func addUrgencyFlag(cmd *cobra.Command, urgency *heartbeat.Urgency) {
	addChoiceFlag(cmd, (*string)(urgency), "urgency", "the urgency `LEVEL`", urgencyChoices...)
}
