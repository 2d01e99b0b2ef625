package evaluator

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var allClearReplies = []string{
	"✅", "无需处理", "没有待处理的任务", "HEARTBEAT_OK", "heartbeat_ok.", "**HEARTBEAT_OK**", "`NO_REPLY`", "```text\nHEARTBEAT_OK\n```", "HEARTBEAT\\_OK", "<b>HEARTBEAT_OK</b>",
	"ＨＥＡＲＴＢＥＡＴ＿ＯＫ", "✅ All clear!", "Everything looks fine, nothing to report.", "No issues found.", "All checks passed. No action needed.",
	"Nothing needs your attention right now.", "Status: OK", "All systems normal", "一切正常。", "没有需要处理的事项", "无异常，一切正常 HEARTBEAT_OK", "暂无异常", "沒有問題",
	"No errors found in a.log. HEARTBEAT_OK", "I checked a.log and found no errors.\n\nHEARTBEAT_OK", "No new errors in the log.", "日志中没有发现错误。",
	"1. OK\n2. OK", "None",
	"检查完成，未发现异常。", "<think>Is the disk full?</think>\nNO_REPLY", "hmm, failures?</think>HEARTBEAT_OK",
}

func formatParsedReply(reply parsedReply) string {
	if reply.isUnrecognized {
		return "unrecognized"
	}
	var parts []string
	for _, result := range reply.results {
		switch {
		case !result.isAnswered:
			parts = append(parts, "missing")
		case result.isUnknown:
			parts = append(parts, "unknown")
		case result.problems == nil:
			parts = append(parts, "ok")
		}
		for _, problem := range result.problems {
			parts = append(parts, fmt.Sprintf("%s/%s/%s", problem.Subject, problem.Urgency, problem.Message))
		}
	}
	for _, problem := range reply.sharedProblems {
		parts = append(parts, fmt.Sprintf("all/%s/%s", problem.Urgency, problem.Message))
	}
	return strings.Join(parts, " ")
}

