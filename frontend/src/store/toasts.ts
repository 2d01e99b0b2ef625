import { create } from 'zustand';
import { toEngineError } from '../api';
import { localizeMessage } from '../i18n';

export interface Toast {
  id: number;
  /** "ok" or "failed" for a command, or the urgency of a notification. */
  kind: string;
  title: string;
  body?: string;
  /** Set for a notification. Clicking the toast opens this agent's inbox. */
  agent?: string;
  alertId?: number;
}

const MAX_TOAST_COUNT = 3;

export const useToasts = create(() => ({ toasts: [] as Toast[], nextId: 0 }));

export function showToast(toast: Omit<Toast, 'id'>) {
  useToasts.setState(({ toasts, nextId }) => ({
    toasts: [...toasts, { ...toast, id: nextId }].slice(-MAX_TOAST_COUNT),
    nextId: nextId + 1,
  }));
}

export const dismissToast = (id: number) =>
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((toast) => toast.id !== id) }));

/** Shows a toast if promise rejects. Use it for a command that has no form to display its error. */
export const toastOnError = (promise: Promise<unknown>) =>
  promise.catch((cause) => showToast({ kind: 'failed', title: localizeMessage(toEngineError(cause)) }));
