-- cached_tokens is a subset of input_tokens, and reasoning_tokens is a subset of output_tokens.
ALTER TABLE usage_days ADD COLUMN cached_tokens INTEGER NOT NULL DEFAULT 0;
ALTER TABLE usage_days ADD COLUMN reasoning_tokens INTEGER NOT NULL DEFAULT 0;

-- Opaque data that the model provider requires when a reply is sent back as conversation history.
ALTER TABLE chat_messages ADD COLUMN provider_data TEXT NOT NULL DEFAULT '';

-- The context size of a source's conversations. 0 means that it is detected from each transcript.
ALTER TABLE conversation_sources ADD COLUMN context_tokens INTEGER NOT NULL DEFAULT 0;