func TestParseReply_ReadsStructuredAndPlainReplies(t *testing.T) {
	const alert = `{"id":2,"status":"alert","subject":"disk","urgency":"high","message":"Full"}`
	expectedByReply := map[string]string{
		"HEARTBEAT_OK. However, the backup failed": "ok ok all/medium/However, the backup failed",
		"Not all clear":                 "ok ok all/medium/Not all clear",
		"不正常":                           "ok ok all/medium/不正常",
		"一切正常，但备份失败":                    "ok ok all/medium/一切正常，但备份失败",
		"No backup":                     "ok ok all/medium/No backup",
		"没有备份":                          "ok ok all/medium/没有备份",
		"❌":                             "ok ok all/medium/❌",
		"**Critical**: my_file is gone": "ok ok all/high/Critical: my_file is gone",
		"Disk at 80%, not urgent":       "ok ok all/medium/Disk at 80%, not urgent",
		`The API says {"status":"ok"} but is slow`: `ok ok all/medium/The API says {"status":"ok"} but is slow`,
		`{"items":[]}`:                        "missing missing",
		`{"status":"ok"}`:                     "ok ok",
		`{"status":"alert","message":"Full"}`: "ok ok all/medium/Full",
		"Here it is:\n```json\n{\"items\":[{\"id\":\"1\",\"status\":\"OK\"}," + alert + "]}\n```": "ok disk/high/Full",
		`[` + alert + `]`: "missing disk/high/Full",
		`{"id":1,"status":"unknown"}` + "\n" + alert:              "unknown disk/high/Full",
		`{"items":[{"id":9,"status":"warning","message":"Low"}]}`: "missing missing all/medium/Low",
		`{"items":[]} But the backup failed`:                      "ok ok all/medium/But the backup failed",

		"No backup found in /srv":            "ok ok all/medium/No backup found in /srv",
		"No errors in a.log but it is stale": "ok ok all/medium/No errors in a.log but it is stale",
		"Mail from no_reply@bank.com":        "ok ok all/medium/Mail from no_reply@bank.com",
		"HEARTBEAT_OK.Disk full":             "ok ok all/medium/Disk full",
		"95":                                 "ok ok all/medium/95",

		`Site is down. Response: {"status":"degraded","items":[]}`:     "ok ok all/medium/Site is down. Response",
		`Orders stopped: the API returns {"items":[]}`:                 "ok ok all/medium/Orders stopped: the API returns",
		`Disk is 99% full. Tool said {"id":1,"status":"ok"}`:           "ok missing all/medium/Disk is 99% full. Tool said",
		`{"items":[{"id":1,"status":"ok"}]} However the disk is full.`: "ok missing all/medium/However the disk is full.",
		`{"status":"ok","alerts":["disk full"]}`:                       "ok ok all/medium/disk full",
		`Sure! Here is the JSON: [{"id":1,"status":"ok"}]`:             "ok missing",
		`以下是检查结果：[{"id":1,"status":"ok"}]`:                             "ok missing",

		"":                            "missing missing",
		"<think>All is well.</think>": "missing missing",
		"Item 1: ok":                  "ok missing",
		`[{"id":1,"status":"ok"},{"status":"ok"}]`:                     "ok missing",
		`[{"id":1,"status":"ok"},{"id":2,"status":""}]`:                "ok missing",
		`[{"id":1,"status":"未处理"},{"id":2,"status":"?"}]`:              "/medium/ /medium/",
		`{"verdicts":[{"id":1,"status":"ok"},{"id":2,"status":"ok"}]}`: "ok ok",
		`[{"id":1,"status":"ok"},{"id":2,"status":"ok"`:                "unrecognized",
		`{"items":[{"id":1,"status":"ok"},{"id":2,"message":"a ]} b`:   "unrecognized",
		`{"answer":42}`: "unrecognized",
		"{}":            "unrecognized",
		"Status:":       "unrecognized",
		"```\n```":      "unrecognized",

		// Formats that small models produce.
		`<response>[{"id":1,"message":"No jam","status":"ok"}]</response>`:                      "ok missing",
		`[{"id":1,"status":"ok"}]}.` + "\n<evidence file=\"a.log\">\nERROR\n</evidence>":        "ok missing",
		`[{"id":1,"message":"All clear"},{"id":2,"message":"Full"}]`:                            "ok /medium/Full",
		`[{"id":1,"status":"alert","message":"…"}]`:                                             "/medium/ missing",
		"<response>\nid: 1\nstatus: \"ok\"\n\nid: 2\nmessage: Full\nstatus: alert\n</response>": "ok /medium/Full",
		`<?xml version="1.0"?><r><id>2</id><message>Full</message><status>alert</status></r>`:   "missing /medium/Full",
		"id: 1\nstatus: ok\nThe disk is full":                                                   "ok ok all/medium/id: 1\nstatus: ok\nThe disk is full",
	}
	for _, reply := range allClearReplies {
		expectedByReply[reply] = "ok ok"
	}
	for reply, expected := range expectedByReply {
		if actual := formatParsedReply(parseReply(reply, 2)); actual != expected {
			t.Errorf("%q\n  actual %s\nexpected %s", reply, actual, expected)
		}
	}
}

func TestExtractAlertText_KeepsNegatedActions(t *testing.T) {
	for _, text := range []string{"未处理", "未處理", "未处理的异常", "没有处理", "未报告", "没有提醒", "未通过", "未完成", "均未处理", "任务未处理", "队列里有未处理的异常"} {
		if ExtractAlertText(text) == "" {
			t.Errorf("%q was read as an all-clear", text)
		}
	}
}

func TestParseReply_AllClearTextDoesNotHideProblem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		allClearGenerator := rapid.SampledFrom(allClearReplies[:len(allClearReplies)-2])
		problemText := rapid.SampledFrom([]string{"the backup failed", "磁盘已满", "invoice 101 is overdue"}).Draw(t, "problemText")
		separator := rapid.SampledFrom([]string{" ", "\n", ". ", "，"}).Draw(t, "separator")
		reply := allClearGenerator.Draw(t, "before") + separator + problemText + separator + allClearGenerator.Draw(t, "after")
		if actual := formatParsedReply(parseReply(reply, 1)); !strings.Contains(actual, problemText) || strings.Contains(actual, "HEARTBEAT_OK") {
			t.Fatalf("%q was parsed as %q", reply, actual)
		}
	})
}

func FuzzParseReply(f *testing.F) {
	f.Add(`{"items":[{"id":1,"status":"alert","recheck_minutes":1e99,"used":["a"]}]}`)
	f.Add("<think>x</think>[{\"")
	f.Fuzz(func(t *testing.T, reply string) {
		for _, result := range parseReply(reply, 3).results {
			if result.recheckInterval < 0 {
				t.Fatal("recheckInterval is negative")
			}
		}
	})
}
