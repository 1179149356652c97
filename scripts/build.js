import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import { BUNDLE, bundleProgram } from './bundle.js';
import { ROOT, succeeds } from './run.js';

const GRAMMAR = 'src/expression/expression.grammar';
const PARSER = 'src/expression/generated/parser.ts';

function runTool(name, args) {
  return succeeds(process.execPath, [join('node_modules/.bin', name), ...args]);
}

function generateParser() {
  const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0;
  if (changedAt(PARSER) > Math.max(changedAt(GRAMMAR), changedAt('package-lock.json'))) return true;
  mkdirSync(dirname(PARSER), { recursive: true });
  return runTool('lezer-generator', ['--typeScript', GRAMMAR, '-o', PARSER]);
}

/** esbuild prints its own errors. */
function bundleEditor() {
  const options = { bundle: true, minify: true, format: 'esm', target: 'es2023', absWorkingDir: ROOT };
  return build({ ...options, entryPoints: ['editor/main.ts'], outdir: 'dist/editor' }).then(
    () => true,
    () => false,
  );
}

/** `tsc` leaves the output of a deleted source behind, and a deleted migration would still be run. */
function removeStaleOutput() {
  for (const file of readdirSync('dist', { recursive: true })) {
    const source = file.replace(/\.js(\.map)?$/, '.ts');
    if (source !== file && !file.startsWith('bundle/') && !existsSync(source))
      rmSync(join('dist', file), { force: true });
  }
}

async function bundleCommandLine() {
  const files = await bundleProgram().catch((error) => {
    // esbuild has printed its own errors.
    if (!error.errors) throw error;
  });
  if (!files) return false;
  for (const file of readdirSync(BUNDLE)) if (!files.includes(file)) rmSync(join(BUNDLE, file), { force: true });
  return true;
}

process.chdir(ROOT);
const generated = generateParser();
const compiled = runTool('tsc', []);
if (existsSync('dist')) removeStaleOutput();
const bundled = await Promise.all([bundleEditor(), bundleCommandLine()]);
process.exitCode = generated && compiled && !bundled.includes(false) ? 0 : 1;
