package checklistfile

import (
	"slices"
	"strings"
	"testing"
)

func TestParse_SeparatesSourcesFromActions(t *testing.T) {
	for _, testCase := range []struct {
		text, sources string
		actions       []Action
	}{
		{"- Run `./status.sh`. If it is down, restart it with `./restart.sh`.", "./status.sh", []Action{{"./restart.sh", "If it is down"}}},
		{"- Run `./status.sh`\n- If it is down, run `./up.sh`", "./status.sh", []Action{{"./up.sh", "If it is down"}}},
		{"- If `./a.sh` fails run `./b.sh`", "./a.sh", []Action{{"./b.sh", "If `./a.sh` fails"}}},
		{"- Check `./a.sh` passes; otherwise `./b.sh`", "./a.sh", []Action{{"./b.sh", "otherwise"}}},
		{"- Check `df -h`, and run `./b.sh` if the disk is full", "df -h", []Action{{"./b.sh", "if the disk is full"}}},
		{"- Run `./a.sh`\n  - If it fails:\n    - `./b.sh`\n    - `tail -n 5 b.log`", "./a.sh", []Action{{"./b.sh", "If it fails"}, {"tail -n 5 b.log", "If it fails"}}},
		{"## Web\n```sh\n./a.sh\n```\nIf it prints DOWN:\n```sh\n./b.sh\n```", "./a.sh", []Action{{"./b.sh", "If it prints DOWN"}}},
		{"## Web\n1. Run `./a.sh`\n2. If it fails, run `./b.sh`\n3. Then run `./c.sh`", "./a.sh", []Action{{"./b.sh", "If it fails"}, {"./c.sh", "If it fails"}}},
		{"## If the site is down\n- Run `./b.sh`", "", []Action{{"./b.sh", "If the site is down"}}},
		{"| Check | Command | On failure |\n|-|-|-|\n| Web | `./a.sh` | `./b.sh` |", "./a.sh", []Action{{"./b.sh", "On failure"}}},
		{"- 运行 `./a.sh`，如果挂了就用 `./b.sh` 重启", "./a.sh", []Action{{"./b.sh", "如果挂了"}}},
		{"- 执行 `./a.sh`，没有输出则执行 `./b.sh`", "./a.sh", []Action{{"./b.sh", "没有输出"}}},
		{"- 执行 `./a.sh`，失败时运行 `./b.sh`，否则运行 `./c.sh`", "./a.sh", []Action{{"./b.sh", "失败时"}, {"./c.sh", "否则"}}},
		{"- Run `./a.sh`. Stop here when healthy. Run `./restart.sh`", "./a.sh", []Action{{"./restart.sh", ""}}},
		{"- Run `./a.sh`\n  - Not running → `./b.sh`", "./a.sh", []Action{{"./b.sh", "not running"}}},
		{"- Check the queue and wake the worker with `./poke.sh`", "", []Action{{"./poke.sh", ""}}},
		{"- Run `date >> seen.md` and `git status`", "git status", []Action{{"date >> seen.md", ""}}},
		{"- Check `git status`, then run `git push`", "git status", []Action{{"git push", ""}}},
		{"- Daily at 03:00 run `./backup.sh`", "", []Action{{"./backup.sh", ""}}},
		{"- Tell me if `mytool status` shows errors", "mytool status", nil},
		{"- Check if the site is up with `./a.sh`", "./a.sh", nil},
		{"- Run `./a.sh`, if it fails tell me. Also check `./b.sh`", "./a.sh,./b.sh", nil},
		{"- Gateway alive? `./a.sh`", "./a.sh", nil},
		{"- 每次心跳时用 `./a.sh` 检查就绪状态，异常就告诉我", "./a.sh", nil},
		{"## Feed\nIf 4+ hours since last check:\n1. Run `./a.sh`", "./a.sh", nil},
		{"- probe: run make clean", "make clean", nil},
	} {
		item := parseSingleItem(t, testCase.text)
		if strings.Join(item.Commands, ",") != testCase.sources || !slices.Equal(item.Actions, testCase.actions) {
			t.Errorf("%q: sources %q, actions %q", testCase.text, item.Commands, item.Actions)
		}
	}
}

func TestClassifyCommand_ReturnsGreatestEffect(t *testing.T) {
	for expected, commands := range map[commandEffect][]string{
		effectReadOnly: {
			"df -h | grep nas", "cd app && git -C . status --short 2>&1", "curl -sS -o /dev/null -w '%{http_code}' https://a.example || echo DOWN",
			"docker compose ps", "kubectl -n prod get pods", `find . -name "*.log" -mtime +3`, "tail -n 5 $HOME/a.log 2>/dev/null", "git log -1 push",
		},
		effectUnknown: {
			"", "./status.sh", "./ls", "python3 a.py", "ls 'unclosed", "PATH=. ls", "ls() { ./x; }; ls", "git -c core.pager=x log", "curl $ARGS",
			"echo $(./x)", "find . -exec ./x {} +", "sudo ls", "awk '{print}' a", "sed -n 1p a", "printf -v PATH .", "git fetch",
			"find . -{delete,print}", "find *", "((PATH=1)); ls",
		},
		effectMutating: {
			"ls > a", "ls >& a", "printf x >> MEMORY.md", "ls; rm a", "echo `rm a`", "git add -A && git commit -m x", "sudo systemctl restart nginx",
			"curl -sXPOST https://a.example", "curl -so a https://a.example", "find . -delete", `find . -de\lete`, "ls | xargs rm", "sed -i s/a/b/ a",
			"docker compose up -d", "ls | tee a", "sort --out=a b", "ssh host 'pm2 restart all'",
		},
	} {
		for _, command := range commands {
			if actual := classifyCommand(command); actual != expected || IsReadOnlyCommand(command) != (expected == effectReadOnly) {
				t.Errorf("%q: actual effect %d, expected %d", command, actual, expected)
			}
		}
	}
}
