import type pg from 'pg';
import { sqlState } from '../../platform/database/sql-state.js';
import { expand, interleave, type Expanded } from './parameters.js';
import { describe, type Description, type Prepared } from './postgres-protocol.js';
import { declaredType, INFERRED, TEXT } from './postgres-types.js';
import type { Statement } from './session.js';

const INDETERMINATE_DATATYPE = '42P18';

export function expanded(statement: Statement): Expanded {
  return expand(statement, `'{}'`);
}

export function numbered(text: readonly string[]): string {
  return interleave(text, (index) => `$${index + 1}`);
}

/** Where nothing tells the server a text's type, as in `{x} is null`, it is text. Call it inside a transaction. */
export async function prepare(client: pg.Client, { text, parameters }: Expanded): Promise<Prepared & Description> {
  const statement = { text: numbered(text), types: parameters.map(declaredType) };
  await client.query('savepoint describing');
  for (;;) {
    try {
      const description = await describe(client, statement);
      await client.query('release describing');
      return { text: statement.text, types: description.parameterTypes, ...description };
    } catch (error) {
      const index = Number(/\$(\d+)/.exec((error as Error).message)?.[1]) - 1;
      if (sqlState(error) !== INDETERMINATE_DATATYPE || statement.types[index] !== INFERRED) throw error;
      statement.types[index] = TEXT;
      await client.query('rollback to describing');
    }
  }
}
