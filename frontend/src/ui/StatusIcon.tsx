import type { ReactNode } from 'react';

// Each state has a distinct shape, so that it does not depend on color alone.
const shapes = {
  ok: <circle cx="6" cy="6" r="4" />,
  problem: <path d="M6 1l5.4 9.6H.6z" />,
  urgent: <path d="M6 0l6 6-6 6-6-6z" />,
  failed: <path className="line" d="M2 2l8 8M10 2l-8 8" />,
  waiting: <circle className="line thin" cx="6" cy="6" r="4" />,
  off: <path className="line" d="M2.5 6h7" />,
};

export type StatusShape = keyof typeof shapes;

const urgencyShapes: Record<string, StatusShape> = { high: 'urgent', medium: 'problem' };

/** Returns the shape for a check state or an urgency. Unevaluated states and low urgency get "waiting". */
export const getStatusShape = (state: string) =>
  Object.hasOwn(shapes, state) ? (state as StatusShape) : (urgencyShapes[state] ?? 'waiting');

export const StatusIcon = ({ shape, label }: { shape: StatusShape; label?: string }) => (
  <svg className={`status-icon ${shape}`} viewBox="0 0 12 12" role="img" aria-label={label} aria-hidden={!label}>
    {label && <title>{label}</title>}
    {shapes[shape]}
  </svg>
);

export const Badge = ({ shape, children }: { shape: StatusShape; children: ReactNode }) => (
  <span className={`badge ${shape}`}>
    <StatusIcon shape={shape} />
    {children}
  </span>
);
