package memory

import (
	"fmt"
	"testing"
	"time"

	"systole/backend/base/instant"
	"systole/backend/service/memory/offer"
	"systole/backend/store"
)

func TestFindOffers_AcceptsOnlyRemindersAndCommitments(t *testing.T) {
	env := newTestEnv(t)
	manager := offer.NewManager(&env.Files)
	for message, expected := range map[string]string{
		"I need to renew my passport before 20 March":                 "I need to renew my passport, 03-19 09:00",
		"我得在周五之前交报告":                                                  "我得交报告, 03-05 09:00",
		"Remind me to send it before 5pm tomorrow":                    "send it, 03-03 16:00",
		"Remind me on Friday to stretch before running":               "stretch before running, 03-06 09:00",
		"Fine. Remind me tomorrow at 9 to call Dr. Smith. Thanks":     "call Dr. Smith, 03-03 09:00",
		"Remind me on Friday to ask whether the flight was cancelled": "ask whether the flight was cancelled, 03-06 09:00",
		"I have a dentist appointment on Friday at 3pm":               "I have a dentist appointment, 03-06 15:00",
		"记得周五交报告":                                                     "交报告, 03-06 09:00",

		"I will not attend the meeting on Friday":            "",
		"I have a question about the cron that fires at 5pm": "",
		"I have a meeting that was cancelled on Monday":      "",
		"Do I need to come on Friday?":                       "",
		"我觉得下午3点的会没必要":                                       "",
		"我觉得明天下午3点的会很长":                                      "",
		"记得上次周一那个bug吗":                                       "",
	} {
		actual := ""
		for _, foundOffer := range manager.FindOffers([]store.TranscriptTurn{{IsUser: true, At: instant.FromTime(mondayNoon), Text: message}}, nil) {
			actual += foundOffer.Title + foundOffer.Due.In(mondayNoon.Location()).Format(", 01-02 15:04")
		}
		if actual != expected {
			t.Errorf("%s: actual %q, expected %q", message, actual, expected)
		}
	}
}

func TestOffers_AreDatedFromMessageTime(t *testing.T) {
	env := newTestEnv(t)
	env.server.SetReplyText(`{"summary": "Plans.", "commitments": ["周五交季度报告", "Tomorrow at 9 wire the money"]}`)
	env.startConversation("s1", mondayNoon.AddDate(0, 0, -1), "Hello. Remind me in 3 days to call Lin. Remind me at 2pm today to eat. Don't remind me on Friday to run. The shop opens tomorrow at 9pm.",
		"Remind me on Friday to sleep", "新话题。周五交季度报告。")
	env.assertEqual(env.runSync().Offers, 2)
	offers, _ := env.ListOffers()
	env.assertEqual([]any{offers[0].Title, offers[0].Due.In(time.UTC).Day(), offers[1].Title, offers[1].Due.In(time.UTC).Day()}, "[call Lin 4 交季度报告 6]")
	for range 2 {
		_, err := env.DecideOffer(offers[0].ID, "accept")
		env.requireNoError(err)
	}
	tasks, _ := env.Store.ListTasks("main", true, 0)
	env.assertEqual([]any{len(tasks), tasks[0].FireAt}, []any{1, offers[0].Due})
	env.now = env.now.AddDate(0, 0, 7)
	_, err := env.DecideOffer(offers[1].ID, "accept")
	offers, _ = env.ListOffers()
	env.assertContains(fmt.Sprint(len(offers), " ", err), "0 the time of offer")
}

func TestOffers_OmitExistingReminder(t *testing.T) {
	env := newTestEnv(t)
	due := instant.FromTime(mondayNoon.AddDate(0, 0, 1))
	env.requireNoError(env.Store.SaveTask(&store.Task{AgentID: "main", Title: "Phone Ann", Due: due, CreatedAt: instant.FromTime(mondayNoon) + 2000}))
	env.startConversation("s1", mondayNoon, "Remind me tomorrow at noon to call Ann. Remind me on Friday to pay the rent")
	env.runSync()
	offers, _ := env.ListOffers()
	env.assertEqual(fmt.Sprint(len(offers), offers[0].Title), "1pay the rent")
}
