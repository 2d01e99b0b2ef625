import { UnpairButton } from '../features/shared/Pairing';
import { t } from '../i18n';
import { launchEngine, useIntelligenceStore, usePairing } from '../store';
import { Badge, Button, ErrorNote } from '../ui';

/** The full-window view that is shown while no engine is connected. */
export function EngineStatusScreen() {
  const link = useIntelligenceStore((state) => state.link);
  const pairing = usePairing().data;
  if (link.phase === 'starting') {
    return (
      <main className="centered delayed">
        <Badge shape="waiting">{t('Starting the engine…', '正在启动引擎…')}</Badge>
      </main>
    );
  }
  if (pairing?.paired) {
    return (
      <main className="centered">
        <div className="error-divider" />
        <h1>{t(`${pairing.server} cannot be reached`, `无法连接 ${pairing.server}`)}</h1>
        <p className="hint">
          {t(
            'This computer keeps retrying, and catches up when the connection is restored.',
            '本机会持续重试，连接恢复后自动补上错过的内容。',
          )}
        </p>
        <ErrorNote error={pairing.problem ?? link.problem} />
        <UnpairButton server={pairing.server} />
      </main>
    );
  }
  return (
    <main className="centered">
      <div className="error-divider" />
      <h1>{t('The engine is not running', '引擎未运行')}</h1>
      <p className="hint">
        {t(
          'No beats or reminders run until it restarts. Anything that is due in the meantime runs then.',
          '引擎恢复之前不会有心跳和提醒，期间到期的事项会在恢复后补上。',
        )}
      </p>
      <ErrorNote error={link.problem} />
      <Button variant="primary" icon="play" autoFocus onClick={launchEngine}>
        {t('Start the engine', '启动引擎')}
      </Button>
    </main>
  );
}
