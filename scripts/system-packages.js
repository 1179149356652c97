import { spawnSync } from 'node:child_process';
import { fail, onPath, succeeds } from './run.js';
import { CONDA_PREFIX } from './servers.js';

const APT = 'env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends';

/** The first of these that the machine has is used. */
const MANAGERS = [
  {
    name: 'apt-get',
    refresh: 'apt-get update',
    PostgreSQL: `${APT} postgresql`,
    Chromium: `${APT} chromium`,
    MariaDB: `${APT} mariadb-server`,
    OpenSSL: `${APT} openssl`,
    curl: `${APT} curl`,
    // Debian starts it on every interface. The tests start their own, on loopback.
    Dovecot: `${APT} dovecot-imapd && (systemctl disable --now dovecot 2>/dev/null || true)`,
  },
  installer('dnf', 'dnf install -y', { PostgreSQL: 'postgresql-server', MariaDB: 'mariadb-server' }),
  installer('pacman', 'pacman -S --needed --noconfirm'),
  installer('apk', 'apk add'),
  {
    ...installer('brew', 'brew install', { PostgreSQL: 'postgresql@17', Chromium: '--cask google-chrome' }),
    withoutRoot: true,
  },
];

/** A product's package has its name in lower case, unless `packages` says otherwise. */
function installer(name, install, packages = {}) {
  const commands = ['PostgreSQL', 'Chromium', 'MariaDB', 'Dovecot', 'OpenSSL', 'curl'].map((product) => [
    product,
    `${install} ${packages[product] ?? product.toLowerCase()}`,
  ]);
  return { name, ...Object.fromEntries(commands) };
}

/** Installs a product unless `isPresent`. `otherwise` says what to do where no package provides it. */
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

/**
 * For a product that the Linux systems do not package. It needs no root. Where the machine has nothing that could install
 * it, this prints what to run and gives false.
 */
export async function ensureFromCondaForge(product, isPresent) {
  if (await isPresent()) return true;
  const name = product.toLowerCase();
  const create = ['create', '-y', '-q', '-p', CONDA_PREFIX, '--override-channels', '-c', 'conda-forge', name];
  const installers = { micromamba: create, mamba: create, conda: create, brew: ['install', name] };
  const commandOf = (program) =>
    `\n\n  ${[program, ...installers[program]].map((word) => (/\s/.test(word) ? `'${word}'` : word)).join(' ')}\n`;
  const found = Object.keys(installers).find(onPath);
  if (!found) {
    console.error(`${product} is not installed. With micromamba, this installs it:${commandOf('micromamba')}`);
    return false;
  }
  console.error(`Installing ${product} with ${found}.`);
  if (!succeeds(found, installers[found]) || !(await isPresent()))
    fail(`${product} could not be installed. Run this, then try again:${commandOf(found)}`);
  return true;
}

/** Without a terminal, nobody is there to type a password. */
function canSudo() {
  return Boolean(onPath('sudo')) && (process.stdin.isTTY || spawnSync('sudo', ['-n', 'true']).status === 0);
}
