import type { ReactNode } from 'react';
import { localizeMessage, t, type LocalizedMessage } from '../i18n';
import { InlineCodeText } from './VerbatimText';
import { StatusIcon, type StatusShape } from './StatusIcon';

export const Note = ({ shape, children }: { shape: StatusShape; children: ReactNode }) => (
  <div className={`note ${shape}`} role={shape === 'failed' ? 'alert' : 'status'}>
    <StatusIcon shape={shape} />
    <div>{children}</div>
  </div>
);

const scrollIntoView = (element: HTMLElement | null) => element?.scrollIntoView({ block: 'nearest' });

/** Scrolls children into view when it mounts. */
export const ScrollIntoView = ({ children }: { children: ReactNode }) => (
  <div className="stack compact" ref={scrollIntoView}>
    {children}
  </div>
);

type DisplayableError = LocalizedMessage & { fields?: (LocalizedMessage & { field: string })[] };

export const ErrorNote = ({ error }: { error?: DisplayableError }) =>
  error && (
    <Note shape="failed">
      <p>
        <InlineCodeText text={localizeMessage(error)} />
      </p>
      {error.fields?.map((fieldError) => (
        <p key={fieldError.field}>
          <code>{fieldError.field}</code> {localizeMessage(fieldError)}
        </p>
      ))}
    </Note>
  );

export const EmptyState = ({ title, children }: { title: string; children?: ReactNode }) => (
  <div className="empty-state">
    <svg viewBox="0 0 120 24" aria-hidden>
      <path d="M1 15h46l4-3 4 3h4l4-11 5 17 3-6h48" />
    </svg>
    <h3>{title}</h3>
    {children}
  </div>
);

export const LoadingIndicator = () => (
  <div className="loading" role="progressbar" aria-label={t('Loading', '加载中')} />
);

/** Renders the error of query, a loading indicator, or children with the loaded data. */
export function QueryView<T>({
  query,
  children,
}: {
  query: { data?: T; error?: DisplayableError };
  children: (data: T) => ReactNode;
}) {
  if (query.error) return <ErrorNote error={query.error} />;
  return query.data === undefined ? <LoadingIndicator /> : children(query.data);
}
