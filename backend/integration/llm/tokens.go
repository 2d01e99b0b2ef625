package llm

import (
	"encoding/json"
	"unicode"
	"unicode/utf8"
)

// messageOverheadTokens covers the role and delimiters that a chat template adds to a message.
const messageOverheadTokens = 4

// EstimateTokens estimates the size of the request's tools and messages.
func (r Request) EstimateTokens() int {
	tools, _ := json.Marshal(r.Tools) // Tool schemas hold only JSON values.
	tokens := EstimateTokens(string(tools))
	for _, message := range r.Messages {
		tokens += message.EstimateTokens()
	}
	return tokens
}

// EstimateTokens estimates the size of the message, including its reasoning and tool calls.
func (m Message) EstimateTokens() int {
	tokens := messageOverheadTokens + EstimateTokens(m.Text) + EstimateTokens(m.Reasoning)
	for _, call := range m.ToolCalls {
		tokens += EstimateTokens(call.Name + call.Arguments)
	}
	return tokens
}

// EstimateTokens estimates the size of text without a tokenizer. An ASCII letter or a space counts
// as a quarter of a token, any other ASCII character as half, and a non-ASCII character as one.
// The estimate is high for prose, and can be low for text that consists mostly of digits;
// ContextWindow corrects for that from the server's reported usage.
func EstimateTokens(text string) int {
	quarters := 0
	for _, character := range text {
		switch {
		case character >= utf8.RuneSelf:
			quarters += 4
		case character == ' ' || unicode.IsLetter(character):
			quarters++
		default:
			quarters += 2
		}
	}
	return (quarters + 3) / 4
}

// countMinimumTokens returns a lower bound on the size of messages under any common tokenizer. It
// excludes reasoning and tool calls, which some chat templates omit.
func countMinimumTokens(messages ...Message) int {
	tokens := 0
	for _, message := range messages {
		tokens += countMinimumTextTokens(message.Text)
	}
	return tokens
}

// countMinimumTextTokens counts one token for each word, for each three digits and for each three
// ideographs, and subtracts a tenth as a safety margin. White space and punctuation count as zero,
// because one token can hold a long run of them.
func countMinimumTextTokens(text string) int {
	const charactersPerToken = 3
	var wordCount, digitGroupCount, ideographCount, digitRunLength int
	isInWord := false
	for _, character := range text {
		if unicode.IsDigit(character) {
			if digitRunLength%charactersPerToken == 0 {
				digitGroupCount++
			}
			digitRunLength++
		} else {
			digitRunLength = 0
		}
		isIdeograph := character >= utf8.RuneSelf && unicode.Is(unicode.Han, character)
		if isIdeograph {
			ideographCount++
		}
		isLetter := !isIdeograph && (unicode.IsLetter(character) || unicode.IsMark(character))
		if isLetter && !isInWord {
			wordCount++
		}
		// A tokenizer can keep a contraction whole.
		isInWord = isLetter || (isInWord && (character == '\'' || character == '’'))
	}
	return (wordCount + digitGroupCount + ideographCount/charactersPerToken) * 9 / 10
}
