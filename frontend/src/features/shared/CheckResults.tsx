import { getEnumLabel, t } from '../../i18n';
import type { heartbeat } from '../../store';
import { getStatusShape, InlineCodeText, StatusIcon } from '../../ui';
import './shared.css';

/** Lists each check with its observed value and, for a diagnostic result, the suggested fix. */
export const CheckResults = ({ checks }: { checks: heartbeat.Diagnostic[] }) => (
  <ul className="checks">
    {checks.map((check, i) => (
      <li key={i}>
        <StatusIcon shape={getStatusShape(check.state)} label={getEnumLabel('CheckState', check.state)} />
        <strong>{getEnumLabel('Check', check.name).replace(/^channel /, t('Channel ', '渠道 '))}</strong>
        <div>
          <p>{check.detail || getEnumLabel('CheckState', check.state)}</p>
          {check.fix && (
            <p className="fix">
              <InlineCodeText text={check.fix} />
            </p>
          )}
        </div>
      </li>
    ))}
  </ul>
);
