package checklistfile

import (
	"testing"
	"time"
)

func TestParse_ScheduledCommand(t *testing.T) {
	for text, expected := range map[string]string{
		"- Every day at 03:00 run `./backup.sh`":                                    "./backup.sh",
		"- Run `make clean` every Friday at 18:00.":                                 "make clean",
		"- Every 4 hours: `git pull --ff-only`":                                     "git pull --ff-only",
		"- Daily at 3am, back up the notes: `tar -czf n.tgz notes`":                 "tar -czf n.tgz notes",
		"- 每天 3:00 运行 `./backup.sh`":                                                "./backup.sh",
		"- 每天凌晨3点备份笔记：`./backup.sh`":                                                "./backup.sh",
		"## Backup\n- schedule: daily at 03:00\n```bash\n./backup.sh --full\n```\n": "./backup.sh --full",

		"- Run `./backup.sh`": "",
		"- Every day at 03:00 run `./backup.sh` if the disk has room":  "",
		"- Every day at 03:00 run `./backup.sh` and tell me the size":  "",
		"- Every day at 03:00 run `./a.sh`, then `./b.sh`":             "",
		"- Every hour check `df -h`":                                   "",
		"- Every day at 09:00 remind me to run `./backup.sh`":          "",
		"- Every day at 09:00 summarise `git log -5`":                  "",
		"- Every day at 03:00 run `./backup.sh`, delete the old files": "",
		"- 每天 3:00 运行 `./backup.sh`，失败就告诉我":                            "",
		"- 每天 3:00 如果磁盘快满了就运行 `./clean.sh`":                            "",
	} {
		items := Parse(text, time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)).Items
		if len(items) != 1 || items[0].Action != expected {
			t.Errorf("%q: actual %+v, expected the action %q", text, items, expected)
		}
	}
}

func TestExtractCommand_AcceptsOnlyPlainRunRequests(t *testing.T) {
	for title, expected := range map[string]string{
		"run `./backup.sh`":                 "./backup.sh",
		"`git push origin main`":            "git push origin main",
		"back up the notes with `./b.sh`":   "./b.sh",
		"执行 `make deploy`":                  "make deploy",
		"run 5 km":                          "",
		"rename `oldName` in the docs":      "",
		"don't run `./deploy.sh`":           "",
		"不要运行 `./deploy.sh`":                "",
		"run `./deploy.sh` if the CI is ok": "",
		"ask Li about `git push --force`":   "",
		"fix `./deploy.sh`":                 "",
		"delete `./old.sh`":                 "",
		"修改 `./deploy.sh`":                  "",
	} {
		if actual := ExtractCommand(title); actual != expected {
			t.Errorf("%q: actual %q, expected %q", title, actual, expected)
		}
	}
}
