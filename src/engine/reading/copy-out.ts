import { to as copyTo } from 'pg-copy-streams';
import { NOTHING, sql } from '../../platform/sql.js';
import { refuseIfOvertaken } from './overtaken.js';
import type { Reading } from './reading.js';
import { allRowsSql } from './stream.js';

/**
 * The same rows as `streamRows` gives, in the text format of `COPY`, which is several times quicker to read. It takes a
 * connection of its own, since the only way to stop a `COPY` part way is to close that.
 */
export async function* copyRowsOut(reading: Reading): AsyncGenerator<Buffer> {
  const { statement, isSerial } = allRowsSql(reading);
  const client = await reading.context.db.pool.connect();
  // The query in hand reports a lost connection too.
  const ignore = (): void => undefined;
  client.on('error', ignore);
  let isFinished = false;
  try {
    await client.query(
      sql`begin; set local time zone ${reading.model.system.timeZone};
        ${isSerial ? sql`set local max_parallel_workers_per_gather = 0` : NOTHING}`.text,
    );
    yield* client.query(copyTo(sql`copy (${statement}) to stdout`.text)).on('error', ignore);
    await client.query('commit');
    isFinished = true;
    client.off('error', ignore);
  } catch (error) {
    refuseIfOvertaken(error);
  } finally {
    client.release(!isFinished);
  }
}
