import { create } from 'zustand';
import { engine, type ChatDelta } from '../api';
import type { chatapi } from '../api/models';
import { getSelectedAgentId, useIntelligenceStore } from './intelligence';
import { useEngineQuery } from './query';
import { mutateAndInvalidate } from './queryClient';

const CONVERSATION_LIST_LIMIT = 100;

/** Returns the conversation with the given id, or the live conversation if id is 0. */
export const useChat = (id: number) =>
  useEngineQuery({
    name: 'chat',
    topics: ['chat', 'beat', 'config', 'grants'],
    params: { id },
    queryFn: (agent) => engine.GetChat({ agent, id }),
  });

export const useConversations = () =>
  useEngineQuery({
    name: 'conversations',
    topics: ['chat'],
    queryFn: (agent) => engine.ListConversations({ agent, limit: CONVERSATION_LIST_LIMIT }),
  });

/** The text streamed so far in reply to this window's latest message, by agent. */
const useStreamingReplies = create<Record<string, { ref: string; text: string } | undefined>>(() => ({}));

export function useStreamingReply() {
  const agent = useIntelligenceStore((state) => state.agentId);
  return useStreamingReplies((replies) => replies[agent]?.text);
}

/**
 * Appends a chunk to the streaming reply. Returns false if another client sent the message,
 * because this window may have missed the first chunks.
 */
export function appendChatDelta(agent: string, { ref, text }: ChatDelta) {
  const reply = useStreamingReplies.getState()[agent];
  if (reply?.ref !== ref) return false;
  useStreamingReplies.setState({ [agent]: { ref, text: reply.text + text } });
  return true;
}

export async function sendMessage(message: Omit<chatapi.SendRequest, 'agent' | 'ref'>) {
  const agent = getSelectedAgentId();
  const ref = Math.random().toString(36);
  useStreamingReplies.setState({ [agent]: { ref, text: '' } });
  try {
    await mutateAndInvalidate('chat', engine.SendChatMessage({ agent, ref, ...message }));
  } finally {
    useStreamingReplies.setState({ [agent]: undefined });
  }
}

export const cancelReply = () => mutateAndInvalidate('chat', engine.CancelChatReply(getSelectedAgentId()));

export const decideChecklistEdit = (id: number, action: 'approve' | 'reject') =>
  mutateAndInvalidate('chat', engine.DecideChecklistEdit({ agent: getSelectedAgentId(), id, action }));

export const compactConversation = (id: number) =>
  mutateAndInvalidate('chat', engine.CompactConversation({ agent: getSelectedAgentId(), id }));

export const undoCompaction = (id: number) =>
  mutateAndInvalidate('chat', engine.UndoCompaction({ agent: getSelectedAgentId(), id }));
