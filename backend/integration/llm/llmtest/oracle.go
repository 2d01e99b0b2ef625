package llmtest

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// warningPeriod is how long before its due time a line becomes a problem.
const warningPeriod = 2 * time.Hour

// NewOracle returns a script that evaluates jobs without error, from only the request's content.
//
// A job concerns the file that it names, or else the file that filesByKeyword gives for a word in
// it, which the oracle then reads with a tool. A line of that file is a problem if it contains
// "FAILED", or "due" and a time within warningPeriod. If hasRechecks is true, each verdict states
// when the next such time comes within warningPeriod.
func NewOracle(filesByKeyword map[string]string, hasRechecks bool) func(Request) Reply {
	jobPattern := regexp.MustCompile(`(?m)^(\d+)\. (.*)`)
	evidencePattern := regexp.MustCompile(`(?s)<evidence .*?</evidence>`)
	fileNamePattern := regexp.MustCompile(`[\w/-]+\.(?:md|log|txt|csv)`)
	return func(request Request) Reply {
		prompt := request.JoinMessages()
		jobList := evidencePattern.ReplaceAllString(prompt, "")
		now, _ := parseTimeAfter(prompt, "\nNow: ", len("Mon "))
		entries := []object{}
		for _, job := range jobPattern.FindAllStringSubmatch(jobList, -1) {
			id, _ := strconv.Atoi(job[1])
			path := fileNamePattern.FindString(job[2])
			for keyword, file := range filesByKeyword {
				if strings.Contains(job[2], keyword) {
					path = file
				}
			}
			_, content, hasEvidence := strings.Cut(prompt, fmt.Sprintf("<evidence file=%q", path))
			if path != "" && !hasEvidence {
				return Reply{Tool: "read_file", Arguments: fmt.Sprintf(`{"path":%q}`, path)}
			}
			content, _, _ = strings.Cut(content, "</evidence>")
			for _, entry := range buildVerdicts(content, now, hasRechecks) {
				entry["id"] = id
				entry["used"] = []string{path}
				entries = append(entries, entry)
			}
		}
		return Reply{Text: encodeJSON(object{"items": entries})}
	}
}

func buildVerdicts(content string, now time.Time, hasRechecks bool) []object {
	var entries []object
	recheckDelay := 24 * time.Hour
	for line := range strings.Lines(content) {
		dueAt, hasDueTime := parseTimeAfter(line, "due ", 0)
		isUpcoming := hasDueTime && dueAt.After(now)
		untilWarning := dueAt.Sub(now) - warningPeriod
		isDueSoon := isUpcoming && untilWarning <= 0
		if isDueSoon || strings.Contains(line, "FAILED") {
			entries = append(entries, object{"status": "alert", "subject": line, "urgency": "medium", "message": line})
		}
		if isDueSoon {
			recheckDelay = min(recheckDelay, dueAt.Sub(now))
		} else if isUpcoming {
			recheckDelay = min(recheckDelay, untilWarning)
		}
	}
	if entries == nil {
		entries = []object{{"status": "ok"}}
	}
	if hasRechecks {
		entries[0]["recheck_minutes"] = recheckDelay.Minutes()
	}
	return entries
}

// parseTimeAfter parses the time that starts offset bytes after label in text.
func parseTimeAfter(text, label string, offset int) (time.Time, bool) {
	const layout = "2006-01-02 15:04"
	_, remainder, _ := strings.Cut(text, label)
	if len(remainder) < offset+len(layout) {
		return time.Time{}, false
	}
	parsed, err := time.Parse(layout, remainder[offset:offset+len(layout)])
	return parsed, err == nil
}
