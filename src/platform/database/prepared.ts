import type { PoolClient } from 'pg';
import { withParameters, type Sql } from '../sql.js';

/** Each takes the server about 100 kB. Any more are planned each time. */
const MOST_PREPARED = 150;

/** A plan that was made while a table was small must not outlast its growth, even if no ANALYZE comes. */
const USES_PER_PLAN = 1000;

interface Kept {
  readonly names: Map<string, string>;
  uses: number;
}

const connections = new WeakMap<PoolClient, Kept>();
let named = 0;

/**
 * What to send so that the connection reuses its plans for these statements, which it prepares if they are new. The
 * protocol's own prepared statements would take a round trip each; any number of `execute`s take one.
 */
export async function executing(client: PoolClient, statements: Sql): Promise<string> {
  const kept = connections.get(client) ?? { names: new Map<string, string>(), uses: 0 };
  connections.set(client, kept);
  const calls = ++kept.uses % USES_PER_PLAN === 0 ? ['discard plans'] : [];
  for (const { shape, values } of withParameters(statements)) {
    let name = kept.names.get(shape);
    if (!name) {
      if (kept.names.size >= MOST_PREPARED) return statements.text;
      name = `millrace${++named}`;
      // It stands even if the transaction is rolled back.
      await client.query(`prepare ${name} as ${shape}`);
      kept.names.set(shape, name);
    }
    calls.push(values.length > 0 ? `execute ${name} (${values.join(', ')})` : `execute ${name}`);
  }
  return calls.join('; ');
}
