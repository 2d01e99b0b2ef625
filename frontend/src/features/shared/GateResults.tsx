import { getEnumLabel, t } from '../../i18n';
import type { heartbeat } from '../../store';
import './shared.css';

function formatGateResult({ gate, state }: heartbeat.GateResult) {
  if (state === 'partial') return t('Unchanged items skipped', '跳过没有变化的事项');
  return getEnumLabel(state === 'passed' ? 'PassedGate' : 'Reason', gate);
}

/** Lists the gates that a beat passed or was blocked at, in the order that the engine provides. */
export const GateResults = ({ results = [] }: { results?: heartbeat.GateResult[] }) => (
  <ol className="gates">
    {results.map((result) => (
      <li key={result.gate} data-blocked={result.state !== 'passed'}>
        {formatGateResult(result)}
      </li>
    ))}
  </ol>
);
