import { create } from 'zustand';

const THEME_STORAGE_KEY = 'systole.theme';

/** The theme is "system", "light" or "dark". It is stored per window, not per agent. */
export const useTheme = create(() => ({ theme: 'system' }));

export function setTheme(theme: string) {
  localStorage.setItem(THEME_STORAGE_KEY, theme);
  useTheme.setState({ theme });
}

export function initTheme() {
  const darkSchemeQuery = matchMedia('(prefers-color-scheme: dark)');
  const applyTheme = () => {
    const { theme } = useTheme.getState();
    document.documentElement.classList.toggle('dark', theme === 'system' ? darkSchemeQuery.matches : theme === 'dark');
  };
  darkSchemeQuery.addEventListener('change', applyTheme);
  useTheme.subscribe(applyTheme);
  setTheme(localStorage.getItem(THEME_STORAGE_KEY) ?? 'system');
}
