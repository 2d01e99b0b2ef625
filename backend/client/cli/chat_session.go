package cli

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"

	"systole/backend/api/agentapi"
	"systole/backend/api/chatapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/base/apperror"
)

const (
	whitespace    = " \t\r\n"
	byteOrderMark = "\ufeff"
)

// chatSession is a chat in the terminal. It streams replies to stdout, bypassing app.bufferedOutput.
type chatSession struct {
	*app
	printer    *printer
	interrupts chan os.Signal

	mu sync.Mutex
	// replyRef identifies the reply that is being streamed. It is empty between replies.
	replyRef string
	// streamedText is the part of that reply that has been printed.
	streamedText strings.Builder
}

// runChatSession sends request.Text or, if isInteractive is true, each line of standard input.
func (a *app) runChatSession(request chatapi.SendRequest, isInteractive bool) error {
	if !isInteractive {
		if err := heartbeat.ValidateText(request.Text); err != nil {
			return err
		}
	}
	// Ctrl-C must cancel only the reply. With the default context it would also close the connection.
	a.ctx = context.Background()
	config, err := callEngine(a, agentapi.GetConfig, a.newAgentRequest())
	if err != nil {
		return err
	}
	session := &chatSession{app: a, printer: &printer{Language: config.Language, output: a.stdout}, interrupts: make(chan os.Signal, 1)}
	// The chat uses the background engine, so that its reminders fire and its commands outlive this process.
	if !a.hasFakeClock() {
		if err := a.reconnectToDaemon(session.handleEvent); err != nil {
			return err
		}
	}
	if isInteractive {
		return session.runInputLoop(request)
	}
	return session.sendMessage(request)
}

