package rpc

import (
	"bufio"
	"context"
	"io"
	"net/http"

	"systole/backend/base/apperror"
)

const downloadBufferSize = 64 << 10

// Download is a command whose reply is a file of any size.
type Download[Request any] struct{ Spec }

// DefineDownload declares a download.
func DefineDownload[Request any](spec Spec) Download[Request] { return Download[Request]{spec} }

// Handle registers handler, whose output is the reply.
func (d Download[Request]) Handle(server *Server, handler func(context.Context, Request, io.Writer) error) {
	server.registerRoute(d.Spec, func(w http.ResponseWriter, r *http.Request) {
		var request Request
		body := &trackingWriter{Writer: w}
		buffer := bufio.NewWriterSize(body, downloadBufferSize)
		err := d.decodeRequest(w, r, &request)
		if err == nil {
			err = handler(r.Context(), request, buffer)
		}
		switch {
		case err == nil:
			_ = buffer.Flush() // Fails only if the client has disconnected.
		case body.hasWritten:
			panic(http.ErrAbortHandler) // Aborts the response, so that the client sees that it is incomplete.
		default:
			WriteError(w, err)
		}
	})
}

// trackingWriter records whether Write has been called.
type trackingWriter struct {
	io.Writer
	hasWritten bool
}

func (t *trackingWriter) Write(data []byte) (int, error) {
	t.hasWritten = true
	return t.Writer.Write(data)
}

// Copy writes the file to w.
func (d Download[Request]) Copy(ctx context.Context, client *Client, request Request, w io.Writer) error {
	return d.ReadBody(ctx, client, request, func(body io.Reader) error {
		_, err := io.Copy(w, body)
		return err
	})
}

// ReadBody passes the file's contents to consume.
func (d Download[Request]) ReadBody(ctx context.Context, client *Client, request Request, consume func(io.Reader) error) error {
	body, err := client.sendCommand(ctx, d.Spec, request)
	if err != nil {
		return err
	}
	defer body.Close()
	if err := consume(body); err != nil {
		return apperror.CodeFailed.Errorf("the file was not written in full: %v", "文件未能完整写出：%v", err)
	}
	return nil
}
