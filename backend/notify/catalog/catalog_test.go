package catalog

import (
	"maps"
	"strings"
	"testing"

	"systole/backend/api/channelapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/notify"
)

func TestApplyRequest_NamesInvalidFieldsWithoutQuotingValues(t *testing.T) {
	for _, testCase := range []struct {
		kind           string
		values         notify.Values
		expectedFields string
	}{
		{"https://hooks.example/PRIVATE", nil, "kind"},
		{"feishu", nil, "url"},
		{"Lark", notify.Values{"url": "open.feishu.cn/PRIVATE", "secret": "PRI VATE"}, "url secret"},
		{"slack", notify.Values{"url": "http://hooks.example/PRIVATE"}, "url"},
		{"企业微信", notify.Values{"url": "https://a.example/PRIVATE\nb", "colour": "red"}, "url colour"},
		{"telegram", notify.Values{"token": "PRIVATE/../x", "chat_id": "me", "server": "https://a.example/bot1:PRIVATE"}, "token chat_id server"},
		{"ntfy", notify.Values{"topic": "https://ntfy.example/PRIVATE", "server": "https://u:PRIVATE@ntfy.example"}, "topic server"},
		{"email", notify.Values{"server": "smtp://PRIVATE", "to": "a@example.com，b@example.com x", "username": "me", "security": "ssl"}, "server to from username security"},
		{"webhook", notify.Values{"url": "http://nas.example/PRIVATE", "secret": "whsec_PRIVATE!"}, "secret"},
	} {
		_, _, err := ApplyRequest(notify.Channel{}, nil, channelapi.ChannelRequest{Kind: testCase.kind, Values: testCase.values})
		var actualFields []string
		for _, fieldError := range apperror.From(err).Fields {
			actualFields = append(actualFields, fieldError.Field)
		}
		if strings.Join(actualFields, " ") != testCase.expectedFields || strings.Contains(err.Error(), "PRIVATE") {
			t.Errorf("%s: expected errors for %s, actual %v", testCase.kind, testCase.expectedFields, err)
		}
	}
}

func TestApplyRequest_KeepsSecretsUnlessServerChanges(t *testing.T) {
	channel, secrets, _ := ApplyRequest(notify.Channel{}, nil, channelapi.ChannelRequest{Kind: "ntfy", MinUrgency: "High", Values: notify.Values{"topic": " t \r\n", "token": "k"}})

	updated, updatedSecrets, err := ApplyRequest(channel, secrets, channelapi.ChannelRequest{Values: notify.Values{"token": "", "server": "https://ntfy.sh"}})
	if err != nil || !maps.Equal(updatedSecrets, notify.Values{"topic": "t"}) {
		t.Fatal(updatedSecrets, err)
	}
	if updated.MinUrgency != heartbeat.UrgencyHigh || len(updated.Values) != 1 {
		t.Fatal(updated)
	}

	_, _, err = ApplyRequest(channel, secrets, channelapi.ChannelRequest{Values: notify.Values{"topic": "t", "server": "https://other.example"}})
	if err == nil || !strings.Contains(err.Error(), "token: must be given again") {
		t.Fatal(err)
	}
}

func TestSelectChannels_MatchesNameKindOrRecipient(t *testing.T) {
	channels := map[string]notify.Channel{
		"team":   {Kind: "feishu"},
		"home":   {Kind: "feishu"},
		"me":     {Kind: "telegram", Values: notify.Values{"chat_id": "123"}},
		"family": {Kind: "telegram", Values: notify.Values{"chat_id": "-100"}},
		"mail":   {Kind: "email", Values: notify.Values{"to": "A <a@example.com>, b@example.com"}},
	}
	for target, expected := range map[string]string{
		"telegram:123": "me", "Telegram： 123": "me", "telegram:group:-100": "family", "telegram": "family me", "telegram:12": "",
		"feishu:ou_x": "home team", "lark:team": "team", "home": "home", "email:A@example.com": "mail", "email:c@example.com": "", "discord:1": "", "slack": "",
	} {
		if actual := strings.Join(SelectChannels(channels, target), " "); actual != expected {
			t.Errorf("%q selects %q, expected %q", target, actual, expected)
		}
	}
}
