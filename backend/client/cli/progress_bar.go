package cli

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"systole/backend/api/memoryapi"
)

const (
	progressBarWidth     = 24
	progressPollInterval = 500 * time.Millisecond
	// clearLineSequence moves the cursor to the start of the line and erases the line.
	clearLineSequence = "\r\x1b[K"
)

// startProgressBar draws the progress of the memory job on stderr, if that is a terminal. stop erases the bar.
func (a *app) startProgressBar() (stop func()) {
	if _, isTerminal := findTerminalDescriptor(a.stderr); !isTerminal {
		return func() {}
	}
	ctx, cancel := context.WithCancel(a.getContext())
	var waitGroup sync.WaitGroup
	waitGroup.Go(func() { a.drawProgressBar(ctx) })
	return func() {
		cancel()
		waitGroup.Wait()
	}
}

// drawProgressBar redraws the bar until ctx is cancelled, and then erases it.
func (a *app) drawProgressBar(ctx context.Context) {
	ticks := time.Tick(progressPollInterval)
	for {
		select {
		case <-ctx.Done():
			fmt.Fprint(a.stderr, clearLineSequence)
			return
		case <-ticks:
		}
		status, err := memoryapi.GetMemoryStatus.Call(ctx, a.client, a.newAgentRequest())
		if err == nil && status.Progress.Total > 0 {
			fmt.Fprint(a.stderr, clearLineSequence+formatProgressBar(status.Progress))
		}
	}
}

func formatProgressBar(progress memoryapi.Progress) string {
	filledWidth := progressBarWidth * progress.Done / max(progress.Total, 1)
	return fmt.Sprintf("[%-*s] %d/%d  %d tokens", progressBarWidth, strings.Repeat("#", filledWidth), progress.Done, progress.Total, progress.Tokens)
}
