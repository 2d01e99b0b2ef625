import { Component, type ReactNode } from 'react';
import { t } from '../i18n';
import { EmptyState } from '../ui';

/** Catches a render error in one page so that the rest of the window stays usable. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { errorMessage?: string }> {
  state: { errorMessage?: string } = {};

  static getDerivedStateFromError = (cause: unknown) => ({ errorMessage: String(cause) });

  render() {
    if (!this.state.errorMessage) return this.props.children;
    return (
      <div className="centered">
        <EmptyState title={t('This page could not be displayed', '此页面无法显示')}>
          <p>{t('The heartbeat is not affected.', '心跳不受影响。')}</p>
          <pre>{this.state.errorMessage}</pre>
        </EmptyState>
      </div>
    );
  }
}
