import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { startMariaDb } from '../../bench/mariadb-server.js';
import { relayTo } from '../../bench/relay.js';
import { afterFile } from '../support/clean-up.js';
import { testDatabase } from '../support/database.js';

/** `{ type: 'mysql', ...login }` is a datasource's document. */
export async function mariaDb(options: string[] = []) {
  const server = await startMariaDb(['--innodb-log-file-size=8M', '--innodb-flush-log-at-trx-commit=0', ...options]);
  afterFile(() => server.stop());
  const query = async (statements: string) => (await server.connection.query(statements))[0];
  return { login: server.login, password: server.password, query };
}

/** A second database on the tests' PostgreSQL. */
export async function otherPostgres() {
  const { url, pool } = await testDatabase();
  const { login, password, close } = await relayTo(url);
  afterFile(close);
  const query = async (statements: string) => [await pool.query(statements)].flat().at(-1)!.rows;
  return { login, password: password || 'postgres-Marker-7Qz', query };
}

export interface Received {
  method: string;
  url: string;
  headers: IncomingMessage['headers'];
  body: string;
}

/** It answers as `server.answer` says, which a test may replace, and keeps what it received. */
export async function httpServer(
  answer: (request: Received, response: ServerResponse) => unknown = (_request, response) => response.end('ok'),
) {
  const received: Received[] = [];
  const listener = createServer(async (request, response) => {
    const { method = '', url = '', headers } = request;
    const whole = { method, url, headers, body: await text(request) };
    received.push(whole);
    await server.answer(whole, response);
  }).listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const close = () => listener.close().closeAllConnections();
  afterFile(close);
  const host = `127.0.0.1:${(listener.address() as AddressInfo).port}`;
  const server = { host, url: `http://${host}`, received, answer, close };
  return server;
}
