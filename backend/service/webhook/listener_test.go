package webhook

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"systole/backend/api/alertapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/systemapi"
	"systole/backend/api/taskapi"
	"systole/backend/base/locale"
	"systole/backend/store"
)

type recordingEngine struct{ calls chan string }

func (e recordingEngine) Wake(_ context.Context, request alertapi.WakeRequest) (heartbeat.Alert, error) {
	if err := heartbeat.ValidateText(request.Text); err != nil {
		return heartbeat.Alert{}, err
	}
	e.calls <- fmt.Sprint(request.Agent, " ", request.Text, " ", request.Mode)
	return heartbeat.Alert{}, nil
}

func (e recordingEngine) RecordCheckIn(_ context.Context, request taskapi.CheckInRequest) (taskapi.CheckIn, error) {
	e.calls <- request.Agent + " " + request.Name
	return taskapi.CheckIn{}, nil
}

func openStore(t *testing.T) *store.Store {
	db, err := store.Open(filepath.Join(t.TempDir(), "db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

// postRequest returns the response status. headers is a comma-separated list of NAME=VALUE.
func postRequest(t *testing.T, endpoint, body, headers string) int {
	t.Helper()
	request, _ := http.NewRequest(http.MethodPost, endpoint, strings.NewReader(body))
	for header := range strings.SplitSeq(headers, ",") {
		name, value, _ := strings.Cut(header, "=")
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	return response.StatusCode
}

func TestListener_RestoresSettingsAndValidatesRequests(t *testing.T) {
	db := openStore(t)
	engine := recordingEngine{make(chan string, 10)}
	listener := Open(db, engine, true)
	if listener.httpServer != nil {
		t.Fatal("the listener is enabled by default")
	}
	configured, err := listener.ConfigureHooks(t.Context(), systemapi.WebhookListenerRequest{Enabled: true, Listen: ":0"})
	if err != nil {
		t.Fatal(err)
	}
	listener.Close()

	listener = Open(db, engine, true)
	defer listener.Close()
	state, _ := listener.GetHooks(t.Context(), heartbeat.None{})
	if state.Token != "" || !strings.HasPrefix(state.Listen, "127.0.0.1:") {
		t.Fatal(state)
	}
	bearerHeader := "Authorization=Bearer " + configured.Token
	for _, testCase := range []struct {
		path, body, headers string
		expectedStatus      int
		expectedCall        string
	}{
		{"wake", `{"text":"hi","mode":"next-heartbeat","name":"x"}`, bearerHeader, 200, "main hi next-heartbeat"},
		{"wake", "\uFEFF" + `{"text":"hi","agentId":"work"}`, "x-openclaw-token=" + configured.Token, 200, "work hi "},
		{"checkin/backup", "", bearerHeader, 200, "main backup"},
		{"wake", `{"text":"hi"}`, "Authorization=Bearer wrong", 401, ""},
		{"wake?token=" + configured.Token, `{"text":"hi"}`, "A=b", 401, ""},
		{"wake", `{"text":"hi"}`, bearerHeader + ",Origin=https://page.test", 403, ""},
		{"wake", `{"text":"hi"}`, bearerHeader + ",Host=page.test", 403, ""},
		{"wake", `{"text":" "}`, bearerHeader, 400, ""},
		{"wake", `text=hi`, bearerHeader, 400, ""},
		{"wake", `{"text":"` + strings.Repeat("x", heartbeat.MaxTextBytes) + `"}`, bearerHeader, 413, ""},
	} {
		actualStatus := postRequest(t, "http://"+state.Listen+"/hooks/"+testCase.path, testCase.body, testCase.headers)
		actualCall := ""
		if len(engine.calls) > 0 {
			actualCall = <-engine.calls
		}
		if actualStatus != testCase.expectedStatus || actualCall != testCase.expectedCall {
			t.Errorf("%s with %s: status %d, call %q", testCase.path, testCase.headers, actualStatus, actualCall)
		}
	}
}

func TestDiagnose_LocalizesProblem(t *testing.T) {
	listener := Open(openStore(t), recordingEngine{}, false)
	if _, err := listener.ConfigureHooks(t.Context(), systemapi.WebhookListenerRequest{Enabled: true}); err != nil {
		t.Fatal(err)
	}
	if actual := listener.Diagnose(locale.Chinese); len(actual) != 1 || actual[0].Detail != "引擎未运行" {
		t.Errorf("diagnostics are %+v", actual)
	}
}
