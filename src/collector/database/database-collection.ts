import { wholeRows } from '../../datasource/database/copy-text.js';
import type { DatabaseSession } from '../../datasource/database/session.js';
import type { Ask } from '../../engine/collecting/ask.js';
import type { Collection, Order } from '../../engine/collecting/collectors.js';
import { TEXT_ROWS } from '../../engine/collecting/row-formats.js';
import type { Stage } from '../../engine/collecting/stage.js';
import { matchColumns, statementOf } from './columns.js';

export type Connect = (work: (session: DatabaseSession) => Promise<void>) => Promise<void>;

/** A Database Collector's part in one recordset. Each worker keeps one connection for all its requests. */
export function databaseCollection({ collector }: Order, connect: Connect): Collection {
  const read = (session: DatabaseSession, stage: Stage, { pieces, part, isOnly }: Ask): Promise<void> =>
    session.read(statementOf(pieces), ({ columns, rows }) =>
      stage.add({
        lead: isOnly ? '_position' : '_line',
        attributeIds: matchColumns(collector, columns),
        part,
        format: TEXT_ROWS,
        chunks: wholeRows(rows),
      }),
    );
  return {
    async fill(stage, asks): Promise<void> {
      const first = await asks.next();
      if (!first) return;
      await connect(async (session) => {
        for (let ask: Ask | undefined = first; ask; ask = await asks.next()) await read(session, stage, ask);
      });
    },
  };
}
