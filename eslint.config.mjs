import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['build*/', '.deps/'] },
  js.configs.recommended,
  { languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    // Programs under test use unusual forms on purpose.
    files: ['tests/orderings/*/**'],
    rules: { 'no-empty': 'off', 'no-unused-vars': 'off', 'require-yield': 'off' },
  },
];
