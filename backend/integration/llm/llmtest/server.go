// Package llmtest provides a scripted OpenAI-compatible server on loopback, for tests and benchmarks.
package llmtest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

type object = map[string]any

// Request is one model request that the server received.
type Request struct {
	Path   string
	Body   string
	Header http.Header
}

// listMessages returns the role and content of each message, for either API.
func (r Request) listMessages() (roles, contents []string) {
	for _, path := range []string{"messages", "input"} {
		for _, message := range gjson.Get(r.Body, path).Array() {
			role, content := message.Get("role").String(), message.Get("content")
			if message.Get("type").Str == "function_call_output" {
				role, content = "tool", message.Get("output")
			}
			if content.IsArray() {
				content = content.Get("0.text")
			}
			roles = append(roles, role)
			contents = append(contents, content.String())
		}
	}
	return roles, contents
}

// JoinMessages returns the content of all messages, separated by newlines.
func (r Request) JoinMessages() string {
	_, contents := r.listMessages()
	return strings.Join(contents, "\n")
}

// GetLastMessage returns the role and content of the last message.
func (r Request) GetLastMessage() (role, content string) {
	roles, contents := r.listMessages()
	if len(roles) == 0 {
		return "", ""
	}
	return roles[len(roles)-1], contents[len(contents)-1]
}

// Server answers every model request with HEARTBEAT_OK until it is given a script.
type Server struct {
	*httptest.Server
	mu       sync.Mutex
	script   func(Request) Reply
	requests []Request
	// documents are the responses to GET requests, by path.
	documents     map[string]string
	metadataPaths []string
	emulation     emulation
}

// New starts a server.
func New() *Server {
	s := &Server{documents: map[string]string{}}
	s.SetReplyText("HEARTBEAT_OK")
	s.Server = httptest.NewServer(http.HandlerFunc(s.handleRequest))
	return s
}

// BaseURL returns the value for model.base_url.
func (s *Server) BaseURL() string { return s.URL + "/v1" }

// SetScript sets the function that answers model requests.
func (s *Server) SetScript(script func(Request) Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = script
}

// SetReply answers every model request with reply.
func (s *Server) SetReply(reply Reply) { s.SetScript(func(Request) Reply { return reply }) }

// SetReplyText answers every model request with text.
func (s *Server) SetReplyText(text string) { s.SetReply(Reply{Text: text}) }

// SetDocument answers GET requests for path with document. Any other path returns a model list.
func (s *Server) SetDocument(path, document string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.documents[path] = document
}

// ListRequests returns the model requests so far. It excludes metadata requests.
func (s *Server) ListRequests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// ListMetadataPaths returns the paths of the requests so far that were not model requests.
func (s *Server) ListMetadataPaths() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.metadataPaths)
}

// NewTransport returns a transport that sends requests for any host to this server, so that a test
// can use a hosted provider's base URL.
func (s *Server) NewTransport() http.RoundTripper {
	return loopbackTransport{address: s.Listener.Addr().String()}
}

type loopbackTransport struct{ address string }

func (t loopbackTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	redirected := request.Clone(request.Context())
	redirected.URL.Scheme = "http"
	redirected.URL.Host = t.address
	return (&http.Transport{DisableKeepAlives: true}).RoundTrip(redirected)
}

func (s *Server) handleRequest(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	body, _ := io.ReadAll(r.Body)
	if r.Method == http.MethodGet || r.URL.Path == ollamaLoadPath {
		_, _ = io.WriteString(w, s.answerMetadataRequest(r.URL.Path, string(body)))
		return
	}
	request := Request{Path: r.URL.Path, Body: string(body), Header: r.Header}
	s.mu.Lock()
	s.requests = append(s.requests, request)
	s.loadOllamaModel(request.Body)
	script, emulation := s.script, s.emulation
	s.mu.Unlock()
	emulation.runScript(script, request).writeResponse(w, r, request)
}

func (s *Server) answerMetadataRequest(path, body string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.metadataPaths = append(s.metadataPaths, path)
	if path == ollamaLoadPath {
		s.loadOllamaModel(body)
		return `{"done":true,"done_reason":"load"}`
	}
	if document, ok := s.documents[path]; ok {
		return document
	}
	return `{"data":[{"id":"scripted"}]}`
}

func encodeJSON(value any) string {
	encoded, _ := json.Marshal(value) // The values hold only strings, numbers, maps and slices.
	return string(encoded)
}
