import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { build } from 'esbuild';
import { ROOT } from './run.js';

export const BUNDLE = join(ROOT, 'dist/bundle');

/**
 * The libraries that load at start-up, and read no files of their own. Any other is loaded from `node_modules`, which is
 * always safe. One that imports Nest or TypeORM must be listed, or it would load a second copy.
 */
const BUNDLED = `
  @lezer/common @lezer/lr @nestjs/common @nestjs/core @nestjs/platform-express @nestjs/typeorm chardet commander
  connect-pg-simple croner csrf-sync entities express express-session fastest-levenshtein handlebars helmet
  http-link-header iconv-lite lossless-json lru-cache multer p-limit papaparse passport passport-http-bearer
  passport-local pg-copy-streams pino reflect-metadata rxjs typeorm yaml zod`
  .trim()
  .split(/\s+/);

/** Libraries outside the bundle use it too, and its errors are known by their class: there must be one copy. */
const SHARED = ['pg'];

/** What Nest and TypeORM would load for features that Millrace does not use. */
const UNUSED = ['@nestjs/microservices', '@nestjs/websockets', 'class-transformer', 'class-validator', 'mysql2'];

const PACKAGE = /^(?:@[^/]+\/)?[^/]+/;
const isOurs = (path) => !relative(ROOT, path).includes('node_modules');

const chosenLibraries = {
  name: 'chosen-libraries',
  setup({ onResolve }) {
    onResolve({ filter: /^[^./]/ }, ({ path, importer }) =>
      isOurs(importer) && !BUNDLED.includes(PACKAGE.exec(path)[0]) ? { external: true } : undefined,
    );
  },
};

/** Work that a library does as it loads, and Millrace never needs. An edit that no longer matches costs only time. */
const TRIMS = {
  // Its own `require` would load TypeORM again, unbundled.
  '@nestjs/typeorm/dist/common/typeorm-compat.js': [/^const require = createRequire.*$/m, ''],
  // The drivers of sixteen other databases.
  'typeorm/driver/DriverFactory.js': [/require\("\.\/(?!postgres\/)[\w-]+\/\w+Driver"\)/g, '{}'],
};

function ownModule(path) {
  // A module finds views, migrations and the like from its own place in `dist/src`, bundled or not.
  const place = `new URL(${JSON.stringify(relative(BUNDLE, path))}, import.meta.url).href`;
  const text = readFileSync(path, 'utf8').replaceAll('import.meta.url', place);
  // Only from this form can esbuild leave out zod's translations.
  return text.replace("import { z } from 'zod'", "import * as z from 'zod'");
}

const edits = {
  name: 'edits',
  setup({ onLoad }) {
    for (const [file, edit] of Object.entries(TRIMS)) {
      const filter = new RegExp(`/node_modules/${file}$`);
      onLoad({ filter }, ({ path }) => ({ contents: readFileSync(path, 'utf8').replace(...edit) }));
    }
    onLoad({ filter: /\/dist\/src\// }, ({ path }) => (isOurs(path) ? { contents: ownModule(path) } : undefined));
  },
};

function licences(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const notices = [...folders].sort().map((folder) => {
    const read = (file) => readFileSync(join(ROOT, folder, file), 'utf8');
    const { name, version, license } = JSON.parse(read('package.json'));
    const files = readdirSync(join(ROOT, folder));
    const own = files.filter((file) => /^(licen[cs]e|notice|copying|copyright)/i.test(file));
    // Some state their licence only in their README.
    const texts = own.length > 0 ? own : files.filter((file) => /^readme/i.test(file));
    return [`${name} ${version} (${license ?? 'see below'})`, ...texts.map(read)].join('\n\n');
  });
  return notices.join(`\n\n${'='.repeat(80)}\n\n`);
}

/** So that a command which starts during a build never reads half a file. */
function writeWhole(name, contents) {
  const draft = join(BUNDLE, `.${process.pid}.tmp`);
  writeFileSync(draft, contents, { mode: name === 'millrace.js' ? 0o755 : 0o644 });
  renameSync(draft, join(BUNDLE, name));
}

/**
 * Bundles the command line, and gives the names of its files: Node spends longer finding and linking two thousand
 * modules than running them. It starts from `tsc`'s output, since esbuild emits no decorator metadata.
 */
export async function bundleProgram() {
  const { outputFiles, metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: { millrace: 'dist/src/cli/main.js' },
    outdir: BUNDLE,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    // Nest and TypeORM know a class by its name.
    keepNames: true,
    minifyWhitespace: true,
    lineLimit: 200,
    external: [...SHARED, ...UNUSED],
    plugins: [chosenLibraries, edits],
    banner: {
      js: "import { createRequire as __requireAt } from 'node:module';\nconst require = __requireAt(import.meta.url);",
    },
    metafile: true,
    write: false,
  });
  const files = new Map(outputFiles.map(({ path, contents }) => [basename(path), contents]));
  files.set('LICENCES.txt', licences(Object.keys(metafile.inputs)));
  mkdirSync(BUNDLE, { recursive: true });
  // The other files are named by their content, so the program changes at the moment that its entry does.
  for (const [name, contents] of files) if (name !== 'millrace.js') writeWhole(name, contents);
  writeWhole('millrace.js', files.get('millrace.js'));
  return [...files.keys()];
}
