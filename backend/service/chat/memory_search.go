package chat

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"systole/backend/api/chatapi"
	"systole/backend/api/memoryapi"
	"systole/backend/base/redact"
	"systole/backend/base/textutil"
)

const (
	// maxSearchHits limits the result of the search_memory tool.
	maxSearchHits = 20
	// maxHitsPerKeyword and maxRelatedHits limit the searches and the result of findRelatedMemory.
	maxHitsPerKeyword = 30
	maxRelatedHits    = 8
	// maxQueryLength and maxDisplayedQueryLength are in characters.
	maxQueryLength          = 2000
	maxDisplayedQueryLength = 80
)

// handleSearchMemory implements the search_memory tool. If no line contains all words of query, it
// returns the lines that contain some of them.
func (t *Turn) handleSearchMemory(ctx context.Context, query string) (string, error) {
	hits, err := t.Commands.SearchMemory(ctx, memoryapi.SearchRequest{Agent: t.AgentID, Text: query, Limit: maxSearchHits})
	if err != nil {
		return "", err
	}
	if len(hits) == 0 {
		hits = t.findRelatedMemory(ctx, query)
	}
	if len(hits) > 0 {
		t.hasUntrustedInput = true
	}
	t.recordAction(chatapi.ActionRead, 0, "Searched memory for %s", "已在记忆中搜索：%s", textutil.Truncate(query, maxDisplayedQueryLength))
	return cmp.Or(formatSearchHits(hits), "Nothing was found."), nil
}

// findRelatedMemory ranks lines of memory by how many keywords of text they contain, and then by how
// rare those keywords are. Search errors are ignored, because a reply does not require memory.
func (t *Turn) findRelatedMemory(ctx context.Context, text string) (hits []memoryapi.SearchHit) {
	scores := map[memoryapi.SearchHit]float64{}
	for _, keyword := range extractKeywords(textutil.Truncate(text, maxQueryLength)) {
		keywordHits, _ := t.Commands.SearchMemory(ctx, memoryapi.SearchRequest{Agent: t.AgentID, Text: keyword, Limit: maxHitsPerKeyword})
		for _, hit := range keywordHits {
			if scores[hit] == 0 {
				hits = append(hits, hit)
			}
			scores[hit] += 1 + 1/float64(len(keywordHits))
		}
	}
	slices.SortStableFunc(hits, func(a, b memoryapi.SearchHit) int { return cmp.Compare(scores[b], scores[a]) })
	return hits[:min(len(hits), maxRelatedHits)]
}

func formatSearchHits(hits []memoryapi.SearchHit) string {
	lines := make([]string, len(hits))
	for i, hit := range hits {
		lines[i] = hit.Path + ": " + hit.Text
	}
	return redact.MaskSecrets(strings.Join(lines, "\n"))
}
