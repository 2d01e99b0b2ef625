import { formatDate, formatDateTime, formatDayName, formatNumber, formatTokenCount, t } from '../../i18n';
import { useForecast, type checklistapi } from '../../store';
import { BarChart, Card, List, QueryView, Statistic } from '../../ui';
import { formatBeatCount } from '../shared/beat';

const toBar = (day: checklistapi.ForecastDay) => ({
  label: formatDate(day.day, { weekday: 'short' }),
  value: day.tokens,
  caption: [formatDayName(day.day), formatBeatCount(day.beats), formatTokenCount(day.tokens)].join(' · '),
});

export const Forecast = () => (
  <QueryView query={useForecast()}>
    {(forecast) => (
      <>
        <Card
          title={t('Estimated cost', '预计开销')}
          description={t('Assumes that nothing the checklist monitors changes.', '假设清单监控的内容都没有变化。')}
        >
          <div className="statistics">
            <Statistic value={formatNumber(forecast.beats)} label={t('beats', '次心跳')} />
            <Statistic value={formatNumber(forecast.calls)} label={t('model calls', '次模型调用')} />
            <Statistic value={formatNumber(forecast.tokens)} label={t('tokens', '个 token')} />
          </div>
          <BarChart bars={forecast.days.map(toBar)} />
        </Card>
        <Card
          title={t('Timed items and reminders', '定点事项与提醒')}
          description={forecast.notices.length === 0 && t('None this week.', '未来 7 天没有。')}
        >
          <List items={forecast.notices}>
            {(notification, i) => (
              <li key={i} className="row forecast-entry">
                <time className="hint">{formatDateTime(notification.at)}</time>
                {notification.title}
              </li>
            )}
          </List>
        </Card>
      </>
    )}
  </QueryView>
);
