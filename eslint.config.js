import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['build/', 'web/'] }, // web/ is TypeScript, with a configuration of its own
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      eqeqeq: 'error',
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
];
