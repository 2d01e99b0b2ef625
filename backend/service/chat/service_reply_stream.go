package chat

import (
	"context"
	"strings"
	"sync"
	"time"

	"systole/backend/base/apperror"
	"systole/backend/base/instant"
)

// deltaBatchInterval batches a fast model's output, so that no client's event buffer overflows.
const deltaBatchInterval = 30 * time.Millisecond

// replyStream is the state of an agent's running reply. An agent has at most one.
type replyStream struct {
	mu sync.Mutex
	// cancel is nil when no reply is running.
	cancel         context.CancelFunc
	ended          chan struct{}
	endedAt        instant.Time
	conversationID int64
	publish        func(text string)
	publishedText  strings.Builder
	pendingText    strings.Builder
}

func (r *replyStream) beginReply(cancel context.CancelFunc) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cancel != nil {
		return apperror.CodeConflict.Errorf("a reply is still being written; wait for it, or cancel it", "上一条回复尚未写完；请稍候，或将其取消")
	}
	r.cancel, r.ended = cancel, make(chan struct{})
	return nil
}

func (r *replyStream) startPublishing(conversationID int64, publish func(text string)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.conversationID, r.publish = conversationID, publish
}

// appendText queues text, which is published within deltaBatchInterval.
func (r *replyStream) appendText(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pendingText.Len() == 0 {
		time.AfterFunc(deltaBatchInterval, func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.flushLocked()
		})
	}
	r.pendingText.WriteString(text)
}

func (r *replyStream) flushLocked() {
	if r.publish == nil || r.pendingText.Len() == 0 {
		return
	}
	r.publish(r.pendingText.String())
	r.publishedText.WriteString(r.pendingText.String())
	r.pendingText.Reset()
}

func (r *replyStream) endReply(now instant.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.flushLocked()
	close(r.ended)
	r.cancel, r.publish, r.conversationID, r.endedAt = nil, nil, 0, now
	r.publishedText.Reset()
}

// cancelReply returns a channel that is closed when the reply has ended, or nil if none is running.
func (r *replyStream) cancelReply() <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cancel == nil {
		return nil
	}
	r.cancel()
	return r.ended
}

// getDraft returns the text published so far, if the running reply belongs to conversationID.
func (r *replyStream) getDraft(conversationID int64) (draft string, isReplying bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.conversationID == 0 || r.conversationID != conversationID {
		return "", false
	}
	return r.publishedText.String(), true
}

// getLastActivity ignores an end time in the future, which means that the clock was set back.
func (r *replyStream) getLastActivity(now instant.Time) instant.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cancel != nil {
		return now
	}
	if r.endedAt > now {
		return 0
	}
	return r.endedAt
}
