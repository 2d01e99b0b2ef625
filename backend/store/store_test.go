package store

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"systole/backend/api/chatapi"
	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
)

const testAgentID = "main"

func assertNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func assertEqual[T any](t *testing.T, label string, actual, expected T) {
	t.Helper()
	if !reflect.DeepEqual(actual, expected) {
		t.Errorf("%s: actual %+v, expected %+v", label, actual, expected)
	}
}

func openStoreAt(t *testing.T, path string) *Store {
	t.Helper()
	s, err := Open(path)
	assertNoError(t, err)
	t.Cleanup(func() { assertNoError(t, s.Close()) })
	return s
}

func openTestStore(t *testing.T) *Store {
	t.Helper()
	return openStoreAt(t, filepath.Join(t.TempDir(), "systole.db"))
}

// createDatabase runs script on a new database without applying migrations, and returns its path.
func createDatabase(t *testing.T, script string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "systole.db")
	db, err := sql.Open("sqlite3", path)
	assertNoError(t, err)
	_, err = db.Exec(script)
	assertNoError(t, errors.Join(err, db.Close()))
	return path
}

func TestOpen_MigratesFormat4WithoutLosingRows(t *testing.T) {
	script, err := os.ReadFile("testdata/format-4/systole.sql")
	assertNoError(t, err)
	s := openStoreAt(t, createDatabase(t, string(script)))
	assertNoError(t, s.ValidateCopy())

	version, err := queryOrZero[int](s, "PRAGMA user_version")
	assertNoError(t, err)
	assertEqual(t, "schema version", version, GetSchemaVersion())
	tables, err := queryRows[string](s, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'")
	assertNoError(t, err)
	for _, table := range tables {
		rowCount, err := queryOrZero[int](s, "SELECT count(*) FROM "+table)
		assertNoError(t, err)
		assertEqual(t, "rows in "+table, rowCount, strings.Count(string(script), "INSERT INTO "+table+" VALUES"))
	}
}

func TestOpen_RejectsUnusableDatabaseWithoutModifyingIt(t *testing.T) {
	corruptPath := filepath.Join(t.TempDir(), "corrupt.db")
	assertNoError(t, os.WriteFile(corruptPath, bytes.Repeat([]byte("not a database "), 100), 0o600))
	newerPath := createDatabase(t, fmt.Sprintf("PRAGMA user_version = %d", GetSchemaVersion()+1))

	for path, expectedMessage := range map[string]string{corruptPath: "is damaged", newerPath: "newer than this program"} {
		before, err := os.ReadFile(path)
		assertNoError(t, err)
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), expectedMessage) {
			t.Errorf("actual error %v, expected %q", err, expectedMessage)
		}
		after, err := os.ReadFile(path)
		assertNoError(t, err)
		assertEqual(t, "file is unchanged", bytes.Equal(after, before), true)
	}
}

func TestRunInTransaction_RollsBackNestedWrites(t *testing.T) {
	s := openTestStore(t)
	errAbort := errors.New("abort")
	err := s.RunInTransaction(func(tx *Store) error {
		assertNoError(t, tx.SaveTask(&Task{AgentID: testAgentID}))
		return errAbort
	})
	assertEqual(t, "error", err, errAbort)
	_, err = s.GetTask(testAgentID, 1)
	assertEqual(t, "error code", apperror.From(err).Code, apperror.CodeNotFound)
}

