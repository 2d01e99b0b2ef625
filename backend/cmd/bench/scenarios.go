package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

const (
	beatInterval = 30 * time.Minute
	beatsPerDay  = 48
	beatsPerWeek = 7 * beatsPerDay
)

// weekStart is a Monday.
var weekStart = time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)

func getBeatTime(beatIndex int) time.Time {
	return weekStart.Add(time.Duration(beatIndex) * beatInterval)
}

// weekScenario is a workspace and the changes to it during one week.
type weekScenario struct {
	name, target string
	checklist    string
	files        map[string]string
	// changes maps a beat index to the change that is applied before that beat.
	changes map[int]fileChange
	// hasRecheckTimes makes the fake model return re-check times for clock-dependent items.
	hasRecheckTimes bool
	// growingLog, if set, returns the content of access.log before a beat.
	growingLog func(beatIndex int) string
}

// fileChange sets file to its initial content followed by line.
type fileChange struct {
	file, line string
	// isProblem is true if the next beat must raise an alert that contains line.
	isProblem bool
}

func (w weekScenario) writeWorkspace(directory string) {
	writeFile(directory, "HEARTBEAT.md", w.checklist)
	for name, text := range w.files {
		writeFile(directory, name, text)
	}
}

func newTypicalWeek() weekScenario {
	return weekScenario{
		name: "A typical week: five items, 12 changes", target: "43,000",
		checklist: `# Heartbeat

- Check logs/backup.log and tell me if last night's backup failed
- Look at ci/status.txt for broken builds on the main branch
- Go through inbox.md for anything that needs an answer from me
- Make sure no payment in invoices.csv has bounced
- See whether the photo importer is healthy
`,
		files: map[string]string{
			"logs/backup.log": "02:00:01 starting backup of home\n02:00:02 scanning 48211 files\n02:04:40 uploaded 1.2 GB in 312 chunks\n02:04:55 pruned 2 old snapshots\n02:04:56 snapshot saved\n",
			"ci/status.txt":   "main: lint passed\nmain: unit tests passed\nmain: browser tests passed\nrelease: build passed\n",
			"inbox.md":        "# Inbox\n\n- Newsletter: this month in gardening\n- Receipt from the bookshop\n- Library: your reservation is ready\n- Team lunch photos\n",
			"invoices.csv":    "number,client,amount,state\n101,North Mill,1200,paid\n102,Harbour Cafe,340,paid\n103,Oak School,860,sent\n",
			"importer.log":    "watching the camera folder\nimported 14 photos\nthumbnails done\nidle\n",
		},
		changes: map[int]fileChange{
			17: {"inbox.md", "- Invitation to the spring fair", false}, 53: {"logs/backup.log", "02:05:10 verify FAILED: disk full", true},
			70: {"logs/backup.log", "10:40:00 verify passed", false}, 101: {"ci/status.txt", "main: deploy FAILED", true},
			107: {"ci/status.txt", "main: deploy passed", false}, 140: {"invoices.csv", "104,North Mill,500,sent", false},
			175: {"importer.log", "import FAILED: card unreadable", true}, 199: {"importer.log", "imported 3 photos", false},
			230: {"inbox.md", "- Water bill, paid by direct debit", false}, 261: {"invoices.csv", "104,North Mill,500,payment FAILED", true},
			290: {"invoices.csv", "104,North Mill,500,paid", false}, 322: {"inbox.md", "- Parcel delivery FAILED, reply to rebook", true},
		},
	}
}

// withRandomChanges returns w with count evenly spaced changes to random files. Every tenth change is a problem,
// which the next change fixes.
func (w weekScenario) withRandomChanges(count int) weekScenario {
	random := rand.New(rand.NewPCG(1, 2))
	fileNames := slices.Sorted(maps.Keys(w.files))
	w.changes = map[int]fileChange{}
	var previous fileChange
	for i := range count {
		change := fileChange{file: fileNames[random.IntN(len(fileNames))], line: fmt.Sprint("entry ", i, " recorded")}
		if previous.isProblem {
			change.file = previous.file
		} else if i%10 == 5 {
			change.line = fmt.Sprint("entry ", i, " FAILED")
			change.isProblem = true
		}
		beatIndex := 1 + i*(beatsPerWeek-1)/count
		w.changes[beatIndex] = change
		previous = change
	}
	return w
}

func newBusyWeek() weekScenario {
	scenario := newTypicalWeek().withRandomChanges(168)
	scenario.name = "A busy week: a change every hour"
	scenario.target = ""
	return scenario
}

// newClockDependentWeek adds a daily meeting at 16:00, which must be reported two hours earlier.
func newClockDependentWeek(hasRecheckTimes bool) weekScenario {
	const warningBeatOfDay = 28 // 14:00
	scenario := newTypicalWeek()
	scenario.name = "With a clock-dependent item; the model gives no re-check time"
	if hasRecheckTimes {
		scenario.name = "With a clock-dependent item; the model gives re-check times"
	}
	scenario.target = ""
	scenario.hasRecheckTimes = hasRecheckTimes
	scenario.checklist += "- Warn me when something in calendar.md is due within two hours\n"
	for day := range 7 {
		beatIndex := day*beatsPerDay + warningBeatOfDay
		line := fmt.Sprint("- Meeting ", day, " due ", getBeatTime(beatIndex).Add(2*time.Hour).Format("2006-01-02 15:04"))
		scenario.files["calendar.md"] += line + "\n"
		scenario.changes[beatIndex] = fileChange{line: line, isProblem: true}
	}
	return scenario
}

func newLongChecklistWeek() weekScenario {
	scenario := weekScenario{name: "200 items, 12 changes", files: map[string]string{}}
	var lines []string
	for i := range 200 {
		name := fmt.Sprintf("services/s%03d.log", i)
		lines = append(lines, "- Check "+name+" for failures")
		scenario.files[name] = "started\nlistening\nhealthy\n"
	}
	scenario.checklist = strings.Join(lines, "\n")
	return scenario.withRandomChanges(12)
}

// newGrowingLogWeek is the typical week with one log that gains five ordinary lines before every beat.
func newGrowingLogWeek() weekScenario {
	const linesPerBeat = 5
	scenario := newTypicalWeek()
	scenario.name = "One log gains five lines on every beat"
	scenario.checklist += "- Tell me about server errors in access.log\n"
	scenario.growingLog = func(beatIndex int) string {
		var log strings.Builder
		for line := range (beatIndex + 1) * linesPerBeat {
			fmt.Fprintf(&log, "%s GET /items/%d 200 %d bytes\n", getBeatTime(line/linesPerBeat).Format(time.DateTime), line*37%1000, 500+line*91%4000)
		}
		return log.String()
	}
	return scenario
}
