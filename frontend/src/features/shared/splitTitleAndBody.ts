/**
 * Returns a heading and a body without duplicate text. If title repeats or truncates the first line of text, that
 * line is the heading.
 */
export function splitTitleAndBody(title: string, text: string) {
  const [firstLine = '', ...otherLines] = text.split(/\r?\n/);
  const isTitleRepeated = title.endsWith('…') ? firstLine.startsWith(title.slice(0, -1)) : firstLine === title;
  return isTitleRepeated ? [firstLine, otherLines.join('\n').trim()] : [title, text];
}
