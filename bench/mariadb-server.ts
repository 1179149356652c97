import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import mysql, { type Connection } from 'mysql2/promise';

export interface MariaDbServer {
  /** With `userName` and `password`, the fields of a datasource that reaches it. */
  readonly login: { host: string; port: number; database: string; userName: string };
  readonly password: string;
  /** As that user, who may do anything. It takes several statements at once, and gives exact values as text. */
  readonly connection: Connection;
  stop(): Promise<void>;
}

/** Debian puts the server where an ordinary user's PATH does not look. */
const ENV = { ...process.env, PATH: [process.env.PATH, '/usr/sbin', '/usr/libexec'].join(delimiter) };

/** The input also ends if this process is killed, so no server is left running. */
const UNTIL_INPUT_ENDS = `exec 3<&0; mariadbd "$@" & server=$!; (read -r _ <&3; kill -9 $server) & wait $server; rm -rf "$0"`;

const PASSWORD = 'maria-Marker-7Qz';

/** A MariaDB of the caller's own, on loopback, for the tests and the benchmark. */
export async function startMariaDb(options: readonly string[] = []): Promise<MariaDbServer> {
  const folder = await mkdtemp(join(tmpdir(), 'millrace-mariadb-'));
  const [port, socketPath] = [await freePort(), join(folder, 'socket')];
  const common = ['--no-defaults', `--datadir=${join(folder, 'data')}`, `--user=${userInfo().username}`];
  const installing = ['--auth-root-authentication-method=normal', '--skip-test-db', '--skip-name-resolve'];
  await promisify(execFile)('mariadb-install-db', [...common, ...installing, '--innodb-log-file-size=8M'], {
    env: ENV,
  });
  const listening = ['--bind-address=127.0.0.1', `--port=${port}`, `--socket=${socketPath}`, '--skip-name-resolve'];
  const server = spawn(
    'sh',
    ['-c', UNTIL_INPUT_ENDS, folder, ...common, ...listening, '--character-set-server=utf8mb4', ...options],
    {
      env: ENV,
      stdio: ['pipe', 'ignore', 'pipe'],
    },
  );
  const exited = once(server, 'exit');
  let log = '';
  await new Promise<void>((resolve, reject) => {
    server.stderr.on('data', (chunk: Buffer) => {
      if ((log += chunk.toString()).includes('ready for connections')) resolve();
    });
    exited.then(() => reject(new Error(`MariaDB did not start:\n${log}`)), reject);
  });
  const exact = { multipleStatements: true, supportBigNumbers: true, bigNumberStrings: true, dateStrings: true };
  const connection = await mysql.createConnection({ socketPath, user: 'root', ...exact });
  await connection.query(`create database source; use source; set time_zone = '+00:00';
    create user millrace identified by '${PASSWORD}'; grant all on *.* to millrace`);
  return {
    login: { host: '127.0.0.1', port, database: 'source', userName: 'millrace' },
    password: PASSWORD,
    connection,
    stop: async (): Promise<void> => {
      connection.destroy();
      server.stdin.end();
      await exited;
    },
  };
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}
