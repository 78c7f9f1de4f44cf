import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default [
  { ignores: ['build*/', '.deps/'] },
  js.configs.recommended,
  { languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    // Programs under test use unusual forms on purpose.
    files: ['tests/orderings/*/**', 'tests/dom/programs.mjs'],
    rules: { 'no-undef': 'off', 'no-empty': 'off', 'no-unused-vars': 'off', 'require-yield': 'off' },
  },
  { files: ['**/server.js'], languageOptions: { globals: { WebSocketPair: 'readonly' } } },
  // Prettier leaves comments and strings as they are.
  { files: ['glue/**'], rules: { 'max-len': ['error', 120] } },
  ...typescript.configs.strictTypeChecked.map((config) => ({ ...config, files: ['viewer/**/*.{ts,tsx}'] })),
  {
    files: ['viewer/**/*.{ts,tsx}'],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }] },
  },
];
