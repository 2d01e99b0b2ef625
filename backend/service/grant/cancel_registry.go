package grant

import (
	"context"
	"sync"

	"systole/backend/api/heartbeat"
)

// WorkKey identifies background work by the grant that it runs under, if any.
type WorkKey struct {
	AgentID string
	Kind    heartbeat.RefKind
	Target  string
}

// CancelRegistry tracks running background work so that revoking a grant can cancel it. The zero value is ready
// to use.
type CancelRegistry struct {
	mu          sync.Mutex
	cancelFuncs map[WorkKey]context.CancelFunc
}

// Register returns a cancellable child of parent for key. ok is false if key is already registered. Otherwise
// the caller must call unregister when the work ends.
func (r *CancelRegistry) Register(parent context.Context, key WorkKey) (ctx context.Context, unregister func(), ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cancelFuncs[key] != nil {
		return nil, nil, false
	}
	if r.cancelFuncs == nil {
		r.cancelFuncs = map[WorkKey]context.CancelFunc{}
	}
	ctx, cancel := context.WithCancel(parent)
	r.cancelFuncs[key] = cancel
	return ctx, func() {
		cancel()
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.cancelFuncs, key)
	}, true
}

// IsRunning reports whether key is registered.
func (r *CancelRegistry) IsRunning(key WorkKey) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.cancelFuncs[key] != nil
}

// CancelMatching cancels the context of every key for which matches returns true.
func (r *CancelRegistry) CancelMatching(matches func(WorkKey) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for key, cancel := range r.cancelFuncs {
		if matches(key) {
			cancel()
		}
	}
}
