package service

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"systole/backend/api/heartbeat"
	"systole/backend/platform/proxy"
	"systole/backend/store"
)

type memorySecretStore map[string]string

func (s memorySecretStore) Put(name, value string) (string, error) {
	s[name] = value
	return "file", nil
}
func (s memorySecretStore) Get(name, _ string) (string, error) { return s[name], nil }
func (s memorySecretStore) Delete(name, _ string) error {
	delete(s, name)
	return nil
}

func TestNewAgentTransport_SendsPasswordOnlyToItsProxy(t *testing.T) {
	var authorizations []string
	proxyServer := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		authorizations = append(authorizations, r.Header.Get("Proxy-Authorization"))
	}))
	defer proxyServer.Close()
	db, err := store.Open(filepath.Join(t.TempDir(), "systole.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	secrets := memorySecretStore{}
	runtime := NewRuntime(t.Context(), Options{Store: db, Secrets: secrets, Transport: proxy.Resolver{}.NewTransport(&http.Transport{})})
	agent := store.Agent{ID: "main"}
	sendWithSetting := func(setting string) error {
		if agent.Config, err = agent.Config.ApplyPatch(heartbeat.Patch{"proxy.url": setting}); err != nil {
			return err
		}
		if err := runtime.SaveProxyPassword(agent.ID, setting); err != nil {
			return err
		}
		response, err := (&http.Client{Transport: runtime.NewAgentTransport(agent)}).Get("http://model.example/")
		if err != nil {
			return err
		}
		return response.Body.Close()
	}

	address := proxyServer.Listener.Addr().String()
	maskedURL := "http://ann:xxxxx@" + address
	expected := "Basic " + base64.StdEncoding.EncodeToString([]byte("ann:p@ss"))
	for i, setting := range []string{"http://ann:p%40ss@" + address, maskedURL} {
		if err := sendWithSetting(setting); err != nil || authorizations[i] != expected || agent.Config.Proxy.URL != maskedURL {
			t.Fatalf("setting %d: error %v, authorizations %q, stored value %q", i, err, authorizations, agent.Config.Proxy.URL)
		}
	}
	if err := sendWithSetting("http://bob:xxxxx@" + address); err == nil || !strings.Contains(err.Error(), "is not stored") {
		t.Fatalf("a mask for another user: actual error %v", err)
	}
	if err := sendWithSetting(address); err != nil || len(secrets) != 0 {
		t.Fatalf("without a password: error %v, %d stored secrets", err, len(secrets))
	}
}
