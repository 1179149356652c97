import { randomBytes } from 'node:crypto';
import pg from 'pg';
import type { Sql } from '../../src/platform/sql.js';

export function uniqueName(prefix: string) {
  return `${prefix}_${randomBytes(6).toString('hex')}`;
}

export function withDatabase(url: string, database: string) {
  return url.replace(/^(\w+:\/\/[^/?]*)[^?]*/, `$1/${database}`);
}

/** Runs statements on a connection of their own, and gives the last one's rows. */
export async function execute(url: string, ...statements: Sql[]) {
  const client = new pg.Client(url);
  // A lost connection also fails the statement, which reports it.
  client.on('error', () => undefined);
  await client.connect();
  try {
    let rows = [];
    for (const { text } of statements) ({ rows } = await client.query(text));
    return rows;
  } finally {
    await client.end();
  }
}
