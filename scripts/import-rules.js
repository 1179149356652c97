import { readdirSync } from 'node:fs';
import { builtinModules } from 'node:module';
import { join } from 'node:path';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';

/** Every folder of src/ that is not named below. */
const OBJECT_TYPES = 'object types';

/** The files directly in src/. */
const ROOT_FILES = 'src/*.ts';

/** A folder may import from its own layer and from those below it. */
const LAYERS = [
  ['cli', 'api', 'portal', ROOT_FILES],
  [OBJECT_TYPES],
  ['engine', 'property-tab'],
  ['access'],
  ['expression', 'formats'],
  ['platform'],
];

/** The parts of platform/ that do no I/O. */
const PURE_PLATFORM = ['names.ts', 'sql.ts', 'user-error.ts', 'value-type.ts', 'wording.ts'];

const NO_IO = 'The expression compiler is plain functions, with no Nest and no I/O.';

function zones(root) {
  const entries = readdirSync(join(root, 'src'), { withFileTypes: true });
  const layerOf = (entry) => {
    const name = entry.isFile() ? ROOT_FILES : LAYERS.flat().includes(entry.name) ? entry.name : OBJECT_TYPES;
    return LAYERS.findIndex((layer) => layer.includes(name));
  };
  const direction = `Imports point one way: ${LAYERS.map((layer) => layer.join(', ')).join(' -> ')}.`;
  const upward = entries.flatMap((importer) =>
    entries
      .filter((imported) => layerOf(imported) < layerOf(importer))
      .map((imported) => ({ target: `src/${importer.name}`, from: `src/${imported.name}`, message: direction })),
  );
  const apart = 'The engine and the property tabs do not import each other.';
  return [
    ...upward,
    { target: 'src/engine', from: 'src/property-tab', message: apart },
    { target: 'src/property-tab', from: 'src/engine', message: apart },
    { target: 'src/expression', from: 'src/formats', message: NO_IO },
    { target: 'src/expression', from: 'src/platform', except: PURE_PLATFORM, message: NO_IO },
  ];
}

/** ESLint configuration that holds the direction of imports in `root`/src and forbids cycles. */
export function importRules(root) {
  return [
    {
      files: ['src/**/*.ts'],
      plugins: { 'import-x': importX },
      settings: {
        'import-x/extensions': ['.ts'],
        'import-x/resolver-next': [createNodeResolver({ extensionAlias: { '.js': ['.ts', '.js'] } })],
      },
      rules: {
        'import-x/no-restricted-paths': ['error', { basePath: root, zones: zones(root) }],
        'import-x/no-cycle': ['error', { ignoreExternal: true }],
        'import-x/no-self-import': 'error',
      },
    },
    {
      files: ['src/expression/**/*.ts'],
      rules: {
        'no-restricted-imports': [
          'error',
          {
            paths: [...builtinModules, 'pg', 'typeorm'].map((name) => ({ name, message: NO_IO })),
            patterns: [{ group: ['@nestjs/*', 'node:*'], message: NO_IO }],
          },
        ],
        'no-restricted-globals': [
          'error',
          ...['console', 'fetch', 'process'].map((name) => ({ name, message: NO_IO })),
        ],
      },
    },
  ];
}
