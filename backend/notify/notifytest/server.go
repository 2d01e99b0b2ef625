// Package notifytest provides fake notification services that enforce the limits in each real
// service's documentation.
package notifytest

import (
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// The credentials that the fake services accept.
const (
	Key    = "f00dfeed-4c1e-key-of-the-test"
	Secret = "SECsigning0secret0of0the0test"
	// WebhookSecret is in the Standard Webhooks format.
	WebhookSecret = "whsec_c2lnbmluZyBzZWNyZXQgb2YgdGhlIHRlc3Q="
)

// ListHTTPKinds returns the channel kinds that Server implements.
func ListHTTPKinds() []string {
	return []string{"feishu", "wecom", "dingtalk", "telegram", "slack", "ntfy", "webhook"}
}

// NewChannelValues returns valid field values for a channel of kind whose Server listens at baseURL.
func NewChannelValues(kind, baseURL string) map[string]string {
	return map[string]map[string]string{
		"feishu":   {"url": baseURL + "/open-apis/bot/v2/hook/" + Key, "secret": Secret},
		"wecom":    {"url": baseURL + "/cgi-bin/webhook/send?key=" + Key},
		"dingtalk": {"url": baseURL + "/robot/send?access_token=" + Key, "secret": Secret},
		"telegram": {"server": baseURL, "token": "42:" + Key, "chat_id": "123"},
		"slack":    {"url": baseURL + "/services/T0/B0/" + Key},
		"ntfy":     {"server": baseURL, "topic": Key, "token": Secret},
		"webhook":  {"url": baseURL + "/hooks/" + Key, "secret": WebhookSecret},
	}[kind]
}

// Message is a message that a fake service accepted.
type Message struct {
	Text, ID   string
	ReceivedAt time.Time
	// HasActiveContent means that the real service would mention a user, render markup or fetch a URL.
	HasActiveContent bool
}

// Server implements all the HTTP services, and selects one by the request path.
type Server struct {
	// Clock defaults to time.Now.
	Clock func() time.Time

	mu                  sync.Mutex
	messagesByKind      map[string][]Message
	throttledCount      int
	dingTalkBannedUntil time.Time
}

// routes are matched in order.
var routes = []struct {
	pathPrefix, kind string
	handleRequest    func(serviceRequest)
}{
	{"/open-apis/", "feishu", handleFeishu},
	{"/cgi-bin/", "wecom", handleWeCom},
	{"/robot/", "dingtalk", handleDingTalk},
	{"/bot", "telegram", handleTelegram},
	{"/services/", "slack", handleSlack},
	{"/hooks/", "webhook", handleWebhook},
	{"/", "ntfy", handleNtfy},
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if r.Method != http.MethodPost || !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		http.Error(w, "post JSON", http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if s.Clock != nil {
		now = s.Clock()
	}
	for _, route := range routes {
		if strings.HasPrefix(r.URL.Path+"/", route.pathPrefix) {
			route.handleRequest(serviceRequest{Request: r, writer: w, server: s, kind: route.kind, body: string(body), now: now})
			return
		}
	}
}

// ListMessages returns the messages that the service of kind has accepted.
func (s *Server) ListMessages(kind string) []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.messagesByKind[kind])
}

// CountThrottledRequests returns the number of requests that exceeded a rate limit.
func (s *Server) CountThrottledRequests() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.throttledCount
}

// serviceRequest is one request to one service. Its methods run with server.mu held.
type serviceRequest struct {
	*http.Request
	writer     http.ResponseWriter
	server     *Server
	kind, body string
	now        time.Time
}

func (r serviceRequest) getField(jsonPath string) string { return gjson.Get(r.body, jsonPath).String() }

func (r serviceRequest) hasFieldType(jsonPath string, expected gjson.Type) bool {
	return gjson.Get(r.body, jsonPath).Type == expected
}

// isTimestampStale reports whether timestamp, in units since the epoch, differs from r.now by more
// than tolerance.
func (r serviceRequest) isTimestampStale(timestamp string, unit, tolerance time.Duration) bool {
	unitCount, _ := strconv.ParseInt(timestamp, 10, 64)
	return r.now.Sub(time.Unix(0, unitCount*int64(unit))).Abs() > tolerance
}

// exceedsRateLimit reports whether count messages were accepted within window, and if so counts r
// as throttled.
func (r serviceRequest) exceedsRateLimit(count int, window time.Duration) bool {
	accepted := r.server.messagesByKind[r.kind]
	isExceeded := len(accepted) >= count && r.now.Sub(accepted[len(accepted)-count].ReceivedAt) < window
	if isExceeded {
		r.server.throttledCount++
	}
	return isExceeded
}

func (r serviceRequest) acceptMessage(message Message, responseBody string) {
	if r.server.messagesByKind == nil {
		r.server.messagesByKind = map[string][]Message{}
	}
	message.ReceivedAt = r.now
	r.server.messagesByKind[r.kind] = append(r.server.messagesByKind[r.kind], message)
	r.writeResponse(http.StatusOK, responseBody)
}

func (r serviceRequest) writeResponse(status int, body string) {
	r.writer.WriteHeader(status)
	_, _ = io.WriteString(r.writer, body)
}