func TestRecordKind_ConcurrentUpdatesAreNotLost(t *testing.T) {
	const counters, writerCount = RecordKind[int]("counter"), 10
	s := openTestStore(t)
	var writers sync.WaitGroup
	for range writerCount {
		writers.Go(func() {
			if err := counters.Update(s, testAgentID, "runs", func(count *int) { *count++ }); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	actual, err := counters.GetAll(s, testAgentID)
	assertNoError(t, err)
	assertEqual(t, "records", actual, map[string]int{"runs": writerCount})
}

func TestAddUsage_SumsEveryCounter(t *testing.T) {
	s := openTestStore(t)
	usage := heartbeat.Usage{Requests: 1, InputTokens: 100, OutputTokens: 20, CachedTokens: 60, ReasoningTokens: 5}
	estimatedUsage := usage
	estimatedUsage.Estimated = true
	assertNoError(t, s.AddUsage(testAgentID, heartbeat.DayUsage{Day: "2027-01-04", Usage: estimatedUsage, Beats: 2, ZeroTokenBeats: 1}))
	assertNoError(t, s.AddUsage(testAgentID, heartbeat.DayUsage{Day: "2027-01-04", Usage: usage, Beats: 3, ZeroTokenBeats: 2}))

	actual, err := s.GetDayUsage(testAgentID, "2027-01-04")
	assertNoError(t, err)
	assertEqual(t, "usage", actual, heartbeat.DayUsage{Day: "2027-01-04", Usage: usage.Add(estimatedUsage), Beats: 5, ZeroTokenBeats: 3})
	actual, err = s.GetDayUsage("other", "2027-01-04")
	assertNoError(t, err)
	assertEqual(t, "usage of another agent", actual, heartbeat.DayUsage{Day: "2027-01-04"})
}

func TestSaveChatMessage_StoresProviderData(t *testing.T) {
	s := openTestStore(t)
	conversation := chatapi.Conversation{AgentID: testAgentID}
	assertNoError(t, s.SaveConversation(&conversation))
	message := chatapi.Message{AgentID: testAgentID, ConversationID: conversation.ID, Text: "Done.", ProviderData: `{"signature":"abc"}`}
	assertNoError(t, s.SaveChatMessage(&message))
	actual, err := s.ListChatMessages(conversation.ID, 0)
	assertNoError(t, err)
	assertEqual(t, "messages", actual, []chatapi.Message{message})
}

func TestHistory_FiltersPagesAndPrunes(t *testing.T) {
	const idleCount = historyScanPageSize + pruneBatchSize
	s := openTestStore(t)
	failed := &heartbeat.Result{AgentID: testAgentID, Outcome: heartbeat.OutcomeFailed}
	replied := &heartbeat.Result{AgentID: testAgentID, Replies: []string{"Disk FULL"}, Usage: heartbeat.Usage{Requests: 1}}
	results := []*heartbeat.Result{failed, replied}
	for range idleCount {
		results = append(results, &heartbeat.Result{AgentID: testAgentID})
	}
	assertNoError(t, s.AddResults(results...))
	listIDs := func(query heartbeat.HistoryQuery) (ids []int64) {
		page, err := s.ListResults(testAgentID, query)
		assertNoError(t, err)
		for _, result := range page {
			ids = append(ids, result.ID)
		}
		return ids
	}
	assertEqual(t, "default page size", len(listIDs(heartbeat.HistoryQuery{})), defaultHistoryLimit)
	assertEqual(t, "failed", listIDs(heartbeat.HistoryQuery{Filter: "failed"}), []int64{failed.ID})
	assertEqual(t, "model", listIDs(heartbeat.HistoryQuery{Filter: "model"}), []int64{replied.ID})
	assertEqual(t, "search", listIDs(heartbeat.HistoryQuery{Search: "disk Full"}), []int64{replied.ID})
	assertEqual(t, "next page", listIDs(heartbeat.HistoryQuery{Before: replied.ID}), []int64{failed.ID})

	visitCount := 0
	assertNoError(t, s.ForEachResult(testAgentID, func(heartbeat.Result) error {
		visitCount++
		return nil
	}))
	assertEqual(t, "visited results", visitCount, len(results))

	var lastID int64
	for range idleCount/pruneBatchSize + 1 {
		var err error
		lastID, err = s.PruneRows(NewIdleBeatsRule(), testAgentID, 1, lastID)
		assertNoError(t, err)
	}
	assertEqual(t, "last pruned ID", lastID, 0)
	assertEqual(t, "results after pruning", listIDs(heartbeat.HistoryQuery{}), []int64{replied.ID, failed.ID})
}

func TestDeliveries_RetryAndComplete(t *testing.T) {
	s := openTestStore(t)
	alert := heartbeat.Alert{AgentID: testAgentID, State: heartbeat.AlertOpen}
	assertNoError(t, s.SaveAlert(&alert))
	for range 2 {
		assertNoError(t, s.AddDeliveries([]heartbeat.Delivery{{AgentID: testAgentID, AlertID: alert.ID, Channel: heartbeat.ChannelUI, DueAt: 10}}))
	}
	listDue := func(now instant.Time) []heartbeat.Delivery {
		deliveries, err := s.ListDueDeliveries(testAgentID, now)
		assertNoError(t, err)
		return deliveries
	}
	deliveries := listDue(10)
	assertEqual(t, "deliveries per alert and channel", len(deliveries), 1)

	assertNoError(t, s.PostponeDeliveries(deliveries, 20, "timeout"))
	assertNoError(t, s.PostponeDeliveries(deliveries, 30, ""))
	assertEqual(t, "deliveries due before the retry", len(listDue(29)), 0)
	assertEqual(t, "attempts", listDue(30)[0].Attempts, 1)
	assertEqual(t, "last error", listDue(30)[0].LastError, "timeout")

	assertNoError(t, s.MarkDelivered(deliveries, 40))
	assertEqual(t, "deliveries after success", len(listDue(100)), 0)
	alert, err := s.GetAlert(testAgentID, alert.ID)
	assertNoError(t, err)
	assertEqual(t, "sent time", alert.SentAt, 40)
}

func TestListTasks_OrdersSectionsAndAppliesLimit(t *testing.T) {
	s := openTestStore(t)
	for _, task := range []Task{{Title: "done", DoneAt: 5}, {Title: "undated"}, {Title: "later", Due: 20}, {Title: "sooner", Due: 10}} {
		task.AgentID = testAgentID
		assertNoError(t, s.SaveTask(&task))
	}
	listTitles := func(includeDone bool, limit int) (titles []string) {
		tasks, err := s.ListTasks(testAgentID, includeDone, limit)
		assertNoError(t, err)
		for _, task := range tasks {
			titles = append(titles, task.Title)
		}
		return titles
	}
	assertEqual(t, "all", listTitles(true, 0), []string{"sooner", "later", "undated", "done"})
	assertEqual(t, "pending", listTitles(false, 0), []string{"sooner", "later", "undated"})
	assertEqual(t, "limited", listTitles(true, 2), []string{"sooner", "later"})
	counts, err := s.CountTasks(testAgentID, 15)
	assertNoError(t, err)
	assertEqual(t, "counts", counts, TaskCounts{Pending: 3, Overdue: 1, Oldest: "sooner"})
}

func TestAddOffer_SkipsDuplicates(t *testing.T) {
	s := openTestStore(t)
	assertNoError(t, s.SaveTask(&Task{AgentID: testAgentID, Title: "Renew passport", Due: 900, CreatedAt: 100}))
	for _, testCase := range []struct {
		name     string
		offer    Offer
		expected bool
	}{
		{"same title and due time as a task", Offer{Title: "passport", Due: 900, QuotedAt: 200}, false},
		{"same due time, task created after the quote", Offer{Title: "Travel", Due: 900, QuotedAt: 50}, false},
		{"only the title matches", Offer{Title: "passport", Due: 800, QuotedAt: 200}, true},
		{"repeated offer", Offer{Title: "passport", Due: 800, QuotedAt: 300}, false},
	} {
		testCase.offer.AgentID = testAgentID
		added, err := s.AddOffer(testCase.offer)
		assertNoError(t, err)
		assertEqual(t, testCase.name, added, testCase.expected)
	}
}

func TestSaveGrant_RevokingMCPToolDeletesItemGrants(t *testing.T) {
	s := openTestStore(t)
	request := grantapi.Grant{AgentID: testAgentID, Kind: heartbeat.RefMCP, Target: "calendar/add", State: grantapi.StateApproved, Mode: grantapi.ModeAction}
	toolGrant, err := s.GetOrCreateGrant(request)
	assertNoError(t, err)
	request.ItemID = "item"
	itemGrant, err := s.GetOrCreateItemGrant(request)
	assertNoError(t, err)
	assertEqual(t, "item grant is a separate row", itemGrant.ID != toolGrant.ID, true)

	toolGrant.State = grantapi.StateRevoked
	assertNoError(t, s.SaveGrant(&toolGrant))
	grants, err := s.ListGrants(testAgentID, true)
	assertNoError(t, err)
	assertEqual(t, "grants", grants, []grantapi.Grant{toolGrant})
}

func TestMoveWorkspace_UpdatesConfigRowsAndRecords(t *testing.T) {
	const states = RecordKind[string]("state")
	s := openTestStore(t)
	assertNoError(t, s.SaveAgent(Agent{ID: testAgentID, Config: heartbeat.Config{Workspace: "/old"}}))
	assertNoError(t, s.MarkMessagesSeen("/old", []int64{7}))
	assertNoError(t, states.Put(s, "/old", "sync", "complete"))
	assertNoError(t, s.MoveWorkspace("/old", "/new"))

	agent, err := s.GetAgent(testAgentID)
	assertNoError(t, err)
	assertEqual(t, "workspace", agent.Config.Workspace, "/new")
	seenIDs, err := s.FilterSeenMessages("/new", []int64{7, 8})
	assertNoError(t, err)
	assertEqual(t, "seen messages", seenIDs, []int64{7})
	state, err := states.Get(s, "/new", "sync")
	assertNoError(t, err)
	assertEqual(t, "record", state, "complete")
}
