import { create } from 'zustand';

export interface Locale {
  language: string;
  timezone: string;
}

/** The root component subscribes to this store, so a locale change re-renders the whole window. */
export const useLocale = create<Locale>(() => ({ language: 'en', timezone: 'UTC' }));

export const getLocale = () => useLocale.getState();

export function setLocale({ language, timezone }: Locale) {
  const current = getLocale();
  if (language !== current.language || timezone !== current.timezone) useLocale.setState({ language, timezone });
}

/** Returns en or zh for the current language. Both are required at each call, so a translation cannot be missing. */
export const t = (en: string, zh: string) => (getLocale().language === 'zh' ? zh : en);

export const getLanguageTag = () => (getLocale().language === 'zh' ? 'zh-CN' : 'en');

/** A message that the engine provides in both languages. */
export interface LocalizedMessage {
  message: string;
  message_zh: string;
}

export const localizeMessage = ({ message, message_zh }: LocalizedMessage) =>
  capitalizeSentence(t(message, message_zh || message));

/** Capitalizes an engine message, which starts in lowercase. A leading identifier or quoted value is unchanged. */
export const capitalizeSentence = (text: string) => text.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
