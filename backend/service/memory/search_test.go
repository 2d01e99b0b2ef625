package memory

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"systole/backend/service/memory/notes"
	"systole/backend/service/memory/notetext"
)

func TestSearch_MatchesAllWordsIgnoringCaseAndWidth(t *testing.T) {
	env, externalPath := newTestEnv(t), t.TempDir()+"/secret.md"
	env.writeFile(notes.MemoryFileName, "- Prefers ＳＱＬite for the CAFE\u0301\n")
	env.writeFile(notes.GetDailyPath("2026-03-01"), "## 项目\r\n- 明天和小王开会，用 SQLite\r\n")
	env.writeFile(todayNotePath, "<!-- systole:notes -->\n"+strings.Repeat("long ", 200)+"sqlite a-b 100%\n")
	env.requireNoError(os.WriteFile(externalPath, []byte("sqlite"), 0o644))
	_ = os.Symlink(externalPath, env.Workspace.ResolvePath(notes.GetDailyPath("2026-01-01")))
	for query, expected := range map[string]string{
		"开会": "[2026-03-01:2]", "SQLITE": "[:1 2026-03-02:2 2026-03-01:2]", "小王　sqlite": "[2026-03-01:2]",
		"café": "[:1]", "a-b 100%": "[2026-03-02:2]", "notes": "[]", "会开": "[]",
	} {
		hits, err := env.Search(query, 0)
		env.requireNoError(err)
		var actual []string
		for _, hit := range hits {
			actual = append(actual, fmt.Sprint(hit.Day, ":", hit.Line))
			env.assertContains(string(notetext.AppendFolded(nil, []byte(hit.Text))), strings.Fields(strings.ToLower(query))[0])
		}
		env.assertEqual(actual, expected)
	}
}
