import type { ReactNode } from 'react';
import { capitalizeSentence } from '../../i18n';
import type { heartbeat, QueryResult } from '../../store';
import { ErrorNote, Note, ScrollIntoView } from '../../ui';

/** Displays the result or error of a test button, and scrolls it into view together with children. */
export function TestResultNote({
  result: { data, error },
  children,
}: {
  result: QueryResult<heartbeat.TestResult>;
  children?: ReactNode;
}) {
  if (!data && !error) return children;
  return (
    <ScrollIntoView>
      {data ? (
        <Note shape={data.ok ? 'ok' : 'failed'}>{capitalizeSentence(data.detail)}</Note>
      ) : (
        <ErrorNote error={error} />
      )}
      {children}
    </ScrollIntoView>
  );
}
