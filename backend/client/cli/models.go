package cli

import (
	"github.com/spf13/cobra"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/modelapi"
	"systole/backend/base/apperror"
)

// addFallbackFlag adds --fallback to cmd, and returns cmd.
func addFallbackFlag(cmd *cobra.Command, isFallback *bool) *cobra.Command {
	cmd.Flags().BoolVar(isFallback, "fallback", false, "apply to the fallback model")
	return cmd
}

func (a *app) newModelsCommand() *cobra.Command {
	var isFallback bool
	listCmd := newCommand("list", "List the models that the configured server offers", "models list\nmodels list --fallback", cobra.NoArgs,
		func([]string) error { return a.listModels(isFallback) })
	providersCmd := newCommand("providers", "List the addresses of well-known model servers", "models providers", cobra.NoArgs, func([]string) error {
		return callAndPrint(a, modelapi.ListProviders, heartbeat.None{}, (*printer).printProviders)
	})
	return newParentCommand("models", "List model providers, or the server's models", providersCmd, addFallbackFlag(listCmd, &isFallback))
}

func (p *printer) printProviders(providers []modelapi.Provider) {
	header := p.Sprintf("PROVIDER|BASE URL|EXAMPLE MODEL|KEY VARIABLE", "服务商|服务地址|示例模型|密钥变量")
	printList(p, providers, "", header, func(provider modelapi.Provider) []string {
		return []string{p.Sprintf("%[1]s", "%[2]s", provider.Name, provider.NameZh), provider.BaseURL, provider.ExampleModel, provider.KeyVariable}
	})
}

func (a *app) listModels(isFallback bool) error {
	request, err := a.buildModelTestRequest(isFallback)
	if err != nil {
		return err
	}
	request.Model.Name = "" // A test without a name only lists the models.
	result, err := callEngine(a, modelapi.TestModel, request)
	if err != nil {
		return err
	}
	if !result.OK {
		return &apperror.Error{Code: apperror.CodeFailed, Message: result.Detail, MessageZh: result.Detail}
	}
	return printReply(a, append([]string{}, result.Models...), func(p *printer, names []string) {
		for _, name := range names {
			p.printLine(name)
		}
	})
}

func (a *app) newTestModelCommand() *cobra.Command {
	var isFallback bool
	cmd := newCommand("model", "Test the model's reply, tool calls, structured output and context size", "test model\ntest model --fallback",
		cobra.NoArgs, func([]string) error { return a.testModel(isFallback) })
	return addFallbackFlag(cmd, &isFallback)
}

// testModel gives exit code 1 if the model cannot be used.
func (a *app) testModel(isFallback bool) error {
	request, err := a.buildModelTestRequest(isFallback)
	if err != nil {
		return err
	}
	result, err := callEngine(a, modelapi.TestModel, request)
	if err != nil {
		return err
	}
	if err := printReply(a, result, (*printer).printModelTestResult); err != nil {
		return err
	}
	if !result.OK {
		return exitCodeError(exitFailure)
	}
	return nil
}

func (a *app) buildModelTestRequest(isFallback bool) (modelapi.TestRequest, error) {
	config, err := callEngine(a, agentapi.GetConfig, a.newAgentRequest())
	request := modelapi.TestRequest{Agent: a.agentID, Model: config.Model, Fallback: isFallback, Language: config.Language}
	if isFallback {
		request.Model = config.Model.BuildFallbackConfig()
	}
	return request, err
}

func (p *printer) printModelTestResult(result modelapi.ModelTestResult) {
	p.printTestResult(result.TestResult)
	labelByStatus := map[string]string{
		"passed": p.Sprintf("passed", "通过"), "limited": p.Sprintf("limited", "受限"),
		"failed": p.Sprintf("failed", "失败"), "skipped": p.Sprintf("skipped", "跳过"),
	}
	var rows [][]string
	for _, part := range result.Parts {
		rows = append(rows, []string{labelByStatus[part.Status], part.Detail})
	}
	p.printTable(rows)
}
