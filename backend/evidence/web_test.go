package evidence

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestFetchURL_ExtractsTextAndRedirectsOnlyOnSameHost(t *testing.T) {
	otherServer := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer otherServer.Close()
	redirects := map[string]string{"/external": otherServer.URL, "/moved": "/"}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if location, ok := redirects[r.URL.Path]; ok {
			http.Redirect(w, r, location, http.StatusFound)
			return
		}
		fmt.Fprint(w, `<html><script>nonce=1</script><h1>Status</h1><p>All <b>systems</b> &amp; go</p>`)
	}))
	defer server.Close()
	if snapshot := FetchURL(t.Context(), nil, server.URL+"/moved"); snapshot.Text != "Status\nAll systems & go" {
		t.Errorf("redirect on the same host returned %+v", snapshot)
	}
	if snapshot := FetchURL(t.Context(), nil, server.URL+"/external"); snapshot.Code != http.StatusFound {
		t.Errorf("redirect to another host returned %+v", snapshot)
	}
}
