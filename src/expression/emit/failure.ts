import { sql, type Sql } from '../../platform/sql.js';

/**
 * Raises `message` when it is reached, and never while planning. That takes a volatile function, and PostgreSQL will not
 * hash on one: compute a join key that can fail in a subquery first.
 */
export function emitFailure(message: Sql, type: Sql): Sql {
  return sql`millrace.fail(${message}, null::${type})`;
}

const SHOWN_LENGTH = 80;

/** A text value inside a failure's message, as `quoted` writes it. */
export function shownText(value: Sql): Sql {
  return sql`'"' || left(${value}, ${SHOWN_LENGTH}) || case when length(${value}) > ${SHOWN_LENGTH} then '…"' else '"' end`;
}

const RAISED = 'MR001';

/** By SQLSTATE, since the server's own messages follow its locale. */
const CAUSES = new Map([
  ['22012', 'division by zero'],
  ['22003', 'overflow: a number is out of range for its type'],
  ['22008', 'overflow: a date is out of range'],
  ['2201B', 'a regular expression is not valid, or is too complex'],
  ['54001', 'an expression is too complex: split it over several attributes'],
  ['54011', 'the table has too many attributes and long expressions to compute at once: split it in two'],
  ['54023', 'a forEach can read up to 100 values from outside it'],
  ['2200H', 'a sequence has given its last value'],
  ['54000', 'a value is too large'],
  ['2201F', 'a power has no answer: zero to a negative power, or a negative number to a fractional one'],
]);

/** The cause, in the user's words, of a database error that users' values caused. Null for any other error. */
export function describeFailure(error: unknown): string | null {
  if (!(error instanceof Error) || !('code' in error) || typeof error.code !== 'string') return null;
  // Only PostgreSQL's parser can tell bad JSON. Its context ends with the text up to the fault.
  if ('routine' in error && /^json_e/.test(String(error.routine)) && 'where' in error) {
    const [, excerpt = ''] = /: (.*)/.exec(String(error.where)) ?? [];
    return `"${excerpt}" is not valid JSON`;
  }
  return error.code === RAISED ? error.message : (CAUSES.get(error.code) ?? null);
}
