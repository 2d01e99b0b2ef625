import { useEffect, useId, useRef, useState, type MouseEvent, type ReactNode } from 'react';
import { createPortal } from 'react-dom';
import { formatNumber, t } from '../i18n';
import { Button } from './Button';
import { Icon } from './Icon';

interface SectionProps {
  title: string;
  /** Controls that are displayed beside the title. */
  actions?: ReactNode;
  description?: ReactNode;
  children: ReactNode;
}

export const Page = ({ title, description, actions, children }: SectionProps) => (
  <div className="page">
    <header className="page-header">
      <div>
        <h1>{title}</h1>
        {description && <p className="hint">{description}</p>}
      </div>
      <div className="actions">{actions}</div>
    </header>
    {children}
  </div>
);

export function Card({ title, description, actions, children }: SectionProps) {
  const id = useId();
  return (
    <section className="card" aria-labelledby={id}>
      <header className="card-header">
        <h2 id={id}>{title}</h2>
        <div className="actions">{actions}</div>
      </header>
      {description && <p className="hint card-description">{description}</p>}
      {children}
    </section>
  );
}

// An action can remove its row immediately, so the second click of a double click would hit the next row.
const ignoreRepeatedClick = (event: MouseEvent) => event.detail > 1 && event.stopPropagation();

export const RowActions = ({ children }: { children: ReactNode }) => (
  <div className="actions" onClickCapture={ignoreRepeatedClick}>
    {children}
  </div>
);

/** A list row with a status icon, content and action buttons. */
export const Row = ({ icon, actions, children }: { icon?: ReactNode; actions?: ReactNode; children: ReactNode }) => (
  <li className="row">
    {icon && <div className="row-icon">{icon}</div>}
    <div className="row-main">
      <div className="row-body">{children}</div>
      {actions && <RowActions>{actions}</RowActions>}
    </div>
  </li>
);

/** Displays metadata on one line. Falsy entries of parts are omitted. */
export const Metadata = ({ parts }: { parts: ReactNode[] }) => (
  <p className="metadata">{parts.map((part, i) => !!part && <span key={i}>{part}</span>)}</p>
);

const DEFAULT_INITIAL_COUNT = 50;

/** Renders the first initialCount items, and a button that doubles the number of visible items. */
export function List<T>({
  items,
  initialCount = DEFAULT_INITIAL_COUNT,
  children,
}: {
  items: T[];
  initialCount?: number;
  children: (item: T, index: number) => ReactNode;
}) {
  const [visibleCount, setVisibleCount] = useState(initialCount);
  const hiddenCount = items.length - visibleCount;
  return (
    <>
      <ul className="list">{items.slice(0, visibleCount).map(children)}</ul>
      {hiddenCount > 0 && (
        <Button variant="ghost" onClick={() => setVisibleCount(visibleCount * 2)}>
          {t(`Show more (${formatNumber(hiddenCount)} left)`, `显示更多（还有 ${formatNumber(hiddenCount)} 条）`)}
        </Button>
      )}
    </>
  );
}

/** A button that doubles limit. It is rendered only if count has reached limit. */
export const LoadMoreButton = ({
  count,
  limit,
  onLimitChange,
  label,
}: {
  count: number;
  limit: number;
  onLimitChange: (limit: number) => void;
  label?: string;
}) =>
  count >= limit && (
    <Button variant="ghost" onClick={() => onLimitChange(limit * 2)}>
      {label ?? t('Show older', '显示更早的记录')}
    </Button>
  );

export const Disclosure = ({ title, children }: { title: string; children: ReactNode }) => (
  <details className="disclosure">
    <summary>
      <Icon name="right" />
      {title}
    </summary>
    {children}
  </details>
);

/** A modal dialog that is open while it is mounted. */
export function Dialog({ title, onClose, children }: { title: string; onClose: () => void; children: ReactNode }) {
  const dialogRef = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    const previouslyFocused = document.activeElement;
    dialogRef.current?.showModal();
    dialogRef.current?.querySelector<HTMLElement>('select, input, textarea')?.focus();
    return () => void (previouslyFocused instanceof HTMLElement && previouslyFocused.focus());
  }, []);
  return createPortal(
    <dialog ref={dialogRef} className="card" aria-label={title} onClose={onClose}>
      <header className="card-header">
        <h2>{title}</h2>
        <Button variant="ghost" icon="close" aria-label={t('Close', '关闭')} onClick={onClose} />
      </header>
      {children}
    </dialog>,
    document.body,
  );
}
