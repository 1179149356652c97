import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';

const MODULE = new URL('../../scripts/system-packages.js', import.meta.url);
const SUDO = '[ "$1" = -n ] || exec "$@"';
const APT = 'echo "$@" >> "$PATH/calls"; [ "$1" = update ] || : > "$PATH/installed"';

const ensurePostgres = (programs: Record<string, string>) =>
  ensure(`await ensureInstalled('PostgreSQL', isPresent, 'Fetch it yourself.')`, programs);

const ensureSeaweed = (programs: Record<string, string>) =>
  ensure(`console.error(await ensureFromCondaForge('SeaweedFS', isPresent))`, programs);

/** Asks for a product as an ordinary user whose PATH holds only the given stand-ins. */
function ensure(asking: string, programs: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), 'millrace-packages-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  symlinkSync('/bin/sh', join(folder, 'sh'));
  symlinkSync('/usr/bin/env', join(folder, 'env'));
  for (const [name, body] of Object.entries(programs)) {
    writeFileSync(join(folder, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }
  const script = `
    import { existsSync } from 'node:fs';
    import { ensureFromCondaForge, ensureInstalled } from '${MODULE}';
    process.getuid = () => 1000;
    const isPresent = () => existsSync('installed');
    ${asking};`;
  const options = { cwd: folder, env: { PATH: folder }, encoding: 'utf8' } as const;
  const { status, stderr } = spawnSync(process.execPath, ['--input-type=module', '-e', script], options);
  const calls = join(folder, 'calls');
  return { status, stderr, calls: existsSync(calls) ? readFileSync(calls, 'utf8') : '' };
}

test('what is present is not installed again', () => {
  expect(ensurePostgres({ 'apt-get': APT, sudo: SUDO, installed: '' })).toEqual({ status: 0, stderr: '', calls: '' });
});

test('what is missing is installed through sudo', () => {
  expect(ensurePostgres({ 'apt-get': APT, sudo: SUDO })).toMatchObject({
    status: 0,
    calls: 'update\ninstall -y --no-install-recommends postgresql\n',
  });
});

test('without root, the one command to run is printed', () => {
  expect(ensurePostgres({ 'apt-get': APT, sudo: 'exit 1' })).toEqual({
    status: 1,
    stderr: expect.stringMatching(/^ {2}sudo sh -c 'apt-get update; .* postgresql'$/m),
    calls: '',
  });
});

test.each([
  ['there is no package manager', {}],
  ['the package does not serve', { 'apt-get': 'true', sudo: SUDO }],
])('the user is told what to do where %s', (_, programs) => {
  expect(ensurePostgres(programs)).toMatchObject({ status: 1, stderr: expect.stringContaining('Fetch it yourself.') });
});

test('what the system lacks comes from conda-forge, or the command for that is printed', () => {
  const command = expect.stringMatching(/^ {2}micromamba create .* -c conda-forge seaweedfs$/m);
  expect(ensureSeaweed({ micromamba: APT })).toMatchObject({
    stderr: expect.stringMatching(/true\n$/),
    calls: expect.stringMatching(/^create .* --override-channels -c conda-forge seaweedfs\n$/),
  });
  expect(ensureSeaweed({ micromamba: 'exit 1' })).toMatchObject({ status: 1, stderr: command });
  const { status, stderr } = ensureSeaweed({});
  expect([status, stderr, stderr.endsWith('false\n')]).toEqual([0, command, true]);
});
