package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	mcpsdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"systole/backend/base/apperror"
	"systole/backend/base/textutil"
	"systole/backend/evidence"
)

const (
	maxToolCount         = 500
	maxSchemaBytes       = 32 << 10
	maxToolNameBytes     = 128
	maxDescriptionLength = 1000
)

// listTools skips tools whose names are invalid.
func (s *serverSession) listTools(ctx context.Context) ([]toolRecord, error) {
	var tools []toolRecord
	err := s.runRequest(ctx, func(ctx context.Context) error {
		for tool, err := range s.client.Tools(ctx, nil) {
			if err != nil {
				return err
			}
			schemaJSON, _ := json.Marshal(tool.InputSchema)
			if len(tools) == maxToolCount || len(schemaJSON) > maxSchemaBytes {
				return apperror.CodeFailed.Errorf("it is over the limit of 500 tools, each with a schema of 32 KiB", "超过了 500 个工具、每个参数定义 32 KiB 的上限")
			}
			if isValidToolName(tool.Name) {
				tools = append(tools, s.newToolRecord(tool, schemaJSON))
			}
		}
		return nil
	})
	return tools, err
}

func isValidToolName(name string) bool {
	return name != "" && len(name) <= maxToolNameBytes && !strings.ContainsFunc(name, unicode.IsSpace)
}

func (s *serverSession) newToolRecord(tool *mcpsdk.Tool, schemaJSON []byte) toolRecord {
	return toolRecord{
		Name:        tool.Name,
		Description: textutil.Truncate(s.secrets.maskValues(tool.Description), maxDescriptionLength),
		ReadOnly:    tool.Annotations != nil && tool.Annotations.ReadOnlyHint,
		Schema:      normalizeSchema(s.secrets.maskValues(string(schemaJSON))),
	}
}

// normalizeSchema removes "$schema" and sets "type" and "properties", as some model servers require.
func normalizeSchema(schemaJSON string) map[string]any {
	var schema map[string]any
	if err := json.Unmarshal([]byte(schemaJSON), &schema); err != nil || schema == nil {
		schema = map[string]any{}
	}
	delete(schema, "$schema")
	schema["type"] = "object"
	if schema["properties"] == nil {
		schema["properties"] = map[string]any{}
	}
	return schema
}

// callTool calls the tool with JSON arguments and records the outcome in s.toolErrors.
func (s *serverSession) callTool(ctx context.Context, name, arguments string) evidence.Snapshot {
	var result *mcpsdk.CallToolResult
	err := s.runRequest(ctx, func(ctx context.Context) (err error) {
		result, err = s.client.CallTool(ctx, &mcpsdk.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
		return err
	})
	if err != nil {
		snapshot := evidence.Snapshot{Err: err}
		s.toolErrors.LoadOrStore(name, snapshot.FormatError())
		return snapshot
	}
	snapshot := evidence.Snapshot{Status: "ok", Text: s.secrets.maskValues(formatResult(result))}
	if result.IsError {
		snapshot.Err = evidence.ErrToolFailed
		s.toolErrors.LoadOrStore(name, cmp.Or(s.summarizeOutput(snapshot.Text), snapshot.FormatError()))
	} else {
		s.toolErrors.Store(name, "")
	}
	return snapshot
}

func formatResult(result *mcpsdk.CallToolResult) string {
	var parts []string
	for _, content := range result.Content {
		parts = append(parts, formatContent(content))
	}
	// Text that is JSON repeats the structured result. Other text may only summarize it.
	isTextJSON := json.Valid([]byte(strings.Join(parts, "\n")))
	if result.StructuredContent != nil && !isTextJSON {
		structured, _ := json.Marshal(result.StructuredContent)
		parts = append(parts, string(structured))
	}
	return strings.Join(parts, "\n")
}

// formatContent represents binary content by its size and digest, so that a change is still detected.
func formatContent(content mcpsdk.Content) string {
	switch typed := content.(type) {
	case *mcpsdk.TextContent:
		return typed.Text
	case *mcpsdk.ResourceLink:
		return typed.Name + " " + typed.URI
	case *mcpsdk.EmbeddedResource:
		if typed.Resource != nil && typed.Resource.Text != "" {
			return typed.Resource.Text
		}
	}
	encoded, _ := content.MarshalJSON()
	return fmt.Sprintf("[not text, %d bytes, digest %s]", len(encoded), evidence.ComputeDigest(string(encoded)))
}
