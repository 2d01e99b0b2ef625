package cli

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"systole/backend/base/apperror"
)

// findTerminalDescriptor returns the file descriptor of stream if it is a terminal.
func findTerminalDescriptor(stream any) (descriptor int, isTerminal bool) {
	file, ok := stream.(*os.File)
	if !ok {
		return 0, false
	}
	descriptor = int(file.Fd())
	return descriptor, term.IsTerminal(descriptor)
}

// readSecret reads a secret from a hidden prompt, or from standard input if that is not a terminal.
// It rejects an empty value, which the API would treat as a removal.
func (a *app) readSecret(prompt string) (secret string, err error) {
	if descriptor, isTerminal := findTerminalDescriptor(a.stdin); isTerminal {
		secret, err = a.promptWithoutEcho(descriptor, prompt)
	} else {
		secret, err = readText(a.stdin, "stdin")
	}
	if err != nil {
		return "", err
	}
	secret = strings.TrimSpace(secret)
	if secret == "" {
		return "", apperror.CodeInvalid.Errorf("nothing was entered, so nothing was changed", "没有输入内容，未作任何更改")
	}
	return secret, nil
}

// promptWithoutEcho reads one line from the terminal descriptor. It handles Ctrl-C itself, in order
// to restore the terminal's echo before the program exits.
func (a *app) promptWithoutEcho(descriptor int, prompt string) (string, error) {
	terminalState, err := term.GetState(descriptor)
	if err != nil {
		return "", err
	}
	interrupted := a.getContext().Done()
	fmt.Fprint(a.stderr, prompt)
	defer fmt.Fprintln(a.stderr)
	var input []byte
	done := make(chan error, 1)
	go func() {
		var err error
		input, err = term.ReadPassword(descriptor)
		done <- err
	}()
	select {
	case err := <-done:
		return string(input), err
	case <-interrupted:
		_ = term.Restore(descriptor, terminalState)
		return "", exitCodeError(exitFailure)
	}
}
