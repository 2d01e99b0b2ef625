import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export async function startHTTPServer(handler: RequestListener) {
  const server = createServer(handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    stop: () => {
      server.closeAllConnections();
      server.close();
    },
  };
}

/** A text reply, a tool call, or the first chunk of a stream that never ends. */
export type ModelReply = string | { tool: string; arguments: object } | { firstChunk: string };

function toMessage(reply: ModelReply) {
  if (typeof reply === 'string') return { content: reply };
  if ('firstChunk' in reply) return { content: reply.firstChunk };
  const call = { name: reply.tool, arguments: JSON.stringify(reply.arguments) };
  return { tool_calls: [{ index: 0, id: 'call', type: 'function', function: call }] };
}

const formatStreamEvent = (choice: object) => `data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`;

/** Starts an OpenAI-compatible server on loopback. createReply receives each request's body and last message. */
export async function startMockModel(
  createReply: (prompt: string, lastMessage: { role: string; content: string }) => ModelReply,
) {
  const calls: { authorization?: string; prompt: string }[] = [];
  const { url, stop } = await startHTTPServer(async (request, response) => {
    const prompt = await text(request);
    response.setHeader('Content-Type', 'application/json');
    if (request.url?.endsWith('/models')) return response.end(JSON.stringify({ data: [{ id: 'small-model' }] }));
    // The engine also asks for the metadata of well-known local servers.
    if (request.method !== 'POST') return response.writeHead(404).end();
    calls.push({ authorization: request.headers.authorization, prompt });
    const { messages, stream } = JSON.parse(prompt);
    const reply = createReply(prompt, messages.at(-1));
    const message = { role: 'assistant', ...toMessage(reply) };
    const finish_reason = message.tool_calls ? 'tool_calls' : 'stop';
    const usage = { prompt_tokens: 400, completion_tokens: 12 };
    if (!stream) return response.end(JSON.stringify({ choices: [{ index: 0, finish_reason, message }], usage }));
    response.setHeader('Content-Type', 'text/event-stream');
    response.write(formatStreamEvent({ delta: message }));
    if (typeof reply === 'string' || 'tool' in reply)
      response.end(`${formatStreamEvent({ delta: {}, finish_reason })}data: [DONE]\n\n`);
  });
  return { url: `${url}/v1`, calls, stop };
}
