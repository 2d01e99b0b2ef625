import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import hooks from 'eslint-plugin-react-hooks';
import ts from 'typescript-eslint';

// Allowed import direction: app -> features -> store -> api -> wailsjs. ui and i18n import none of these.
const restrictLayerImports = (name, forbiddenLayers, ...extraPatterns) => ({
  files: [`src/${name}/**`],
  rules: {
    'no-restricted-imports': [
      'error',
      {
        patterns: [
          {
            regex: `(^|/)(${forbiddenLayers})(/|$)`,
            caseSensitive: true,
            message: `${name} may not import this layer.`,
          },
          ...extraPatterns,
        ],
      },
    ],
  },
});

const siblingFeaturePattern = {
  regex: '^\\.\\./(?!\\.\\./|shared/)',
  message: 'Code that two features use belongs in features/shared.',
};

export default defineConfig(
  { ignores: ['dist', 'wailsjs'] },
  js.configs.recommended,
  ts.configs.strict,
  {
    files: ['src/**'],
    plugins: { 'react-hooks': hooks },
    rules: {
      'react-hooks/rules-of-hooks': 'error',
      'react-hooks/exhaustive-deps': 'error',
      'no-restricted-syntax': [
        'error',
        {
          selector: 'JSXAttribute[name.name="dangerouslySetInnerHTML"]',
          message: 'Render untrusted text as text, never as HTML.',
        },
      ],
    },
  },
  restrictLayerImports('app', 'api|wailsjs'),
  restrictLayerImports('features', 'app|api|wailsjs', siblingFeaturePattern),
  restrictLayerImports('store', 'app|features|ui|wailsjs'),
  restrictLayerImports('api', 'app|features|store|ui|i18n'),
  restrictLayerImports('ui', 'app|features|store|api|wailsjs'),
  restrictLayerImports('i18n', 'app|features|store|api|ui|wailsjs'),
);
