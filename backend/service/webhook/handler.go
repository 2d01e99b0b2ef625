package webhook

import (
	"cmp"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"systole/backend/api/alertapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/taskapi"
	"systole/backend/base/apperror"
	"systole/backend/platform/workspace"
)

const (
	wakePath          = "/hooks/wake"
	checkInPathPrefix = "/hooks/checkin/"
)

type hookHandler struct {
	engine   Commands
	settings listenerSettings
}

// requestBody is OpenClaw's body plus Urgency. Other fields are ignored, so existing scripts work.
type requestBody struct {
	Text    string            `json:"text"`
	Mode    string            `json:"mode"`
	AgentID string            `json:"agentId"`
	Urgency heartbeat.Urgency `json:"urgency"`
}

type responseBody struct {
	Error string `json:"error,omitempty"`
	Mode  string `json:"mode,omitempty"`
	OK    bool   `json:"ok"`
}

// rejection is an error response. Scripts read its message, which is therefore not translated.
type rejection struct {
	status  int
	message string
}

func (h hookHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	response, rejected := h.handleRequest(w, r)
	if rejected != nil {
		w.WriteHeader(rejected.status)
		response = responseBody{Error: rejected.message}
	}
	_ = json.NewEncoder(w).Encode(response) // Fails only if the client has disconnected.
}

func (h hookHandler) handleRequest(w http.ResponseWriter, r *http.Request) (responseBody, *rejection) {
	if rejected := h.authorizeRequest(r); rejected != nil {
		return responseBody{}, rejected
	}
	checkInName, isCheckIn := strings.CutPrefix(r.URL.Path, checkInPathPrefix)
	if !isCheckIn && r.URL.Path != wakePath {
		return responseBody{}, &rejection{http.StatusNotFound, "the hooks are /hooks/wake and /hooks/checkin/NAME"}
	}
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return responseBody{}, &rejection{http.StatusMethodNotAllowed, "use POST"}
	}
	body, rejected := decodeBody(w, r, isCheckIn)
	if rejected != nil {
		return responseBody{}, rejected
	}
	agentID := cmp.Or(body.AgentID, "main")
	if isCheckIn {
		_, err := h.engine.RecordCheckIn(r.Context(), taskapi.CheckInRequest{Agent: agentID, Name: checkInName})
		return responseBody{OK: true}, convertEngineError(err)
	}
	_, err := h.engine.Wake(r.Context(), alertapi.WakeRequest{Agent: agentID, Text: body.Text, Mode: body.Mode, Urgency: body.Urgency})
	return responseBody{OK: true, Mode: cmp.Or(body.Mode, "now")}, convertEngineError(err)
}

func decodeBody(w http.ResponseWriter, r *http.Request, allowsEmptyBody bool) (requestBody, *rejection) {
	var body requestBody
	content, err := io.ReadAll(http.MaxBytesReader(w, r.Body, heartbeat.MaxTextBytes))
	if _, isTooLarge := errors.AsType[*http.MaxBytesError](err); isTooLarge {
		return body, &rejection{http.StatusRequestEntityTooLarge, "the body is over the limit of 256 KiB"}
	}
	isBodyOmitted := len(content) == 0 && allowsEmptyBody
	if err == nil && !isBodyOmitted {
		err = json.Unmarshal([]byte(workspace.DecodeText(content)), &body)
	}
	if err != nil {
		return body, &rejection{http.StatusBadRequest, "the body is not the expected JSON: " + err.Error()}
	}
	return body, nil
}

func convertEngineError(err error) *rejection {
	if err == nil {
		return nil
	}
	if apperror.From(err).Code == apperror.CodeFailed {
		return &rejection{http.StatusServiceUnavailable, err.Error()}
	}
	return &rejection{http.StatusBadRequest, err.Error()}
}

func (h hookHandler) authorizeRequest(r *http.Request) *rejection {
	isFromBrowser := r.Header.Get("Origin") != "" || r.Header.Get("Sec-Fetch-Site") != ""
	switch {
	case isFromBrowser:
		return &rejection{http.StatusForbidden, "requests from a browser are refused"}
	case !h.hasAllowedHost(r):
		return &rejection{http.StatusForbidden, "the Host header does not name this machine"}
	case !h.hasValidToken(r):
		return &rejection{http.StatusUnauthorized, "send the token as `Authorization: Bearer` or `x-openclaw-token`"}
	}
	return nil
}

// hasAllowedHost blocks DNS rebinding, in which a web page points its own domain at this machine.
func (h hookHandler) hasAllowedHost(r *http.Request) bool {
	host := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
	if ip := net.ParseIP(host); ip != nil {
		// On a network interface any IP is allowed: behind NAT, clients use an address that is not this machine's.
		localAddress, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		isFromNetwork := localAddress != nil && !localAddress.IP.IsLoopback()
		return ip.IsLoopback() || isFromNetwork
	}
	listenHost, _, _ := net.SplitHostPort(h.settings.ListenAddress)
	machineName, _ := os.Hostname()
	machineName = strings.ToLower(machineName)
	return slices.Contains([]string{"localhost", strings.ToLower(listenHost), machineName, machineName + ".local"}, host)
}

func (h hookHandler) hasValidToken(r *http.Request) bool {
	token := r.Header.Get("X-Openclaw-Token")
	if scheme, credentials, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		token = credentials
	}
	tokenDigest := computeTokenDigest(strings.TrimSpace(token))
	return subtle.ConstantTimeCompare([]byte(tokenDigest), []byte(h.settings.TokenDigest)) == 1
}
