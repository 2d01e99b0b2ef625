package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"systole/backend/api/agentapi"
	"systole/backend/api/alertapi"
	"systole/backend/api/channelapi"
	"systole/backend/api/chatapi"
	"systole/backend/api/checklistapi"
	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
	"systole/backend/api/modelapi"
	"systole/backend/api/reflectionapi"
	"systole/backend/api/rpc"
	"systole/backend/api/systemapi"
	"systole/backend/api/taskapi"
	"systole/backend/integration/llm/llmtest"
)

// dataSize is the amount of data in an instance.
type dataSize struct{ beatCount, taskCount, noteYears int }

// measureCommands times each command through the API and the command line, with a typical and a large data set.
func (b *benchmarkRun) measureCommands() {
	model := llmtest.New()
	defer model.Close()
	typical, large := b.startAgentWithModel(model), b.startAgentWithModel(model)
	defer typical.stopEngine()
	defer large.stopEngine()
	for i := range 99 {
		agentID := fmt.Sprint("agent-", i)
		callAPI(large, agentapi.Init, agentapi.ConfigRequest{Agent: agentID})
		callAPI(large, agentapi.Start, heartbeat.AgentRequest{Agent: agentID})
	}
	typical.restartWithData(dataSize{beatCount: 10_000, taskCount: 50, noteYears: 1})
	large.restartWithData(dataSize{beatCount: 1_000_000, taskCount: 100_000, noteYears: 10})

	for _, command := range listTimedCommands() {
		printRow("`"+command.commandLine+"`, API / CLI", "", "%s; large: %s", typical.measureCommand(command), large.measureCommand(command))
	}
	for _, args := range [][]string{{"backup"}, {"export", "--format", "csv", "-o"}} {
		printRow("`"+args[0]+"`, CLI", "", "%s; large: %s", typical.measureFileOutput(args), large.measureFileOutput(args))
	}
}

func (inst *instance) restartWithData(size dataSize) {
	callAPI(inst, agentapi.Tick, agentapi.TickRequest{Agent: "main"})
	inst.stopEngine()
	inst.addBeats(size.beatCount)
	inst.addNotes(size.noteYears)
	inst.addTasks(size.taskCount, func(i int) time.Time { return time.Now().Add(time.Duration(i+1) * time.Hour) })
	inst.startEngine()
}

// measureCommand returns the median durations of command, formatted as "API / CLI".
func (inst *instance) measureCommand(command timedCommand) string {
	apiDuration := measureMedian(5, func() { command.callAPI(inst) })
	cliDuration := measureMedian(5, func() { inst.runCommand(strings.Fields(command.commandLine)...) })
	return formatMilliseconds(apiDuration) + " / " + formatMilliseconds(cliDuration)
}

// measureFileOutput returns the formatted duration of one CLI command, with an output path appended to args.
func (inst *instance) measureFileOutput(args []string) string {
	outputPath := filepath.Join(inst.createTempDir(), "output")
	return formatMilliseconds(measureMedian(1, func() { inst.runCommand(append(args, outputPath)...) }))
}

// timedCommand is one request, as a command line and as an API call.
type timedCommand struct {
	commandLine string
	callAPI     func(*instance)
}

func listTimedCommands() []timedCommand {
	listRequest := heartbeat.ListRequest{Agent: "main"}
	return []timedCommand{
		{"init", bindRequest(agentapi.Init, agentapi.ConfigRequest{Agent: "main"})},
		{"stop", bindRequest(agentapi.Stop, mainAgent)},
		{"start", bindRequest(agentapi.Start, mainAgent)},
		{"status", bindRequest(agentapi.GetStatus, mainAgent)},
		{"agents", bindRequest(agentapi.ListAgents, heartbeat.None{})},
		{"tick", bindRequest(agentapi.Tick, agentapi.TickRequest{Agent: "main"})},
		{"history", bindRequest(agentapi.GetHistory, agentapi.HistoryRequest{Agent: "main"})},
		{"config get", bindRequest(agentapi.GetConfig, mainAgent)},
		{"config set notify_ok=false", bindRequest(agentapi.UpdateConfig, agentapi.ConfigRequest{Agent: "main", Config: heartbeat.Patch{"notify_ok": false}})},
		{"alerts", bindRequest(alertapi.ListAlerts, listRequest)},
		{"checklist", bindRequest(checklistapi.GetChecklist, checklistapi.ChecklistRequest{Agent: "main"})},
		{"forecast", bindRequest(checklistapi.GetForecast, mainAgent)},
		{"usage", bindRequest(modelapi.ListUsage, listRequest)},
		{"grants", bindRequest(grantapi.ListGrants, listRequest)},
		{"audit", bindRequest(grantapi.ListAuditEntries, listRequest)},
		{"remind tomorrow at 11 report", bindRequest(taskapi.Remind, taskapi.RemindRequest{Agent: "main", Text: "tomorrow at 11 report"})},
		{"tasks", bindRequest(taskapi.ListTasks, listRequest)},
		{"tasks snooze 1", bindRequest(taskapi.ActOnTask, heartbeat.ActionRequest{Agent: "main", ID: 1, Action: "snooze"})},
		{"wake done", bindRequest(alertapi.Wake, alertapi.WakeRequest{Agent: "main", Text: "done"})},
		{"run -- true", bindRequest(alertapi.ReportCommandExit, alertapi.CommandExit{Agent: "main", Command: "true"})},
		{"checkin backup --every 1d", bindRequest(taskapi.RecordCheckIn, taskapi.CheckInRequest{Agent: "main", Name: "backup", EveryMinutes: 24 * 60})},
		{"chat hello", bindRequest(chatapi.SendChatMessage, chatapi.SendRequest{Agent: "main", Text: "hello"})},
		{"proposals", bindRequest(reflectionapi.ListProposals, listRequest)},
		{"tidy --dry-run", bindRequest(memoryapi.CleanUpMemory, memoryapi.CleanupRequest{Agent: "main", DryRun: true})},
		{"sources", bindRequest(memoryapi.ListSources, mainAgent)},
		{"memory status", bindRequest(memoryapi.GetMemoryStatus, mainAgent)},
		{"memory days", bindRequest(memoryapi.ListNoteDays, mainAgent)},
		{"memory search passport", bindRequest(memoryapi.SearchMemory, memoryapi.SearchRequest{Agent: "main", Text: "passport"})},
		{"channels", bindRequest(channelapi.ListChannels, mainAgent)},
		{"pause", bindRequest(agentapi.PauseAgents, agentapi.PauseRequest{})},
		{"resume", bindRequest(agentapi.ResumeAgents, heartbeat.None{})},
		{"doctor", bindRequest(systemapi.RunDiagnostics, mainAgent)},
	}
}

func bindRequest[Request, Reply any](command rpc.Command[Request, Reply], request Request) func(*instance) {
	return func(inst *instance) { callAPI(inst, command, request) }
}
