import react from '@vitejs/plugin-react';
import { defineConfig, type Plugin } from 'vitest/config';

// The page displays text from other programs, so it may only run and load its own files.
// The policy applies only to builds, because the development server needs inline scripts.
const contentSecurityPolicy =
  "script-src 'self'; img-src 'self' data:; media-src 'none'; frame-src 'none'; object-src 'none'";
const contentSecurityPolicyPlugin: Plugin = {
  name: 'content-security-policy',
  apply: 'build',
  transformIndexHtml: () => [
    { tag: 'meta', attrs: { 'http-equiv': 'Content-Security-Policy', content: contentSecurityPolicy } },
  ],
};

export default defineConfig({
  plugins: [react(), contentSecurityPolicyPlugin],
  build: { target: ['safari16', 'chrome111'], reportCompressedSize: false },
  test: { include: ['src/**/*.test.ts'] },
});
