package llm

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"systole/backend/base/textmatch"
)

// toolMarkupStart is a regular expression for the tokens with which model families start a tool
// call. They appear in the content when the server does not parse the model's format.
const toolMarkupStart = `<(?:minimax:)?tool_call>|<\|tool_calls?(?:_section)?_begin\|>|<｜(?:tool▁calls▁begin｜>|DSML｜)|\[TOOL_CALLS\]`

var (
	toolMarkupPattern = textmatch.CompileLazily(`(?i)` + toolMarkupStart)
	// A model may stop at its end-of-turn token without writing the closing tag.
	toolBlockPattern = textmatch.CompileLazily(`(?is)<(?:minimax:)?tool_call>(.*?)(?:</(?:minimax:)?tool_call>|$)`)
	// Qwen writes <function=NAME><parameter=KEY>; MiniMax writes <invoke name="NAME"><parameter name="KEY">.
	xmlFunctionPattern  = textmatch.CompileLazily(`(?s)<(?:function=|invoke name=")([\w.-]+)"?>(.*?)</(?:function|invoke)>`)
	xmlParameterPattern = textmatch.CompileLazily(`(?s)<parameter(?:=| name=")([\w.-]+)"?>\n?(.*?)\n?</parameter>`)
	// GLM writes NAME<arg_key>KEY</arg_key><arg_value>VALUE</arg_value>.
	glmFunctionPattern  = textmatch.CompileLazily(`(?s)^([\w.-]+)\s*(<arg_key>.*</arg_value>)?$`)
	glmParameterPattern = textmatch.CompileLazily(`(?s)<arg_key>([\w.-]+)</arg_key>\s*<arg_value>(.*?)</arg_value>`)
)

// findToolMarkup returns the offset of the first tool-call markup in text, or -1. Markup inside a
// JSON reply is part of a string, for example quoted evidence, and must not be executed.
func findToolMarkup(text string) int {
	location := toolMarkupPattern().FindStringIndex(text)
	if location == nil || isJSONContainer(text) {
		return -1
	}
	return location[0]
}

// removeTextAfterLeadingToolCall handles a reply that starts with a tool call, followed by a closing
// reasoning tag and an invented result, as SmolLM3 writes. Otherwise the call would be discarded as
// reasoning, and the invented result would be the answer.
func removeTextAfterLeadingToolCall(content string) string {
	if findToolMarkup(strings.TrimSpace(content)) != 0 {
		return content
	}
	calls, _, hasClosingTag := strings.Cut(content, "</think>")
	if hasClosingTag && strings.HasSuffix(strings.TrimSpace(calls), "</tool_call>") {
		return calls
	}
	return content
}

// parseToolMarkup returns the calls in markup. ok is false if any block is malformed, or if the
// format is unsupported. tools provides the parameter types for formats that have only strings.
func parseToolMarkup(markup string, tools []Tool) (calls []ToolCall, ok bool) {
	for _, block := range toolBlockPattern().FindAllStringSubmatch(markup, -1) {
		blockCalls := parseToolBlock(strings.TrimSpace(block[1]), tools)
		if len(blockCalls) == 0 {
			return nil, false
		}
		calls = append(calls, blockCalls...)
	}
	return calls, len(calls) > 0
}

func parseToolBlock(block string, tools []Tool) []ToolCall {
	if isJSONContainer(block) {
		return parseJSONToolCalls(gjson.Parse(block))
	}
	if match := glmFunctionPattern().FindStringSubmatch(block); match != nil {
		return []ToolCall{buildToolCall(match[1], glmParameterPattern().FindAllStringSubmatch(match[2], -1), tools)}
	}
	var calls []ToolCall
	for _, match := range xmlFunctionPattern().FindAllStringSubmatch(block, -1) {
		calls = append(calls, buildToolCall(match[1], xmlParameterPattern().FindAllStringSubmatch(match[2], -1), tools))
	}
	return calls
}

// parseJSONToolCalls reads one {"name", "arguments"} object or an array of them.
func parseJSONToolCalls(block gjson.Result) []ToolCall {
	var calls []ToolCall
	for _, object := range block.Array() {
		name := object.Get("name").Str
		arguments := cmp.Or(object.Get("arguments").String(), object.Get("parameters").String(), "{}")
		if name == "" || !isJSONContainer(arguments) {
			return nil
		}
		calls = append(calls, ToolCall{Name: name, Arguments: arguments})
	}
	return calls
}

// buildToolCall builds a call from regular expression matches whose groups are a key and a value.
func buildToolCall(name string, parameters [][]string, tools []Tool) ToolCall {
	var properties map[string]gjson.Result
	if index := slices.IndexFunc(tools, func(tool Tool) bool { return tool.Name == name }); index >= 0 {
		properties = gjson.GetBytes(encodeJSON(tools[index].Parameters), "properties").Map()
	}
	arguments := map[string]any{}
	for _, parameter := range parameters {
		key, value := parameter[1], parameter[2]
		arguments[key] = value
		parameterType := cmp.Or(properties[key].Get("type").Str, "string")
		if parameterType != "string" && json.Valid([]byte(value)) {
			arguments[key] = json.RawMessage(value)
		}
	}
	return ToolCall{Name: name, Arguments: string(encodeJSON(arguments))}
}