// handleEvent prints a streamed chunk of the current reply.
func (s *chatSession) handleEvent(event heartbeat.Event) {
	if event.Chat == nil || s.jsonOutput {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.replyRef != "" && event.Chat.Ref == s.replyRef {
		s.streamedText.WriteString(event.Chat.Text)
		fmt.Fprint(s.stdout, escapeMultilineText(event.Chat.Text))
	}
}

// sendMessage sends request and prints its reply. It returns nil only if the reply was completed.
func (s *chatSession) sendMessage(request chatapi.SendRequest) error {
	request.Ref = s.beginStream()
	reply, err := s.waitForReply(request)
	s.endStream(reply.Text)
	if err != nil {
		return err
	}
	if s.jsonOutput {
		err = writeJSON(s.stdout, reply)
	} else {
		s.printer.printMessageActions(reply)
		err = s.printProposedEdit(reply)
	}
	switch reply.State {
	case chatapi.ReplyFailed:
		return &apperror.Error{Code: apperror.CodeFailed, Message: reply.Problem, MessageZh: reply.Problem}
	case chatapi.ReplyCancelled:
		return exitCodeError(exitFailure)
	}
	return err
}

// waitForReply sends request. The first interrupt cancels the reply, and a second kills the process.
func (s *chatSession) waitForReply(request chatapi.SendRequest) (chatapi.Message, error) {
	signal.Notify(s.interrupts, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(s.interrupts)
	done := make(chan struct{})
	defer close(done)
	go s.cancelOnInterrupt(s.client, done)
	return callEngine(s.app, chatapi.SendChatMessage, request)
}

func (s *chatSession) cancelOnInterrupt(client *rpc.Client, done <-chan struct{}) {
	select {
	case <-s.interrupts:
		signal.Stop(s.interrupts)
		// If the engine has exited, the pending SendChatMessage call reports it.
		_, _ = chatapi.CancelChatReply.Call(s.ctx, client, s.newAgentRequest())
	case <-done:
	}
}

// beginStream returns a new reference, and makes handleEvent print the chunks that carry it.
func (s *chatSession) beginStream() (replyRef string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replyRef = rand.Text()
	return s.replyRef
}

// endStream prints the part of fullText that was not streamed. Chunks that arrive later are ignored.
func (s *chatSession) endStream(fullText string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	streamedText := s.streamedText.String()
	s.replyRef = ""
	s.streamedText.Reset()
	isEmpty := streamedText == "" && fullText == ""
	if s.jsonOutput || isEmpty {
		return
	}
	fmt.Fprintln(s.stdout, escapeMultilineText(findUnstreamedText(streamedText, fullText)))
}

// findUnstreamedText returns the part of fullText that follows streamedText, ignoring differences in
// whitespace. If fullText does not start with streamedText, it returns all of fullText on a new line.
func findUnstreamedText(streamedText, fullText string) string {
	remainder := fullText
	for word := range strings.FieldsSeq(streamedText) {
		afterWord, found := strings.CutPrefix(strings.TrimLeft(remainder, whitespace), word)
		if !found {
			return strings.TrimSuffix("\n"+fullText, "\n")
		}
		remainder = afterWord
	}
	endsWithWhitespace := strings.TrimRight(streamedText, whitespace) != streamedText
	if endsWithWhitespace {
		return strings.TrimLeft(remainder, whitespace)
	}
	return remainder
}

// printProposedEdit prints the checklist edit that reply proposes, if there is one.
func (s *chatSession) printProposedEdit(reply chatapi.Message) error {
	actionIndex := slices.IndexFunc(reply.Actions, func(action chatapi.Action) bool { return action.Kind == chatapi.ActionEdit })
	if actionIndex < 0 {
		return nil
	}
	chat, err := callEngine(s.app, chatapi.GetChat, s.newIDRequest(reply.ConversationID))
	if err != nil {
		return err
	}
	for _, edit := range chat.Edits {
		if edit.ID == reply.Actions[actionIndex].ID {
			s.printer.printChecklistEdit(edit)
		}
	}
	return nil
}

// runInputLoop handles each line of standard input until it ends. If the input is not a terminal, the
// exit code is that of the last line that failed.
func (s *chatSession) runInputLoop(request chatapi.SendRequest) error {
	_, isTerminal := findTerminalDescriptor(s.stdin)
	promptOutput := io.Discard
	if isTerminal {
		promptOutput = s.stderr
	}
	fmt.Fprintln(promptOutput, s.printer.Sprintf("Ctrl-C cancels a reply, /approve ID or /reject ID decides a checklist edit, and Ctrl-D exits.",
		"Ctrl-C 结束回复，/approve 编号 或 /reject 编号 处理修改，Ctrl-D 退出。"))
	scanner := bufio.NewScanner(s.stdin)
	scanner.Buffer(nil, heartbeat.MaxTextBytes+len("\r\n"))
	var exitErr error
	for {
		fmt.Fprint(promptOutput, "> ")
		if !scanner.Scan() {
			break
		}
		request.Text = strings.TrimSpace(strings.TrimPrefix(scanner.Text(), byteOrderMark))
		if request.Text == "" {
			continue
		}
		err := s.handleLine(request)
		if appErr, ok := errors.AsType[*apperror.Error](err); ok {
			s.printError(appErr)
		}
		if err != nil && !isTerminal {
			exitErr = convertToExitCode(err)
		}
		// --new and --alert apply only to the first message.
		request.New = false
		request.AlertID = 0
	}
	fmt.Fprintln(promptOutput)
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return apperror.CodeInvalid.Errorf("a line is over the limit of 256 KiB", "有一行超过 256 KiB 的上限")
	}
	return errors.Join(scanner.Err(), exitErr)
}

func convertToExitCode(err error) exitCodeError {
	if apperror.From(err).Code == apperror.CodeInvalid {
		return exitInvalidInput
	}
	return exitFailure
}

// handleLine runs request.Text if it is "/approve ID" or "/reject ID", and otherwise sends it as a message.
func (s *chatSession) handleLine(request chatapi.SendRequest) error {
	var action string
	var editID int64
	_, scanErr := fmt.Sscanf(request.Text, "/%s %d", &action, &editID)
	isDecision := scanErr == nil && (action == "approve" || action == "reject")
	if !isDecision {
		return s.sendMessage(request)
	}
	if err := s.decideChecklistEdit(action, editID); err != nil {
		return err
	}
	return s.flushOutput()
}
