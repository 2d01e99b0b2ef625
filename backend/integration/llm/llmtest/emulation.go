package llmtest

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	ollamaLoadPath = "/api/generate"
	// bytesPerToken defines the emulated tokenizer.
	bytesPerToken = 4
)

// emulation is the context size of a self-hosted server, and its behavior when a prompt exceeds it.
// The zero value has no limit.
type emulation struct {
	contextTokens int
	isOllama      bool
}

// EmulateOllama makes the server behave as Ollama 0.24 with a context of contextTokens. /api/ps
// lists the model only after a request has loaded it. An oversized prompt is answered, by the
// script, with a prompt token count of contextTokens.
func (s *Server) EmulateOllama(contextTokens int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.emulation = emulation{contextTokens: contextTokens, isOllama: true}
	s.documents["/v1/models"] = `{"data":[{"id":"scripted:latest","owned_by":"library"}]}`
	s.documents["/api/ps"] = `{"models":[]}`
}

// EmulateLlamaCpp makes the server behave as llama-server with a context of contextTokens. /props
// reports the size, and an oversized prompt is rejected with status 400.
func (s *Server) EmulateLlamaCpp(contextTokens int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.emulation = emulation{contextTokens: contextTokens}
	s.documents["/v1/models"] = `{"data":[{"id":"model.gguf","owned_by":"llamacpp","meta":{"n_ctx_train":131072}}]}`
	s.documents["/props"] = encodeJSON(object{"default_generation_settings": object{"n_ctx": contextTokens}})
}

// loadOllamaModel lists the model that requestBody names in /api/ps. The caller holds s.mu.
func (s *Server) loadOllamaModel(requestBody string) {
	if !s.emulation.isOllama {
		return
	}
	name := gjson.Get(requestBody, "model").Str
	if !strings.Contains(name, ":") {
		name += ":latest"
	}
	s.documents["/api/ps"] = encodeJSON(object{"models": []object{{"name": name, "context_length": s.emulation.contextTokens}}})
}

// runScript applies the context limit to request, and answers it with script.
func (e emulation) runScript(script func(Request) Reply, request Request) Reply {
	if e.contextTokens == 0 {
		return script(request)
	}
	promptTokens := 1 + (len(request.JoinMessages())+len(gjson.Get(request.Body, "tools").Raw))/bytesPerToken
	if promptTokens > e.contextTokens && !e.isOllama {
		message := fmt.Sprintf("request (%d tokens) exceeds the available context size (%d tokens), try increasing it", promptTokens, e.contextTokens)
		failure := object{"code": http.StatusBadRequest, "type": "exceed_context_size_error", "message": message, "n_ctx": e.contextTokens}
		return Reply{Status: http.StatusBadRequest, Body: encodeJSON(object{"error": failure})}
	}
	reply := script(request)
	if reply.PromptTokens == 0 {
		reply.PromptTokens = min(promptTokens, e.contextTokens)
	}
	return reply
}
