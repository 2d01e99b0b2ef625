package mcp

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	mcpsdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/backoff"
	"systole/backend/base/redact"
	"systole/backend/base/textutil"
	"systole/backend/evidence"
)

const (
	// exitGracePeriod is how long a server process has to exit before it is killed.
	exitGracePeriod       = 500 * time.Millisecond
	maxQuotedOutputLength = 400
)

// protocolVersions are tried in order; "" is the SDK's latest. The older handshake comes first,
// because some older servers hang or exit on the newer one.
var protocolVersions = []string{"2025-11-25", ""}

var errSessionClosed = errors.New("the session is over")

// serverSession is one connection to a server. It connects on first use, and its first connection
// error is permanent, so a hung server causes only one timeout.
type serverSession struct {
	server    serverRecord
	secrets   serverSecrets
	config    heartbeat.Config
	transport http.RoundTripper
	// ctx is cancelled with the session's error as its cause. A cause must contain no varying text,
	// because it becomes evidence and is part of verdict digests.
	ctx    context.Context
	cancel context.CancelCauseFunc

	connectOnce sync.Once
	client      *mcpsdk.ClientSession
	processes   sync.WaitGroup
	// diagnosticOutput holds the server's non-protocol output, and transport error details.
	diagnosticOutput tailBuffer
	// hasFailedRequest means that a request got no response. A server that exits after responding does not set it.
	hasFailedRequest atomic.Bool
	isUnreachable    atomic.Bool
	// toolErrors maps a tool's name to its first error message, or to "" once any call has succeeded.
	toolErrors sync.Map
}

func (r Registry) newSession(server serverRecord, secrets serverSecrets) *serverSession {
	ctx, cancel := context.WithCancelCause(context.Background())
	return &serverSession{server: server, secrets: secrets, config: r.Config, transport: r.Transport, ctx: ctx, cancel: cancel}
}

// runRequest connects if needed and calls send. If ctx ends first, the whole session is cancelled.
func (s *serverSession) runRequest(ctx context.Context, send func(context.Context) error) error {
	stopWatching := context.AfterFunc(ctx, func() {
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			s.cancel(apperror.CodeFailed.Errorf("it did not answer within the time limit of %d s", "未在 %d 秒的时限内响应", s.config.CommandTimeoutSeconds))
		} else {
			s.cancel(ctx.Err())
		}
	})
	err := s.connectAndSend(send)
	stopWatching()
	if err != nil && s.ctx.Err() != nil {
		s.hasFailedRequest.Store(true)
	}
	return err
}

func (s *serverSession) connectAndSend(send func(context.Context) error) error {
	s.connectOnce.Do(s.connectClient)
	if s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	}
	err := send(s.ctx)
	if err == nil {
		return nil
	}
	// A JSON-RPC error response fails this request only.
	rpcErr, isRPCError := errors.AsType[*jsonrpc.Error](err)
	isConnected := s.ctx.Err() == nil && !errors.Is(err, mcpsdk.ErrConnectionClosed)
	if isRPCError && isConnected {
		return apperror.CodeFailed.Errorf("it refused the request: %s", "请求被拒绝：%s", s.summarizeOutput(rpcErr.Message))
	}
	return s.abortWithError(err)
}

func (s *serverSession) connectClient() {
	if err := s.negotiateProtocol(); err != nil {
		_ = s.abortWithError(err) // The caller reads the cause from s.ctx.
	}
}

// negotiateProtocol tries the next protocol version only after a JSON-RPC error response.
func (s *serverSession) negotiateProtocol() (err error) {
	client := mcpsdk.NewClient(&mcpsdk.Implementation{Name: "systole", Version: heartbeat.Version}, &mcpsdk.ClientOptions{Capabilities: &mcpsdk.ClientCapabilities{}})
	for _, version := range protocolVersions {
		transport, openErr := s.openTransport()
		if openErr != nil {
			return openErr
		}
		s.client, err = client.Connect(s.ctx, transport, &mcpsdk.ClientSessionOptions{ProtocolVersion: version})
		if _, isRPCError := errors.AsType[*jsonrpc.Error](err); !isRPCError || s.ctx.Err() != nil {
			break
		}
	}
	return err
}

func (s *serverSession) openTransport() (mcpsdk.Transport, error) {
	if s.ctx.Err() != nil {
		return nil, context.Cause(s.ctx)
	}
	if s.usesHTTP() {
		return s.newHTTPTransport(), nil
	}
	return s.startProcess()
}

func (s *serverSession) usesHTTP() bool { return s.secrets.URL != "" }

// abortWithError cancels the session and returns its cause, which is an earlier error if there was
// one. An err that is not an *apperror.Error is replaced by a fixed message.
func (s *serverSession) abortWithError(err error) error {
	if _, isAppError := errors.AsType[*apperror.Error](err); !isAppError {
		if !s.usesHTTP() {
			// A broken pipe usually precedes the process's exit, whose status is the more useful cause.
			_ = backoff.Sleep(s.ctx, exitGracePeriod)
		}
		if s.ctx.Err() == nil {
			s.diagnosticOutput.appendLine(err.Error())
		}
		err = apperror.CodeFailed.Errorf("it does not answer as an MCP server", "其响应不符合 MCP 协议")
	}
	s.cancel(err)
	return context.Cause(s.ctx)
}

// Close returns once the server's processes have exited.
func (s *serverSession) Close() {
	killTimer := time.AfterFunc(exitGracePeriod, func() { s.cancel(errSessionClosed) })
	defer killTimer.Stop()
	if s.client != nil {
		_ = s.client.Close()
	}
	s.processes.Wait()
	s.cancel(errSessionClosed)
}

// findError returns the session's error if a request got no response, or else the error of the
// first tool whose calls all failed. A tool that later succeeded, as when the model corrects its
// arguments, is not an error.
func (s *serverSession) findError() error {
	if s.hasFailedRequest.Load() {
		return context.Cause(s.ctx)
	}
	for _, tool := range s.server.Tools {
		if message, wasCalled := s.toolErrors.Load(tool.Name); wasCalled && message != "" {
			return apperror.CodeFailed.Errorf("its tool %s reports: %s", "其工具 %s 报告：%s", tool.Name, message)
		}
	}
	return nil
}

// summarizeOutput returns output as one short line without secrets. If any lines contain an error
// keyword, it keeps only those.
func (s *serverSession) summarizeOutput(output string) string {
	lines := strings.Split(redact.MaskSecrets(s.secrets.maskValues(output)), "\n")
	if slices.ContainsFunc(lines, evidence.ContainsErrorKeyword) {
		lines = slices.DeleteFunc(lines, func(line string) bool { return !evidence.ContainsErrorKeyword(line) })
	}
	return textutil.Truncate(strings.Join(strings.Fields(strings.Join(lines, " ")), " "), maxQuotedOutputLength)
}

// describeFailure returns the user-facing error for err, with the server's last output.
func (s *serverSession) describeFailure(err error) *apperror.Error {
	cause := apperror.From(err)
	output := s.summarizeOutput(s.diagnosticOutput.String())
	if output != "" {
		output = " (" + output + ")"
	}
	return apperror.CodeFailed.Errorf("the MCP server %[1]s failed: %[2]s%[4]s", "MCP 服务器 %[1]s 出错：%[3]s%[4]s", s.server.Name, cause.Message, cause.MessageZh, output)
}
