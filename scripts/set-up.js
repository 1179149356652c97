// These steps run before any package is installed, so they import only Node's own modules.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findChromium } from './chromium.js';
import { fail, ROOT, succeeds } from './run.js';
import { findServer } from './servers.js';
import { ensureFromCondaForge, ensureInstalled } from './system-packages.js';

function readJson(...path) {
  const file = join(ROOT, ...path);
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
}

function checkNode() {
  const least = readJson('package.json').engines.node.replace('>=', '');
  if (process.versions.node.localeCompare(least, 'en', { numeric: true }) < 0) {
    fail(`Millrace needs Node ${least} or later, and this is Node ${process.versions.node}.`);
  }
}

function hasLockedPackages() {
  return Object.entries(readJson('package-lock.json').packages).every(
    ([folder, { version, optional }]) => !folder || optional || readJson(folder, 'package.json')?.version === version,
  );
}

function installPackages() {
  // npm writes this file last, so an interrupted installation lacks it.
  if (existsSync(join(ROOT, 'node_modules/.package-lock.json')) && hasLockedPackages()) return;
  console.error('Installing npm packages.');
  // No package needs its script, and Millrace's own would build it a second time.
  const options = ['--ignore-scripts', '--include=dev', '--no-save', '--no-audit', '--no-fund', '--loglevel=error'];
  if (!succeeds('npm', ['install', ...options])) fail('The npm packages could not be installed.');
}

export function installAndBuild() {
  checkNode();
  installPackages();
  if (!succeeds(process.execPath, ['scripts/build.js'])) fail('The build failed.');
}

/** Call after the build: it looks for the programs in the way that Millrace does. */
export async function ensurePostgres() {
  const { serverAccount } = await import('../dist/src/platform/postgres/account.js');
  const { findPrograms, MIN_VERSION } = await import('../dist/src/platform/postgres/programs.js');
  const account = await serverAccount().catch((error) => fail(error.message));
  await ensureInstalled(
    'PostgreSQL',
    async () => (await findPrograms(account)).length > 0,
    `Install version ${MIN_VERSION} or later from https://www.postgresql.org/download/.`,
  );
}

export function ensureChromium() {
  return ensureInstalled('Chromium', findChromium, 'Install Chromium or Chrome, and name it in CHROMIUM_PATH.');
}

/** The servers that the tests collect from, and what makes their certificates. */
export async function ensureTestServers() {
  await ensureInstalled('MariaDB', () => findServer('mariadbd'), 'Install it from https://mariadb.org/download/.');
  await ensureInstalled('Dovecot', () => findServer('dovecot'), 'Install it from https://www.dovecot.org/.');
  await ensureInstalled('OpenSSL', () => findServer('openssl'), 'Install it from https://www.openssl.org/.');
  await ensureInstalled('curl', () => findServer('curl'), 'Install it from https://curl.se/.');
}

/** False on a machine that cannot install it. */
export function ensureS3Server() {
  return ensureFromCondaForge('SeaweedFS', () => findServer('weed'));
}
