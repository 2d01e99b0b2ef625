package chat

import "testing"

func TestIsUsableSummary_RejectsEmptyRepliesAndRefusals(t *testing.T) {
	for reply, expected := range map[string]bool{
		"": false, "HEARTBEAT_OK": false, "**NO_REPLY**": false, "All clear.": false, "一切正常 HEARTBEAT_OK": false, "{}": false, `{"summary": null}`: false,
		"I’m sorry, but I can't help with that.": false, "很抱歉，我无法完成这个请求。": false,
		"The user cannot come on Friday, and is sorry.": true, "用户无法参加周五的会议。": true, "They asked what HEARTBEAT_OK means.": true,
	} {
		if isUsableSummary(reply) != expected {
			t.Errorf("%q: expected %v", reply, expected)
		}
	}
}
