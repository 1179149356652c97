import { spawnSync } from 'node:child_process';
import { fail, onPath, succeeds } from './run.js';

/** The first of these that the machine has is used. */
const MANAGERS = [
  {
    name: 'apt-get',
    refresh: 'apt-get update',
    PostgreSQL: 'env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends postgresql',
    Chromium: 'env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends chromium',
  },
  { name: 'dnf', PostgreSQL: 'dnf install -y postgresql-server', Chromium: 'dnf install -y chromium' },
  {
    name: 'pacman',
    PostgreSQL: 'pacman -S --needed --noconfirm postgresql',
    Chromium: 'pacman -S --needed --noconfirm chromium',
  },
  { name: 'apk', PostgreSQL: 'apk add postgresql', Chromium: 'apk add chromium' },
  {
    name: 'brew',
    withoutRoot: true,
    PostgreSQL: 'brew install postgresql@17',
    Chromium: 'brew install --cask google-chrome',
  },
];

/** Installs PostgreSQL or Chromium unless `isPresent`. `otherwise` says what to do where no package provides it. */
export async function ensureInstalled(product, isPresent, otherwise) {
  if (await isPresent()) return;
  const manager = MANAGERS.find(({ name }) => onPath(name));
  if (!manager) fail(`${product} is not installed, and this machine has no known package manager. ${otherwise}`);

  const needsSudo = !manager.withoutRoot && process.getuid() !== 0;
  const commands = [manager.refresh, manager[product]].filter(Boolean);
  const script = commands.join('; ');
  const byHand = `Run this, then try again:\n\n  ${needsSudo ? `sudo sh -c '${script}'` : script}\n`;
  if (needsSudo && !canSudo()) fail(`${product} is not installed, and installing it needs root. ${byHand}`);

  console.error(`Installing ${product} with ${manager.name}.`);
  const installed = needsSudo ? succeeds('sudo', ['sh', '-c', script]) : succeeds('sh', ['-c', script]);
  if (!installed) fail(`${product} could not be installed. ${byHand}`);
  if (!(await isPresent())) fail(`The ${product} that ${manager.name} installs is not suitable. ${otherwise}`);
}

/** Without a terminal, nobody is there to type a password. */
function canSudo() {
  return Boolean(onPath('sudo')) && (process.stdin.isTTY || spawnSync('sudo', ['-n', 'true']).status === 0);
}
