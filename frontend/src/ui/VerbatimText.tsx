/** Escapes control, format and separator characters, which could hide or reorder adjacent text. */
export const escapeInvisibleCharacters = (text: string) =>
  text.replace(
    /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );

/** Displays a command, URL or path in full, with invisible characters escaped. */
export const VerbatimText = ({ text }: { text: string }) => (
  <code className="verbatim">{escapeInvisibleCharacters(text)}</code>
);

/** Displays a message from Systole, rendering the spans between backticks as code. */
export const InlineCodeText = ({ text }: { text: string }) =>
  text.split(/`([^`]+)`/).map((part, i) =>
    i % 2 ? (
      <code key={i} className="verbatim">
        {part}
      </code>
    ) : (
      part
    ),
  );
