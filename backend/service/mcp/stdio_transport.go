package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os/exec"
	"sync"
	"sync/atomic"

	mcpsdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"systole/backend/base/apperror"
	"systole/backend/evidence"
)

const tailBufferBytes = 4096

// startProcess starts the server's program, which runs until its stdin is closed or the session ends.
func (s *serverSession) startProcess() (mcpsdk.Transport, error) {
	command, killProcessGroup := evidence.NewProgramCommand(s.ctx, s.config, s.server.Command)
	command.Dir = cmp.Or(s.server.Dir, s.config.Workspace)
	if s.server.SearchPath != "" {
		command.Env = append(command.Env, "PATH="+s.server.SearchPath)
	}
	for name, value := range s.secrets.Values {
		command.Env = append(command.Env, name+"="+value)
	}
	stdoutReader, stdoutWriter := io.Pipe()
	command.Stdout = stdoutWriter
	command.Stderr = &s.diagnosticOutput
	stdinPipe, err := command.StdinPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, newStartError(err)
	}
	messageReader, messageWriter := io.Pipe()
	stdin := &trackedStdin{WriteCloser: stdinPipe}
	s.processes.Go(func() {
		var filtering sync.WaitGroup
		filtering.Go(func() { s.filterMessages(stdoutReader, messageWriter) })
		_ = command.Wait() // The status is read from ProcessState.
		killProcessGroup()
		stdoutWriter.Close()
		filtering.Wait()
		if !stdin.isClosed.Load() {
			s.cancel(apperror.CodeFailed.Errorf("it ended before it answered (%s)", "尚未响应就已退出（%s）", command.ProcessState))
		}
		messageWriter.Close()
	})
	return &mcpsdk.IOTransport{Reader: messageReader, Writer: stdin}, nil
}

func newStartError(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return apperror.CodeFailed.Errorf("it cannot be started: %s: %v", "无法启动：%s：%v", pathErr.Path, pathErr.Err)
	}
	if errors.Is(err, exec.ErrNotFound) {
		return apperror.CodeFailed.Errorf("its program was not found; give the full path", "找不到其程序；请给出完整路径")
	}
	return apperror.CodeFailed.Errorf("it cannot be started: %v", "无法启动：%v", err)
}

// filterMessages copies the JSON-RPC lines of stdout to messages. Other lines, such as the banners
// and logs that some servers print there, go to s.diagnosticOutput.
func (s *serverSession) filterMessages(stdout io.ReadCloser, messages io.Writer) {
	defer stdout.Close()
	scanner := bufio.NewScanner(stdout)
	scanner.Buffer(nil, evidence.MaxBytes)
	for scanner.Scan() {
		line := bytes.TrimSpace(scanner.Bytes())
		isMessage := bytes.HasPrefix(line, []byte("{")) && bytes.Contains(line, []byte(`"jsonrpc"`))
		if isMessage {
			_, _ = messages.Write(append(bytes.Clone(line), '\n')) // Fails only after the session has ended.
		} else {
			s.diagnosticOutput.appendLine(string(line))
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		s.cancel(newResponseTooLargeError())
	}
}

func newResponseTooLargeError() error {
	return apperror.CodeFailed.Errorf("its answer is over the limit of 8 MiB", "其响应超过 8 MiB 的上限")
}

// trackedStdin records whether the client closed the process's stdin, after which an exit is expected.
type trackedStdin struct {
	io.WriteCloser
	isClosed atomic.Bool
}

func (t *trackedStdin) Close() error {
	t.isClosed.Store(true)
	return t.WriteCloser.Close()
}

// tailBuffer keeps the last lines written to it, up to tailBufferBytes.
type tailBuffer struct {
	mu      sync.Mutex
	content []byte
}

func (b *tailBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.content = append(b.content, data...)
	if excessBytes := len(b.content) - tailBufferBytes; excessBytes > 0 {
		// The partial first line is dropped: it could hold part of a secret, which masking would miss.
		_, b.content, _ = bytes.Cut(b.content[excessBytes:], []byte("\n"))
	}
	return len(data), nil
}

func (b *tailBuffer) appendLine(line string) { _, _ = b.Write([]byte(line + "\n")) }

func (b *tailBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return string(b.content)
}
