package llm

import (
	"github.com/tidwall/gjson"

	"systole/backend/api/heartbeat"
)

// maxReportedTokens bounds each reported count, so that sums of counts cannot overflow.
const maxReportedTokens = 100_000_000

// parseUsage reads the usage object of either API. InputTokens is 0 if the server reported none.
func parseUsage(usage gjson.Result) heartbeat.Usage {
	inputTokens := readTokenCount(usage, "prompt_tokens", "input_tokens")
	cachedTokens := readTokenCount(usage,
		"prompt_tokens_details.cached_tokens", "input_tokens_details.cached_tokens", // OpenAI and most others
		"prompt_cache_hit_tokens", // DeepSeek
		"cached_tokens",           // Moonshot
		"cache_read_input_tokens", // Gateways to Anthropic
	)
	// Some gateways to Anthropic exclude cache reads and writes from the input count.
	cacheTokens := cachedTokens + readTokenCount(usage, "cache_creation_input_tokens")
	if cacheTokens > inputTokens {
		inputTokens += cacheTokens
	}
	completionTokens := readTokenCount(usage, "completion_tokens", "output_tokens")
	reasoningTokens := readTokenCount(usage, "completion_tokens_details.reasoning_tokens", "output_tokens_details.reasoning_tokens")
	// Gemini and xAI include reasoning only in total_tokens.
	outputTokens := max(completionTokens, readTokenCount(usage, "total_tokens")-inputTokens, reasoningTokens)
	return heartbeat.Usage{
		Requests:        1,
		InputTokens:     inputTokens,
		OutputTokens:    outputTokens,
		CachedTokens:    cachedTokens,
		ReasoningTokens: max(reasoningTokens, outputTokens-completionTokens),
	}
}

// readTokenCount returns the first positive number at paths in object, or 0.
func readTokenCount(object gjson.Result, paths ...string) int {
	for _, path := range paths {
		if count := object.Get(path).Float(); count >= 1 {
			return int(min(count, maxReportedTokens))
		}
	}
	return 0
}

// estimateUsage is the usage of a reply for which the server reported none.
func estimateUsage(request Request, reply Message) heartbeat.Usage {
	return heartbeat.Usage{
		Requests:        1,
		InputTokens:     request.EstimateTokens(),
		OutputTokens:    reply.EstimateTokens(),
		ReasoningTokens: EstimateTokens(reply.Reasoning),
		Estimated:       true,
	}
}
