import { getLanguageTag, getLocale, t } from './locale';

type Timestamp = string | number;

export const MINUTES_PER_HOUR = 60;
const HOURS_PER_DAY = 24;
export const MINUTES_PER_DAY = HOURS_PER_DAY * MINUTES_PER_HOUR;
const SECONDS_PER_MINUTE = 60;
const MS_PER_SECOND = 1000;
const MS_PER_DAY = MINUTES_PER_DAY * SECONDS_PER_MINUTE * MS_PER_SECOND;

/** Swedish short dates have the form YYYY-MM-DD. */
const ISO_DATE_LOCALE = 'sv';

// Constructing an Intl.DateTimeFormat takes at least a millisecond, and a long list formats thousands of values.
const formatterCache = new Map<string, Intl.DateTimeFormat>();

function formatTimestamp(timestamp: Timestamp, options: Intl.DateTimeFormatOptions, tag = getLanguageTag()) {
  const resolvedOptions = { timeZone: getLocale().timezone || undefined, ...options };
  const key = tag + JSON.stringify(resolvedOptions);
  const formatter = formatterCache.get(key) ?? createFormatter(tag, resolvedOptions);
  formatterCache.set(key, formatter);
  return formatter.format(new Date(timestamp));
}

function createFormatter(tag: string, options: Intl.DateTimeFormatOptions) {
  try {
    return new Intl.DateTimeFormat(tag, options);
  } catch {
    // Go accepts some time zone names that the web view rejects; fall back to the system time zone.
    return new Intl.DateTimeFormat(tag, { ...options, timeZone: undefined });
  }
}

export const formatTime = (timestamp: Timestamp) =>
  formatTimestamp(timestamp, { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });

/** Returns the date of timestamp in the agent's time zone, as YYYY-MM-DD. */
export const formatISODate = (timestamp: Timestamp) =>
  formatTimestamp(timestamp, { dateStyle: 'short' }, ISO_DATE_LOCALE);

/** Formats a YYYY-MM-DD date without time zone conversion. */
export const formatDate = (day: string, options: Intl.DateTimeFormatOptions) =>
  formatTimestamp(day, { ...options, timeZone: 'UTC' });

export function formatDayName(day: string, now = Date.now()) {
  const today = formatISODate(now);
  const dayOffset = (Date.parse(day) - Date.parse(today)) / MS_PER_DAY;
  const relativeName = [t('Yesterday', '昨天'), t('Today', '今天'), t('Tomorrow', '明天')][dayOffset + 1];
  const year = day.slice(0, 4) === today.slice(0, 4) ? undefined : 'numeric';
  return relativeName ?? formatDate(day, { year, month: 'short', day: 'numeric', weekday: 'short' });
}

export const formatDateTime = (timestamp: Timestamp, now = Date.now()) =>
  `${formatDayName(formatISODate(timestamp), now)} ${formatTime(timestamp)}`;

/** Like formatDateTime, but with a lowercase relative day, for use inside a sentence. */
export const formatInlineDateTime = (timestamp: Timestamp) =>
  formatDateTime(timestamp).replace(/^(Yesterday|Today|Tomorrow)/, (day) => day.toLowerCase());

export const formatNumber = (value: number) => value.toLocaleString('en');

/** Formats count with the singular or plural English noun. Chinese has no plural forms. */
export const formatCount = (count: number, singular: string, plural = `${singular}s`) =>
  `${formatNumber(count)} ${count === 1 ? singular : plural}`;

export const formatTokenCount = (count: number) => t(formatCount(count, 'token'), `${formatNumber(count)} token`);

/** Formats minutes in the largest unit that divides it evenly. */
export function formatDuration(minutes: number) {
  const days = minutes / MINUTES_PER_DAY;
  if (days > 0 && Number.isInteger(days)) return t(formatCount(days, 'day'), `${days} 天`);
  const hours = minutes / MINUTES_PER_HOUR;
  if (hours > 0 && Number.isInteger(hours)) return t(formatCount(hours, 'hour'), `${hours} 小时`);
  return t(formatCount(minutes, 'minute'), `${minutes} 分钟`);
}

/** Formats an interval, such as "every day" or "every 30 minutes". */
export function formatInterval(minutes: number) {
  const duration = formatDuration(minutes).replace(/^1 /, '');
  return t(`every ${duration}`, `每${duration}`).replace(/每(\d)/, '每 $1');
}

/** Formats a remaining duration with units, so that it cannot be mistaken for a time of day. */
export function formatCountdown(remainingMs: number) {
  const totalSeconds = Math.max(0, Math.ceil(remainingMs / MS_PER_SECOND));
  const totalMinutes = Math.floor(totalSeconds / SECONDS_PER_MINUTE);
  const days = Math.floor(totalMinutes / MINUTES_PER_DAY);
  const hours = Math.floor(totalMinutes / MINUTES_PER_HOUR) % HOURS_PER_DAY;
  const minutes = totalMinutes % MINUTES_PER_HOUR;
  const seconds = totalSeconds % SECONDS_PER_MINUTE;
  const padTwoDigits = (value: number) => String(value).padStart(2, '0');
  if (days > 0) return t(`${days} d ${hours} h`, `${days} 天 ${hours} 小时`);
  if (hours > 0) return t(`${hours} h ${padTwoDigits(minutes)} min`, `${hours} 小时 ${padTwoDigits(minutes)} 分`);
  return t(`${minutes} min ${padTwoDigits(seconds)} s`, `${minutes} 分 ${padTwoDigits(seconds)} 秒`);
}
