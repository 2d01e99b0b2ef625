package chat

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"systole/backend/api/chatapi"
	"systole/backend/base/redact"
	"systole/backend/base/textutil"
	"systole/backend/integration/llm"
)

// minTruncatedTokens is the size at which truncateToTokens stops, so that its loop always ends.
const minTruncatedTokens = 2

// wrapInDataTag marks text as data. A closing tag in text is escaped, so that injected text cannot
// appear outside the element.
func wrapInDataTag(description, text string) string {
	escapedText := strings.ReplaceAll(strings.TrimSpace(text), "</data", "<\\/data")
	return "<data about=\"" + description + "\">\n" + escapedText + "\n</data>"
}

// convertToModelMessages returns message in the form that the model receives. The actions of a
// reply follow it with the user role, so that the model does not learn to write action records.
func convertToModelMessages(message chatapi.Message) (modelMessages []llm.Message) {
	appendMessage := func(role llm.Role, text string) {
		if strings.TrimSpace(text) != "" {
			modelMessages = append(modelMessages, llm.Message{Role: role, Text: text})
		}
	}
	switch message.Role {
	case chatapi.RoleEvent:
		appendMessage(llm.User, wrapInDataTag("an event", message.Text))
	case chatapi.RoleAssistant:
		appendMessage(llm.Assistant, message.Text)
		if len(modelMessages) > 0 {
			modelMessages[0].ProviderData = decodeProviderData(message.ProviderData)
		}
	default:
		if message.Quote != "" {
			appendMessage(llm.User, wrapInDataTag("the alert that the user is answering", message.Quote))
		}
		appendMessage(llm.User, message.Text)
	}
	for _, action := range message.Actions {
		if action.Kind != chatapi.ActionRead && action.Text != message.Text {
			appendMessage(llm.User, wrapInDataTag("what was done", action.Text))
		}
	}
	return modelMessages
}

// decodeProviderData returns nil if encoded is empty or invalid, since a request is possible without it.
func decodeProviderData(encoded string) *llm.ProviderData {
	var data llm.ProviderData
	if err := json.Unmarshal([]byte(encoded), &data); err != nil {
		return nil
	}
	return &data
}

// selectRecentMessages returns the longest suffix of messages that fits in availableTokens.
func selectRecentMessages(messages []chatapi.Message, availableTokens int) []chatapi.Message {
	for i, message := range slices.Backward(messages) {
		if message.Tokens > availableTokens {
			return messages[i+1:]
		}
		availableTokens -= message.Tokens
	}
	return messages
}

// buildDialogue converts messages for the model, with secrets masked. The result starts with the
// user role and alternates roles, as some chat templates require.
func buildDialogue(messages []chatapi.Message) (dialogue []llm.Message) {
	var textsByIndex [][]string
	for _, message := range messages {
		for _, modelMessage := range convertToModelMessages(message) {
			if len(dialogue) == 0 && modelMessage.Role != llm.User {
				continue
			}
			if len(dialogue) == 0 || dialogue[len(dialogue)-1].Role != modelMessage.Role {
				dialogue = append(dialogue, modelMessage)
				textsByIndex = append(textsByIndex, nil)
			}
			lastIndex := len(dialogue) - 1
			textsByIndex[lastIndex] = append(textsByIndex[lastIndex], redact.MaskSecrets(modelMessage.Text))
		}
	}
	for i, texts := range textsByIndex {
		dialogue[i].Text = strings.Join(texts, "\n\n")
	}
	return dialogue
}

// truncateToTokens shortens text until its estimated size is at most maxTokens.
func truncateToTokens(text string, maxTokens int) string {
	for {
		tokenCount := llm.EstimateTokens(text)
		if tokenCount <= max(maxTokens, minTruncatedTokens) {
			return text
		}
		proportionalLength := utf8.RuneCountInString(text) * maxTokens / tokenCount
		text = textutil.Truncate(text, max(proportionalLength-1, 1))
	}
}
