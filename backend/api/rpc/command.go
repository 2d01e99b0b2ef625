// Package rpc is the transport of the engine's API: JSON over HTTP on a Unix socket in the data
// directory. Commands are defined in the sibling packages. None of them imports the engine, so a
// client links neither the database nor the model client.
package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
)

// Spec describes a command. cmd/apigen generates the Wails bindings and docs/api.md from it.
type Spec struct {
	// Name is the last element of the command's path, /v1/NAME.
	Name string
	// Summary is the command's description in the API reference.
	Summary string
	Access  Access
	// MaxTextBytes is set for a command that carries long text. It raises the body limit enough for
	// text of that size in any JSON encoding; the handler must still check the decoded text.
	MaxTextBytes int64
	// HasHandwrittenBinding stops apigen from generating a Wails binding.
	HasHandwrittenBinding bool
}

// Command is a command with its request and reply types.
type Command[Request, Reply any] struct{ Spec }

// Define declares a command. Assign the result to a package-level variable, whose name apigen
// uses for the Wails binding.
func Define[Request, Reply any](spec Spec) Command[Request, Reply] {
	return Command[Request, Reply]{spec}
}

// Handle registers handler for the command. It panics if server already has one.
func (c Command[Request, Reply]) Handle(server *Server, handler func(context.Context, Request) (Reply, error)) {
	server.registerRoute(c.Spec, func(w http.ResponseWriter, r *http.Request) {
		var request Request
		if err := c.decodeRequest(w, r, &request); err != nil {
			WriteError(w, err)
			return
		}
		reply, err := handler(r.Context(), request)
		if err != nil {
			WriteError(w, err)
			return
		}
		writeJSON(w, http.StatusOK, ReplaceNilSlices(reply))
	})
}

// Call runs the command on client's engine. An error from the handler is an *apperror.Error.
func (c Command[Request, Reply]) Call(ctx context.Context, client *Client, request Request) (Reply, error) {
	var reply Reply
	body, err := client.sendCommand(ctx, c.Spec, request)
	if err != nil {
		return reply, err
	}
	defer body.Close()
	err = json.NewDecoder(body).Decode(&reply)
	return reply, err
}

func (s Spec) buildPath() string { return "/v1/" + s.Name }

func (s Spec) computeBodyLimit() int64 {
	const (
		maxEscapedByteLength = len(`\u0000`)
		otherFieldsBytes     = 4096
	)
	if s.MaxTextBytes == 0 {
		return heartbeat.MaxTextBytes
	}
	return int64(maxEscapedByteLength)*s.MaxTextBytes + otherFieldsBytes
}

func (s Spec) newBodyTooLargeError() error {
	limitKiB := max(s.MaxTextBytes, heartbeat.MaxTextBytes) >> 10
	limit := fmt.Sprintf("%d KiB", limitKiB)
	if limitKiB%1024 == 0 {
		limit = fmt.Sprintf("%d MiB", limitKiB/1024)
	}
	return apperror.CodeInvalid.Errorf("the request is over the limit of %s", "请求超过 %s 的上限", limit)
}

// decodeRequest rejects unknown fields. An empty body leaves request at its zero value.
func (s Spec) decodeRequest(w http.ResponseWriter, r *http.Request, request any) error {
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, s.computeBodyLimit()))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(request)
	if _, isTooLarge := errors.AsType[*http.MaxBytesError](err); isTooLarge {
		return s.newBodyTooLargeError()
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return apperror.CodeInvalid.Errorf("the request cannot be read: %v", "无法解析请求：%v", err)
	}
	return nil
}
