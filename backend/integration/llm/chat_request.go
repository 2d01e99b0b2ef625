package llm

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/openai/openai-go/v4"
	"github.com/openai/openai-go/v4/shared"
	"github.com/tidwall/gjson"
)

// postChatRequest sends the attempt to /chat/completions. The response is in a.exchange.
func (a *attempt) postChatRequest(ctx context.Context) error {
	service := openai.NewChatCompletionService(a.exchange.buildServiceOptions()...)
	_, err := service.New(ctx, a.buildChatParams())
	return err
}

func (a *attempt) buildChatParams() openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{Model: a.client.Model.Name, ResponseFormat: a.buildChatResponseFormat()}
	for _, message := range a.request.Messages {
		params.Messages = append(params.Messages, a.buildChatMessage(message))
	}
	for _, tool := range a.request.Tools {
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{
			Name: tool.Name, Description: openai.String(tool.Description), Parameters: tool.Parameters,
		}))
	}
	if a.hasTools() && a.protocol.ToolsExcludeReasoning {
		params.ReasoningEffort = shared.ReasoningEffortNone
	}
	if a.isStreamed && !a.protocol.StreamOptionsUnsupported {
		params.StreamOptions.IncludeUsage = openai.Bool(true)
	}
	if limit := a.request.MaxOutputTokens; limit > 0 {
		params.SetExtraFields(map[string]any{a.protocol.MaxTokensParameter: limit})
	}
	a.addChatCacheHints(&params)
	return params
}

func (a *attempt) buildChatResponseFormat() openai.ChatCompletionNewParamsResponseFormatUnion {
	var format openai.ChatCompletionNewParamsResponseFormatUnion
	switch a.format {
	case FormatJSONSchema:
		schema := a.request.Schema
		format.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{
			Name: schema.Name, Schema: schema.Definition, Strict: openai.Bool(isStrictSchema(gjson.ParseBytes(schema.Definition))),
		}}
	case FormatJSONObject:
		format.OfJSONObject = &shared.ResponseFormatJSONObjectParam{}
	}
	return format
}

// addChatCacheHints marks the leading system message as cacheable, for providers that need a hint.
func (a *attempt) addChatCacheHints(params *openai.ChatCompletionNewParams) {
	prefix := a.getStablePrefix()
	if prefix == "" {
		return
	}
	if a.provider.hasPromptCacheKey {
		params.PromptCacheKey = openai.String(hashStrings(prefix))
	}
	modelPrefix := a.provider.cacheControlModelPrefix
	needsMarker := modelPrefix != "" && strings.HasPrefix(a.client.Model.Name, modelPrefix)
	if needsMarker && !a.protocol.CacheMarkersUnsupported {
		part := openai.ChatCompletionContentPartTextParam{Text: prefix}
		part.SetExtraFields(map[string]any{"cache_control": map[string]string{"type": "ephemeral"}})
		params.Messages[0] = openai.SystemMessage([]openai.ChatCompletionContentPartTextParam{part})
	}
}

func (a *attempt) buildChatMessage(message Message) openai.ChatCompletionMessageParamUnion {
	switch message.Role {
	case System:
		return openai.SystemMessage(message.Text)
	case User:
		return openai.UserMessage(message.Text)
	case ToolResult:
		return openai.ToolMessage(message.Text, message.ToolCallID)
	default:
		return a.buildChatAssistantMessage(message)
	}
}

func (a *attempt) buildChatAssistantMessage(message Message) openai.ChatCompletionMessageParamUnion {
	data := message.selectProviderData(a.source)
	param := openai.AssistantMessage(message.Text)
	for _, call := range message.ToolCalls {
		function := &openai.ChatCompletionMessageFunctionToolCallParam{
			ID:       call.ID,
			Function: openai.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Name, Arguments: call.Arguments},
		}
		extraContent := data.ToolCallExtras[call.ID]
		// Gemini signs only the first of several parallel calls, and the others must stay unsigned.
		if len(data.ToolCallExtras) == 0 && len(param.OfAssistant.ToolCalls) == 0 {
			extraContent = json.RawMessage(a.provider.unsignedCallExtra)
		}
		if len(extraContent) > 0 {
			function.SetExtraFields(map[string]any{extraContentField: extraContent})
		}
		param.OfAssistant.ToolCalls = append(param.OfAssistant.ToolCalls, openai.ChatCompletionMessageToolCallUnionParam{OfFunction: function})
	}
	if !a.protocol.ReasoningUnsupported {
		param.OfAssistant.SetExtraFields(a.collectReasoningFields(message, data))
	}
	return param
}

// collectReasoningFields returns the fields to add to an assistant message, each with the name and
// value that the server sent.
func (a *attempt) collectReasoningFields(message Message, data ProviderData) map[string]any {
	fields := map[string]any{}
	if a.protocol.ReasoningContentRequired {
		fields[reasoningContentField] = a.client.redactKey(message.Reasoning)
	}
	for name, value := range data.Fields {
		fields[name] = value
	}
	if len(data.Content) > 0 {
		fields["content"] = data.Content
	}
	return fields
}
