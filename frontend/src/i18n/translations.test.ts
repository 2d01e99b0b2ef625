import { readdirSync, readFileSync } from 'node:fs';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { enumLabels, type EnumName } from './enumLabels';

const readSourceFiles = (directory: string, pattern: RegExp) =>
  readdirSync(directory, { recursive: true, encoding: 'utf8' })
    .filter((name) => pattern.test(name) && !/[._]test\./.test(name))
    .map((name) => ({ name, text: readFileSync(`${directory}/${name}`, 'utf8') }));

const flattenNodes = (node: ts.Node): ts.Node[] => [node, ...node.getChildren().flatMap(flattenNodes)];

const parseNodes = (name: string, text: string) =>
  flattenNodes(ts.createSourceFile(name, text, ts.ScriptTarget.Latest, true));

const sourceNodes = readSourceFiles('src', /\.tsx?$/).flatMap(({ name, text }) => parseNodes(name, text));

const hanPattern = /\p{Script=Han}/u;

/** Product names and example values that are identical in both languages. */
const languageNeutralPattern = /^(Systole|[A-Z]+\.md|HH:MM|Asia\/Shanghai|nightly-backup|https:\S+)$/;

const userVisibleAttributes = ['label', 'aria-label', 'title', 'hint', 'description', 'placeholder', 'unit'];

function getLiteralText(node: ts.Node) {
  if (ts.isJsxText(node)) return node.text.trim();
  if (!ts.isJsxAttribute(node) || !userVisibleAttributes.includes(node.name.getText())) return '';
  return node.initializer && ts.isStringLiteral(node.initializer) ? node.initializer.text : '';
}

const findUntranslatedText = (nodes: ts.Node[]) =>
  nodes.map(getLiteralText).filter((text) => /\p{L}/u.test(text) && !languageNeutralPattern.test(text));

const listIdentifiers = (node: ts.Node) =>
  [
    ...new Set(
      flattenNodes(node)
        .filter(ts.isIdentifier)
        .map((name) => name.text),
    ),
  ]
    .filter((name) => !['formatCount', 'formatNumber'].includes(name))
    .sort()
    .join();

function findMismatchedTranslations(nodes: ts.Node[]) {
  const calls = nodes.filter(ts.isCallExpression).filter((call) => call.expression.getText() === 't');
  const isMismatched = ({ arguments: [en, zh] }: ts.CallExpression) => {
    if (!en || !zh || ts.isIdentifier(en)) return false;
    const hasEnglishText = ts.isStringLiteral(en) ? /[a-z]/i.test(en.text) : true;
    const hasChineseText = hanPattern.test(zh.getText()) || /token/.test(zh.getText());
    const isUntranslated = hasEnglishText && !hasChineseText;
    return hanPattern.test(en.getText()) || isUntranslated || listIdentifiers(en) !== listIdentifiers(zh);
  };
  return calls.filter(isMismatched).map((call) => call.getText());
}

test('no JSX text bypasses translation', () => {
  expect(findUntranslatedText(sourceNodes)).toEqual([]);
});

test('each English string has a Chinese translation with the same variables', () => {
  expect(findMismatchedTranslations(sourceNodes)).toEqual([]);
});

test('the translation checks detect known violations', () => {
  const sample = parseNodes('sample.tsx', "<p title='Hi'>Bye {t('Save', 'Save')} {t(`${n} left`, '还有')}</p>");
  expect(findUntranslatedText(sample)).toEqual(['Hi', 'Bye']);
  expect(findMismatchedTranslations(sample)).toHaveLength(2);
});

// Each label set, with the package under backend/api and the Go type that declares its values.
const goEnums: [enumName: EnumName, goPackage: string, goType: string][] = [
  ['Reason', 'heartbeat', 'Reason'],
  ['Trigger', 'heartbeat', 'Trigger'],
  ['Source', 'heartbeat', 'Source'],
  ['CheckState', 'heartbeat', 'CheckState'],
  ['Urgency', 'heartbeat', 'Urgency'],
  ['RefKind', 'heartbeat', 'RefKind'],
  ['GrantMode', 'grantapi', 'Mode'],
  ['Level', 'heartbeat', 'Level'],
  ['ProposalState', 'reflectionapi', 'ProposalState'],
  ['DeviceState', 'deviceapi', 'DeviceState'],
];

test.each(goEnums)('each value of the Go enum %s has a label', (enumName, goPackage, goType) => {
  const goSource = readSourceFiles(`../backend/api/${goPackage}`, /\.go$/)
    .map(({ text }) => text)
    .join('\n');
  const values = [...goSource.matchAll(new RegExp(`\\w+ +${goType} += "(.+?)"`, 'g'))].map((match) => match[1]);
  expect(values).not.toEqual([]);
  expect(Object.keys(enumLabels[enumName]())).toEqual(expect.arrayContaining(values));
});
