package mcp

import (
	"context"
	"errors"
	"io"
	"net/http"

	mcpsdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/evidence"
	"systole/backend/integration/llm"
)

// newHTTPTransport returns a Streamable HTTP transport. It never retries, since a call may have side effects.
func (s *serverSession) newHTTPTransport() mcpsdk.Transport {
	return &mcpsdk.StreamableClientTransport{Endpoint: s.secrets.URL, MaxRetries: -1, DisableStandaloneSSE: true, HTTPClient: &http.Client{Transport: s}}
}

// RoundTrip adds the secret headers, cancels the request with the session, and limits the response
// size. It rejects a redirect to another origin, which would receive those headers.
func (s *serverSession) RoundTrip(request *http.Request) (*http.Response, error) {
	if heartbeat.ExtractOrigin(request.URL.String()) != s.server.Origin {
		return nil, s.abortWithError(apperror.CodeFailed.Errorf("it redirects to %s, which is not followed", "被重定向到 %s，未予跟随", request.URL.Host))
	}
	ctx, cancel := context.WithCancel(request.Context())
	context.AfterFunc(s.ctx, cancel)
	request = request.Clone(ctx)
	for name, value := range s.secrets.Values {
		request.Header.Set(name, value)
	}
	response, err := s.transport.RoundTrip(request)
	if err != nil && ctx.Err() != nil {
		return nil, err
	}
	if err != nil {
		s.diagnosticOutput.appendLine(llm.DescribeNetworkError(err))
		s.isUnreachable.Store(true)
		return nil, s.abortWithError(apperror.CodeFailed.Errorf("it cannot be reached", "无法连接"))
	}
	// Status 400 is passed on, because its body is a JSON-RPC error.
	if response.StatusCode > http.StatusBadRequest && request.Method == http.MethodPost {
		response.Body.Close()
		return nil, s.abortWithError(newStatusError(response.StatusCode))
	}
	response.Body = limitedBody{ReadCloser: http.MaxBytesReader(nil, response.Body, evidence.MaxBytes), session: s}
	return response, nil
}

func newStatusError(status int) error {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return apperror.CodeFailed.Errorf("it refused the credentials (HTTP %d); give a token in a header", "凭据被拒绝（HTTP %d）；请通过请求头提供令牌", status)
	case http.StatusNotFound, http.StatusMethodNotAllowed:
		return apperror.CodeFailed.Errorf("the address is not a Streamable HTTP endpoint (HTTP %d)", "该地址不是 Streamable HTTP 端点（HTTP %d）", status)
	}
	return apperror.CodeFailed.Errorf("it answered HTTP %d", "返回了 HTTP %d", status)
}

// limitedBody cancels the session when a response body exceeds its size limit.
type limitedBody struct {
	io.ReadCloser
	session *serverSession
}

func (b limitedBody) Read(buffer []byte) (int, error) {
	byteCount, err := b.ReadCloser.Read(buffer)
	if _, isTooLarge := errors.AsType[*http.MaxBytesError](err); isTooLarge {
		b.session.cancel(newResponseTooLargeError())
	}
	return byteCount, err
}
