package rpc

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/platform/datadir"
)

// ErrNoEngine means that no engine accepts clients.
var ErrNoEngine error = &apperror.Error{Code: apperror.CodeFailed, Message: "no engine is running", MessageZh: "引擎未运行"}

// Client is a connection to an engine. While it is attached to the event stream, an engine hosted
// by a CLI command keeps running.
type Client struct {
	Handshake
	httpClient http.Client
	detach     context.CancelFunc
	done       chan struct{}
}

// Attach connects to the engine of dir. onEvent, if not nil, is called for each event in order.
func Attach(ctx context.Context, dir datadir.Dir, onEvent func(heartbeat.Event)) (*Client, error) {
	return AttachWithDialer(ctx, func(ctx context.Context) (net.Conn, error) { return dialSocket(ctx, dir) }, onEvent)
}

// AttachWithDialer is Attach over the connections that dial returns.
func AttachWithDialer(ctx context.Context, dial func(context.Context) (net.Conn, error), onEvent func(heartbeat.Event)) (*Client, error) {
	return AttachWithTransport(ctx, &http.Transport{
		DialContext:       func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx) },
		DisableKeepAlives: true, // A local connection is cheap, and an idle one would delay shutdown.
	}, onEvent)
}

// NewCommandClient returns a client that sends commands through transport and receives no events.
func NewCommandClient(transport http.RoundTripper) *Client {
	return &Client{httpClient: http.Client{Transport: transport}, detach: func() {}, done: make(chan struct{})}
}

// AttachWithTransport is Attach through transport.
func AttachWithTransport(ctx context.Context, transport http.RoundTripper, onEvent func(heartbeat.Event)) (*Client, error) {
	ctx, detach := context.WithCancel(ctx)
	client := NewCommandClient(transport)
	client.detach = detach
	response, err := client.postRequest(ctx, eventsSpec, nil) //nolint:bodyclose // The goroutine below closes it.
	if err != nil {
		detach()
		return nil, fmt.Errorf("%w: %w", ErrNoEngine, err)
	}
	decoder := json.NewDecoder(response.Body)
	if response.StatusCode != http.StatusOK || decoder.Decode(&client.Handshake) != nil {
		response.Body.Close()
		detach()
		return nil, ErrNoEngine
	}
	go func() {
		defer close(client.done)
		defer response.Body.Close()
		forwardEvents(decoder, onEvent)
	}()
	return client, nil
}

func forwardEvents(decoder *json.Decoder, onEvent func(heartbeat.Event)) {
	for {
		var event heartbeat.Event
		if decoder.Decode(&event) != nil {
			return
		}
		if onEvent != nil {
			onEvent(event)
		}
	}
}

// Done is closed when either side has ended the event stream.
func (c *Client) Done() <-chan struct{} { return c.done }

// Close ends the event stream.
func (c *Client) Close() { c.detach() }

func (c *Client) postRequest(ctx context.Context, spec Spec, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://systole"+spec.buildPath(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := c.httpClient.Do(request)
	return response, errors.Unwrap(err) // The *url.Error adds only the placeholder URL.
}

// sendCommand returns the body of a successful reply, which the caller must close.
func (c *Client) sendCommand(ctx context.Context, spec Spec, request any) (io.ReadCloser, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	// The server checks this too, but its reply could be lost to a broken pipe.
	if int64(len(body)) > spec.computeBodyLimit() {
		return nil, spec.newBodyTooLargeError()
	}
	response, err := c.postRequest(ctx, spec, body)
	if transportErr, ok := errors.AsType[*apperror.Error](err); ok {
		return nil, transportErr
	}
	if err != nil {
		return nil, apperror.CodeFailed.Errorf("the engine did not answer: %v", "引擎没有响应：%v", err)
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer response.Body.Close()
	apiErr := apperror.CodeFailed.Errorf("the engine answered %s", "引擎返回 %s", response.Status)
	_ = json.NewDecoder(response.Body).Decode(apiErr)
	return nil, apiErr
}
