import { escapeInvisibleCharacters } from './VerbatimText';

/** Displays a line diff. Invisible characters are escaped so that a change cannot hide text from its reviewer. */
export const Diff = ({ lines }: { lines: { op: string; text: string }[] }) => (
  <pre className="diff">
    {lines.map(({ op, text }, i) => (
      <div key={i} data-op={op}>
        <span>{op === '-' ? '−' : op}</span> {escapeInvisibleCharacters(text.replace(/\r$/, ''))}
      </div>
    ))}
  </pre>
);
