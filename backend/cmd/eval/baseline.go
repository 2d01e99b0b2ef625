package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"systole/backend/integration/llm"
	"systole/backend/service/checklist/evaluator"
)

const baselineInstructions = `You are the user's assistant, and this is a periodic heartbeat. Follow the checklist in HEARTBEAT.md strictly, using the files below. ` +
	`If something needs the user's attention, reply with a short alert in %s that says what. If nothing needs attention, reply HEARTBEAT_OK.`

// runBaseline sends the checklist and every file on every beat. Each reply is an alert, even a
// truncated one, unless Systole's own rules classify it as an all-clear.
func (r runner) runBaseline(ctx context.Context, s situation) (beats []beatResult, err error) {
	for beatIndex := range beatCount {
		reply, err := r.sendRequest(ctx, buildBaselineRequest(s, beatIndex))
		if err != nil && !isReplyError(err) {
			return nil, err
		}
		beat := beatResult{Replies: []string{reply.RawText}, Usage: reply.Usage, IsUnusable: err != nil}
		if evaluator.ExtractAlertText(reply.Text) != "" {
			beat.Alerts = []string{reply.Text}
		}
		beats = append(beats, beat)
	}
	return beats, nil
}

func buildBaselineRequest(s situation, beatIndex int) llm.Request {
	var text strings.Builder
	for _, file := range s.listFiles(beatIndex) {
		text.WriteString(file.name + ":\n" + file.content + "\n")
	}
	text.WriteString("Current time: " + computeBeatTime(beatIndex).Format("Mon 2006-01-02 15:04") + "\nIf nothing needs attention, reply HEARTBEAT_OK.")
	return llm.NewRequest(fmt.Sprintf(baselineInstructions, s.Language.Sprintf("English", "Chinese")), text.String())
}

func (r runner) sendRequest(ctx context.Context, request llm.Request) (llm.Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(r.model.TimeoutSeconds)*time.Second)
	defer cancel()
	return llm.Client{Model: r.model, Key: os.Getenv(keyVariable), Transport: http.DefaultTransport}.Complete(ctx, request)
}

// isReplyError reports whether err is an unusable reply, which is scored. Any other error is a
// failure of the server, which ends the run because it says nothing about the model.
func isReplyError(err error) bool {
	modelErr, ok := errors.AsType[*llm.Error](err)
	return ok && slices.Contains([]llm.ErrorKind{llm.TruncatedReply, llm.InvalidReply, llm.ToolRoundLimit}, modelErr.Kind)
}
