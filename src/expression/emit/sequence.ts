import { identifier, sql } from '../../platform/sql.js';
import type { Emitter } from './emitter.js';
import type { Value } from './value.js';

/**
 * The transaction notes the last value that it drew, since the sequence itself knows only the end of a block. A
 * rehearsal counts on from that note, and leaves the sequence alone.
 */
export function sequenceValue(emitter: Emitter, sequenceId: number, draws: boolean): Value {
  const name = identifier('millrace_data', `q${sequenceId}`);
  const sequence = sql`${name.text}::regclass`;
  const note = `millrace.q${sequenceId}`;
  const current = sql`coalesce(nullif(current_setting(${note}, true), '')::bigint, pg_sequence_last_value(${sequence}))`;
  const next = emitter.bindings.rehearses
    ? sql`coalesce(${current} + 1, (select last_value from ${name}))`
    : sql`nextval(${sequence})`;
  return emitter.once({
    sql: draws ? sql`set_config(${note}, ${next}::text, true)::bigint` : current,
    type: 'integer',
  });
}
