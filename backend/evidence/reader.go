// Package evidence reads the inputs of verdicts: files, directories, command output, URLs and the
// results of MCP tools.
package evidence

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"sync"
	"time"

	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/redact"
	"systole/backend/parser/checklistfile"
	"systole/backend/platform/workspace"
)

// Reader reads evidence for one beat. Each ref is read once, however many items need it. It is safe
// for concurrent use.
type Reader struct {
	Workspace  workspace.Root
	Authorizer Authorizer
	Config     heartbeat.Config
	Transport  http.RoundTripper
	// Tools contains the granted MCP tools, which ToolCaller calls.
	Tools      []Tool
	ToolCaller ToolCaller

	mu    sync.Mutex
	cache map[cacheKey]func() Snapshot
	// item and parent are set by ForItem. Such a Reader uses the cache of parent.
	item   ItemIdentity
	parent *Reader
}

// cacheKey identifies a read, which all items share, or an action of the item actionItemID.
type cacheKey struct {
	ref          heartbeat.Ref
	isAction     bool
	actionItemID string
}

// ForItem returns a Reader that requests grants and runs actions on behalf of item. It shares the cache of r.
func (r *Reader) ForItem(item checklistfile.Item) *Reader {
	return &Reader{
		Workspace: r.Workspace, Authorizer: r.Authorizer, Config: r.Config, Transport: r.Transport,
		Tools: r.Tools, ToolCaller: r.ToolCaller,
		item:   r.Authorizer.IdentifyItem(item, r.Config.Language),
		parent: cmp.Or(r.parent, r),
	}
}

// Read returns the snapshot of ref. It never runs an action. itemTitle appears in any grant request.
func (r *Reader) Read(ctx context.Context, ref heartbeat.Ref, itemTitle string) Snapshot {
	return r.readCached(ctx, cacheKey{ref: ref}, itemTitle)
}

// ReadOrRunAction is Read for an item that is due: if ref is granted as an action, it runs.
func (r *Reader) ReadOrRunAction(ctx context.Context, ref heartbeat.Ref, itemTitle string) Snapshot {
	snapshot := r.Read(ctx, ref, itemTitle)
	if !r.Authorizer.IsActionOnlyError(snapshot.Err) {
		return snapshot
	}
	snapshot = r.readCached(ctx, cacheKey{ref: ref, isAction: true, actionItemID: r.item.ID}, itemTitle)
	if snapshot.IsActionOutput {
		r.invalidateReads()
	}
	return snapshot
}

// invalidateReads makes later reads see what an action has changed. Actions stay cached, so none runs twice in a beat.
func (r *Reader) invalidateReads() {
	cacheOwner := cmp.Or(r.parent, r)
	cacheOwner.mu.Lock()
	defer cacheOwner.mu.Unlock()
	maps.DeleteFunc(cacheOwner.cache, func(key cacheKey, _ func() Snapshot) bool { return !key.isAction })
}

// readCached performs the read for key once. Concurrent callers wait for the same result.
func (r *Reader) readCached(ctx context.Context, key cacheKey, itemTitle string) Snapshot {
	cacheOwner := cmp.Or(r.parent, r)
	cacheOwner.mu.Lock()
	if cacheOwner.cache == nil {
		cacheOwner.cache = map[cacheKey]func() Snapshot{}
	}
	getSnapshot := cacheOwner.cache[key]
	if getSnapshot == nil {
		getSnapshot = sync.OnceValue(func() Snapshot { return r.readUncached(ctx, key, itemTitle) })
		cacheOwner.cache[key] = getSnapshot
	}
	cacheOwner.mu.Unlock()
	return getSnapshot()
}

func (r *Reader) readUncached(ctx context.Context, key cacheKey, itemTitle string) (snapshot Snapshot) {
	ref := key.ref
	request := AccessRequest{Kind: ref.Kind, Target: ref.Target, ItemTitle: itemTitle, ChecklistItem: r.item, AllowsAction: key.isAction}
	switch ref.Kind {
	case heartbeat.RefFile, heartbeat.RefDir:
		snapshot = r.readPath(ref, itemTitle)
	case heartbeat.RefMCP:
		snapshot = r.callTool(ctx, ref, request)
	case heartbeat.RefCommand:
		snapshot = r.runAuthorizedCommand(ctx, ref.Target, request)
	default:
		snapshot = r.readAuthorized(ctx, request, "", func(ctx context.Context, _ grantapi.Mode) Snapshot {
			return FetchURL(ctx, r.Transport, ref.Target)
		})
	}
	snapshot.Ref = ref
	snapshot.Digest = ComputeDigest(snapshot.Status, snapshot.Text, snapshot.FormatError())
	return snapshot
}

// readAuthorized calls read, with the command timeout, if request is authorized. The audit log
// receives the summary of the snapshot followed by auditDetail.
func (r *Reader) readAuthorized(ctx context.Context, request AccessRequest, auditDetail string, read func(context.Context, grantapi.Mode) Snapshot) Snapshot {
	mode, err := r.Authorizer.AuthorizeEvidence(request)
	if err != nil {
		return Snapshot{Err: err}
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(r.Config.CommandTimeoutSeconds)*time.Second)
	defer cancel()
	var snapshot Snapshot
	auditErr := r.Authorizer.AuditEvidence(request, mode, func() string {
		snapshot = read(ctx, mode)
		snapshot.IsActionOutput = mode == grantapi.ModeAction
		return redact.MaskSecrets(snapshot.FormatSummary() + auditDetail)
	})
	snapshot.Err = errors.Join(snapshot.Err, auditErr)
	return snapshot
}
