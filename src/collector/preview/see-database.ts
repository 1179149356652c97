import type { DatabaseSession } from '../../datasource/database/session.js';
import { sample } from '../../datasource/database/with-session.js';
import type { Ask } from '../../engine/collecting/ask.js';
import type { Collector } from '../../engine/collecting/collector.js';
import { UserError } from '../../platform/user-error.js';
import { isText } from '../../platform/value-type.js';
import { matchColumns, statementOf } from '../database/columns.js';
import type { Seen } from './seen.js';

const ROWS_SHOWN = 20;

export async function seeDatabase(
  session: DatabaseSession,
  collector: Collector,
  pieces: Ask['pieces'],
): Promise<Seen> {
  const { columns, rows } = await sample(session, statementOf(pieces), ROWS_SHOWN);
  const seen = {
    origin: rows.length > 0 ? 'The first rows that the statement gives.' : 'The statement gives no rows.',
    // No Length, since the source's may be widened.
    columns: columns.map(({ name, type, precision }) => ({
      name,
      type: isText(type) ? 'string' : type,
      precision,
      typeInferred: false,
    })),
    rows: rows.map((row) =>
      row.map((cell, at) => (cell && columns[at]?.type === 'trueFalse' ? String(cell === 't') : cell)),
    ),
    notes: [],
  } satisfies Seen;
  try {
    matchColumns(collector, columns);
    return seen;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { ...seen, problem: error };
  }
}
