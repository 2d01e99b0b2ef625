package notification

import (
	"testing"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/locale"
)

func TestTestNotification_DescribesResultOfEachChannel(t *testing.T) {
	failures := []error{nil, apperror.CodeFailed.Errorf("no service", "没有服务")}
	for lang, expected := range map[locale.Language]string{locale.English: "Not sent through desktop: no service. Sent through ui.", locale.Chinese: "未能通过 desktop 发送：没有服务。已通过 ui 发送。"} {
		if actual := summarizeTestSends([]heartbeat.Channel{heartbeat.ChannelUI, heartbeat.ChannelDesktop}, failures, lang); actual.OK || actual.Detail != expected {
			t.Errorf("actual %+v, expected %q", actual, expected)
		}
	}
}
