import type { apperror } from './models';

/** An error from the engine, with its message in both languages and its field errors. */
export class EngineError extends Error implements apperror.Error {
  readonly code: string;
  readonly message_zh: string;
  readonly fields: apperror.FieldError[];

  constructor(error: apperror.Error) {
    super(error.message);
    this.code = error.code;
    this.message_zh = error.message_zh;
    this.fields = error.fields ?? [];
  }
}

/** Converts cause to an EngineError. Go errors arrive as JSON in the message; any other message is kept unchanged. */
export function toEngineError(cause: unknown): EngineError {
  if (cause instanceof EngineError) return cause;
  const message = cause instanceof Error ? cause.message : String(cause);
  const isGoError = message.startsWith('{"code":');
  return new EngineError(isGoError ? JSON.parse(message) : { code: 'failed', message, message_zh: message });
}
