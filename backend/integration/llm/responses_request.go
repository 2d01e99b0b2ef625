package llm

import (
	"context"

	"github.com/openai/openai-go/v4"
	"github.com/openai/openai-go/v4/packages/param"
	"github.com/openai/openai-go/v4/responses"
	"github.com/openai/openai-go/v4/shared"
	"github.com/tidwall/gjson"
)

// postResponsesRequest sends the attempt to /responses. The response is in a.exchange.
func (a *attempt) postResponsesRequest(ctx context.Context) error {
	service := responses.NewResponseService(a.exchange.buildServiceOptions()...)
	_, err := service.New(ctx, a.buildResponsesParams())
	return err
}

// buildResponsesParams builds a stateless request: the server stores nothing, and returns its
// reasoning encrypted so that the next round can send it back.
func (a *attempt) buildResponsesParams() responses.ResponseNewParams {
	params := responses.ResponseNewParams{Model: a.client.Model.Name, Store: openai.Bool(false)}
	params.Text.Format = a.buildResponsesTextFormat()
	if !a.protocol.ReasoningUnsupported {
		params.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
	}
	for _, message := range a.request.Messages {
		params.Input.OfInputItemList = append(params.Input.OfInputItemList, a.buildInputItems(message)...)
	}
	for _, tool := range a.request.Tools {
		// Strict mode is this API's default, and would make every optional parameter required.
		params.Tools = append(params.Tools, responses.ToolUnionParam{OfFunction: &responses.FunctionToolParam{
			Name: tool.Name, Description: openai.String(tool.Description), Parameters: tool.Parameters, Strict: openai.Bool(false),
		}})
	}
	if limit := a.request.MaxOutputTokens; limit > 0 {
		params.MaxOutputTokens = openai.Int(int64(limit))
	}
	a.addResponsesCacheHints(&params)
	return params
}

func (a *attempt) buildResponsesTextFormat() responses.ResponseFormatTextConfigUnionParam {
	var format responses.ResponseFormatTextConfigUnionParam
	switch a.format {
	case FormatJSONSchema:
		schema := a.request.Schema
		format.OfJSONSchema = &responses.ResponseFormatTextJSONSchemaConfigParam{
			Name: schema.Name, Strict: openai.Bool(isStrictSchema(gjson.ParseBytes(schema.Definition))),
		}
		// The typed Schema field is a map, which would reorder the properties.
		format.OfJSONSchema.SetExtraFields(map[string]any{"schema": schema.Definition})
	case FormatJSONObject:
		format.OfJSONObject = &shared.ResponseFormatJSONObjectParam{}
	}
	return format
}

// addResponsesCacheHints routes requests with the same system prompt to the same cache, and sets a
// breakpoint after that prompt. Since GPT-5.6, the cache matches only at breakpoints.
func (a *attempt) addResponsesCacheHints(params *responses.ResponseNewParams) {
	prefix := a.getStablePrefix()
	if prefix == "" || !a.provider.hasPromptCacheKey {
		return
	}
	params.PromptCacheKey = openai.String(hashStrings(prefix))
	if a.protocol.CacheMarkersUnsupported {
		return
	}
	part := &responses.ResponseInputTextParam{Text: prefix}
	part.PromptCacheBreakpoint.Mode = "explicit"
	content := responses.ResponseInputMessageContentListParam{{OfInputText: part}}
	params.Input.OfInputItemList[0] = responses.ResponseInputItemParamOfMessage(content, responses.EasyInputMessageRoleSystem)
}

func (a *attempt) buildInputItems(message Message) []responses.ResponseInputItemUnionParam {
	if message.Role == ToolResult {
		item := responses.ResponseInputItemParamOfFunctionCallOutput(message.Text)
		item.OfFunctionCallOutput.CallID = openai.String(message.ToolCallID)
		return []responses.ResponseInputItemUnionParam{item}
	}
	var items []responses.ResponseInputItemUnionParam
	// A reasoning item must be followed by the item that it produced, so all go back or none do.
	if !a.protocol.ReasoningUnsupported {
		for _, item := range message.selectProviderData(a.source).Items {
			items = append(items, param.Override[responses.ResponseInputItemUnionParam](item))
		}
	}
	if len(items) > 0 {
		return items
	}
	if message.Text != "" || len(message.ToolCalls) == 0 {
		item := responses.ResponseInputItemParamOfMessage(message.Text, responses.EasyInputMessageRole(message.Role))
		item.OfMessage.Type = responses.EasyInputMessageTypeMessage // llama.cpp requires it on an assistant message.
		items = append(items, item)
	}
	for _, call := range message.ToolCalls {
		items = append(items, responses.ResponseInputItemParamOfFunctionCall(call.Arguments, call.ID, call.Name))
	}
	return items
}
