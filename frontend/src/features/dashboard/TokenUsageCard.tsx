import { formatDayName, formatNumber, t } from '../../i18n';
import { useAgent, useUsage, type heartbeat } from '../../store';
import { BarChart, Card, QueryView, Statistic } from '../../ui';
import { formatUsage, sumTokens } from '../shared/beat';

/** Describes the cached part of the input and the reasoning part of the output, unless they are zero. */
function listTokenShares({ cached_tokens, reasoning_tokens }: heartbeat.Usage) {
  const shares = [];
  const cached = formatNumber(cached_tokens);
  const reasoning = formatNumber(reasoning_tokens);
  if (cached_tokens > 0) shares.push(t(`${cached} cached`, `缓存命中 ${cached}`));
  if (reasoning_tokens > 0) shares.push(t(`${reasoning} reasoning`, `推理 ${reasoning}`));
  return shares;
}

const toBar = (day: heartbeat.DayUsage, index: number, days: heartbeat.DayUsage[]) => ({
  label: String(Number(day.day.slice(-2))),
  value: sumTokens(day),
  caption: [
    formatDayName(day.day),
    formatUsage(day),
    ...listTokenShares(day),
    t(`${day.free_beats} of ${day.beats} beats used no tokens`, `${day.beats} 次心跳中 ${day.free_beats} 次未耗 token`),
  ].join(' · '),
  isCurrent: index === days.length - 1,
});

export function TokenUsageCard() {
  const { today, daily_token_budget } = useAgent().status;
  const budget = formatNumber(daily_token_budget);
  return (
    <Card title={t('Tokens', 'Token 用量')}>
      <div className="statistics">
        <Statistic
          value={(today.estimated ? '≈' : '') + formatNumber(sumTokens(today))}
          label={t(`today, of ${budget}`, `今日，预算 ${budget}`)}
        />
        <Statistic
          value={`${today.free_beats} / ${today.beats}`}
          label={t('beats used no tokens', '次心跳未耗 token')}
        />
      </div>
      <QueryView query={useUsage()}>{(days) => <BarChart bars={days.map(toBar)} />}</QueryView>
    </Card>
  );
}
