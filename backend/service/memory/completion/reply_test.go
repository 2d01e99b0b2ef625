package completion

import "testing"

func TestIsEmptyResultReply_MatchesOnlyWholeReply(t *testing.T) {
	for reply, expected := range map[string]bool{
		"Nothing to keep.": true, "There is nothing worth noting.": true, "No changes.": true, "没有值得记录的内容。": true, "无": true,
		"没有新增依赖，用户决定用 SQLite。": false, "No changes were made to prod; user chose SQLite.": false,
	} {
		if isEmptyResultReply(reply) != expected {
			t.Errorf("%q: expected %t", reply, expected)
		}
	}
}
