package llm

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// reasoningDetails accumulates the reasoning_details array. A stream splits each text block into
// many deltas and sends its signature last; the signature is valid only for the joined text.
type reasoningDetails []*reasoningBlock

type reasoningBlock struct {
	// first is the block's first delta, or the whole block.
	first gjson.Result
	// fields and text are set after a second delta has been merged.
	fields map[string]json.RawMessage
	text   strings.Builder
}

// findTextField returns the name of the field that a stream splits, or "" for an encrypted block.
func findTextField(detail gjson.Result) string {
	switch detail.Get("type").Str {
	case "reasoning.text":
		return "text"
	case "reasoning.summary":
		return "summary"
	default:
		return ""
	}
}

func (d *reasoningDetails) addBlock(detail gjson.Result) {
	*d = append(*d, &reasoningBlock{first: detail})
}

// addDelta merges delta into the last block or starts a new one. It returns the number of bytes added.
func (d *reasoningDetails) addDelta(delta gjson.Result) int {
	if len(*d) == 0 || !(*d)[len(*d)-1].isContinuedBy(delta) {
		d.addBlock(delta)
		return len(delta.Raw)
	}
	block := (*d)[len(*d)-1]
	if block.fields == nil {
		block.fields = map[string]json.RawMessage{}
		block.mergeDelta(block.first)
	}
	return block.mergeDelta(delta)
}

func (b *reasoningBlock) isContinuedBy(delta gjson.Result) bool {
	textField := findTextField(delta)
	isSameType := textField != "" && textField == findTextField(b.first)
	return isSameType && delta.Get("index").Int() == b.first.Get("index").Int()
}

// mergeDelta appends delta's text and takes its other non-empty fields. It returns the number of bytes added.
func (b *reasoningBlock) mergeDelta(delta gjson.Result) int {
	textField := findTextField(delta)
	byteCount := 0
	for name, value := range delta.Map() {
		if name == textField {
			b.text.WriteString(value.Str)
			byteCount += len(value.Str)
		} else if value.String() != "" && string(b.fields[name]) != value.Raw {
			b.fields[name] = json.RawMessage(value.Raw)
			byteCount += len(name) + len(value.Raw)
		}
	}
	return byteCount
}

func (d *reasoningDetails) encodeBlocks() json.RawMessage {
	var blocks []json.RawMessage
	for _, block := range *d {
		if block.fields == nil {
			blocks = append(blocks, json.RawMessage(block.first.Raw))
			continue
		}
		block.fields[findTextField(block.first)] = encodeJSON(block.text.String())
		blocks = append(blocks, encodeJSON(block.fields))
	}
	return encodeJSON(blocks)
}
