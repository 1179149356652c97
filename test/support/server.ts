import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterFile } from './clean-up.js';
import { PROGRAM, type Installation } from './cli.js';

const START_MS = 90_000;
const STOP_MS = 20_000;

/** Runs `millrace serve` until `stop` or the end of the test file. */
export async function startServer({ folder, env }: Pick<Installation, 'folder' | 'env'>, ...args: string[]) {
  const port = await freePort();
  const baseUrl = `http://127.0.0.1:${port}`;
  const child = spawn(process.execPath, [PROGRAM, 'serve', ...args], {
    cwd: folder,
    env: { ...env, HOST: '127.0.0.1', PORT: String(port) },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const closed = once(child, 'close');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => (output += text));

  async function stop(signal: NodeJS.Signals = 'SIGTERM') {
    child.kill(signal);
    if (await Promise.race([closed, sleep(STOP_MS, false, { ref: false })])) return;
    child.kill('SIGKILL');
    throw new Error(`The server did not stop on ${signal}:\n${output}`);
  }
  afterFile(stop);

  const giveUpAt = Date.now() + START_MS;
  while (!(await isHealthy(baseUrl))) {
    const ended = await Promise.race([closed, sleep(50, false)]);
    if (ended || Date.now() > giveUpAt) throw new Error(`The server did not start:\n${output}`);
  }
  return { baseUrl, output: () => output, stop };
}

async function isHealthy(baseUrl: string) {
  const response = await fetch(`${baseUrl}/healthz`).catch(() => undefined);
  await response?.body?.cancel();
  return response?.status === 200;
}

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}
