import { useEffect, useState } from 'react';

const REFRESH_INTERVAL_MS = 1000;

/** Returns the current time in milliseconds, and re-renders the component every second. */
export function useNow() {
  const [, setRenderCount] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setRenderCount((count) => count + 1), REFRESH_INTERVAL_MS);
    return () => clearInterval(timer);
  }, []);
  return Date.now();
}
