package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"systole/backend/api/channelapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/api/systemapi"
	"systole/backend/base/textutil"
)

const maxModelListLength = 1000

func (a *app) newDoctorCommand() *cobra.Command {
	return newCommand("doctor", "Run diagnostics and show how to fix each problem", "doctor", cobra.NoArgs, func([]string) error {
		return callAndPrint(a, systemapi.RunDiagnostics, a.newAgentRequest(), (*printer).printDiagnostics)
	})
}

func (p *printer) printDiagnostics(diagnostics []heartbeat.Diagnostic) {
	var rows [][]string
	for _, diagnostic := range diagnostics {
		rows = append(rows, []string{formatEnum(p, diagnostic.State), formatEnum(p, diagnostic.Name), diagnostic.Detail})
		if diagnostic.Fix != "" {
			rows = append(rows, []string{"", "", "-> " + diagnostic.Fix})
		}
	}
	p.printTable(rows)
}

func (a *app) newTestCommand() *cobra.Command {
	return newParentCommand("test", "Test the model server or notification delivery",
		a.newTestModelCommand(),
		newCommand("notification", "Send a test notification through the agent's channels", "test notification", cobra.NoArgs, a.testNotification))
}

func (a *app) testNotification([]string) error {
	return runTest(a, channelapi.TestNotification, a.newAgentRequest())
}

// runTest sends a test command and prints its result. A failed test gives exit code 1.
func runTest[Request any](a *app, command rpc.Command[Request, heartbeat.TestResult], request Request) error {
	result, err := callEngine(a, command, request)
	if err != nil {
		return err
	}
	if err := printReply(a, result, (*printer).printTestResult); err != nil {
		return err
	}
	if !result.OK {
		return exitCodeError(exitFailure)
	}
	return nil
}

func (p *printer) printTestResult(result heartbeat.TestResult) {
	if result.OK {
		p.printLocalized("OK. %s", "成功。%s", result.Detail)
	} else {
		p.printLocalized("Failed: %s", "失败：%s", result.Detail)
	}
	if len(result.Models) > 0 {
		p.printLocalized("Models: %s", "可用模型：%s", textutil.Truncate(strings.Join(result.Models, ", "), maxModelListLength))
	}
}
