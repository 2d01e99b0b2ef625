package mcpserver

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"
)

const (
	// maxMessageBytes fits the longest text that the engine accepts, even if JSON escapes every character.
	maxMessageBytes = 4 << 20
	// drainTimeout limits the wait for pending responses after the input ends.
	drainTimeout      = 30 * time.Second
	drainPollInterval = 5 * time.Millisecond
	byteOrderMark     = "\uFEFF"
)

// stdioTransport filters the streams of the SDK. Without it, the SDK would end the session at the
// first invalid line, and would drop pending requests when the input ends.
type stdioTransport struct {
	// PipeReader yields the valid input messages to the SDK.
	*io.PipeReader
	outputMu sync.Mutex
	output   io.Writer
	// pendingIDs is the set of IDs of the requests that have no response yet.
	pendingIDs sync.Map
}

func newStdioTransport(input io.Reader, output io.Writer) *stdioTransport {
	sdkReader, sdkWriter := io.Pipe()
	transport := &stdioTransport{PipeReader: sdkReader, output: output}
	go func() {
		defer sdkWriter.Close()
		transport.filterInput(bufio.NewReaderSize(input, maxMessageBytes), sdkWriter)
		transport.waitForPendingResponses()
	}()
	return transport
}

// filterInput copies the valid lines of input to sdkWriter until input ends.
func (t *stdioTransport) filterInput(input *bufio.Reader, sdkWriter io.Writer) {
	for {
		line, err := input.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			t.writeError(line, jsonrpc.CodeInvalidRequest, "the message is over the limit of 4 MiB")
			err = discardRestOfLine(input)
		} else {
			t.forwardLine(line, sdkWriter)
		}
		if err != nil {
			return
		}
	}
}

func discardRestOfLine(input *bufio.Reader) error {
	for {
		if _, err := input.ReadSlice('\n'); !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

// forwardLine writes line to sdkWriter if it is a JSON-RPC message, and otherwise responds with an
// error. It ignores a blank line.
func (t *stdioTransport) forwardLine(line []byte, sdkWriter io.Writer) {
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte(byteOrderMark)))
	if len(line) == 0 {
		return
	}
	if !gjson.ValidBytes(line) {
		t.writeError(nil, jsonrpc.CodeParseError, "the line is not JSON")
		return
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		t.writeError(line, jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC 2.0 message")
		return
	}
	if expectsResponse(message) {
		t.pendingIDs.Store(gjson.GetBytes(line, "id").String(), true)
	}
	_, _ = sdkWriter.Write(append(bytes.Clone(line), '\n')) // It fails only after the session has ended.
}

// expectsResponse is false for a notification, and for a subscription, which stays open for the whole session.
func expectsResponse(message jsonrpc.Message) bool {
	request, ok := message.(*jsonrpc.Request)
	return ok && request.IsCall() && request.Method != "subscriptions/listen"
}

// writeError writes a JSON-RPC error response with the ID of requestLine, or null if it has no valid ID.
func (t *stdioTransport) writeError(requestLine []byte, code int, message string) {
	id := "null"
	if requestID := gjson.GetBytes(requestLine, "id"); requestID.Type == gjson.Number || requestID.Type == gjson.String {
		id = requestID.Raw
	}
	_, _ = fmt.Fprintf(t, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`+"\n", id, code, message)
}

// waitForPendingResponses keeps the session open after the input ends, so that a piped request, such
// as a new reminder, is not lost.
func (t *stdioTransport) waitForPendingResponses() {
	deadline := time.Now().Add(drainTimeout)
	for t.hasPendingRequests() && time.Now().Before(deadline) {
		time.Sleep(drainPollInterval)
	}
}

func (t *stdioTransport) hasPendingRequests() bool {
	for range t.pendingIDs.Range {
		return true
	}
	return false
}

// Write writes one complete message, and removes its ID from the pending requests.
func (t *stdioTransport) Write(message []byte) (int, error) {
	t.outputMu.Lock()
	defer t.outputMu.Unlock()
	defer t.pendingIDs.Delete(gjson.GetBytes(message, "id").String())
	return t.output.Write(message)
}
