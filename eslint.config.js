import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';
import { importRules } from './scripts/import-rules.js';

export default defineConfig(
  globalIgnores(['dist/', 'millrace-data/', 'src/expression/generated/']),
  js.configs.recommended,
  { ignores: ['public/**'], languageOptions: { globals: globals.nodeBuiltin } },
  { files: ['public/**/*.js'], languageOptions: { globals: globals.browser } },
  { files: ['**/*.ts'], extends: [typescript.configs.recommended] },
  {
    files: ['{src,editor,migrations,bench}/**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
  },
  { files: ['{src,editor}/**/*.ts'], rules: { '@typescript-eslint/explicit-function-return-type': 'error' } },
  {
    files: ['**/*.ts'],
    rules: { '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }] },
  },
  importRules(import.meta.dirname),
);
