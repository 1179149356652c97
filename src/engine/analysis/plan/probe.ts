import type { Bindings } from '../../../expression/index.js';
import type { Database } from '../../../platform/database/database.js';
import { sql, type Sql } from '../../../platform/sql.js';
import type { Field } from '../checked-table.js';
import type { Layers } from './layers.js';

/**
 * A failed statement does not name its record. So it is run again with a note of the record and the step taken before
 * each expression. The note is a sequence's value, since that alone outlives the failure, and is the session's own.
 */
const STEPS = 4096;

export interface Probed {
  /** The input's place; 0 where the expression belongs to no record. */
  readonly source: number;
  readonly step: number;
}

export function probedSql(value: Sql, source: Sql, step: number): Sql {
  return sql`(case when setval('millrace.failure_probe', ${source} * ${STEPS} + ${step + 1}) > 0 then ${value} end)`;
}

export type Probe = (value: Sql) => Sql;

/** Numbers the fields that one statement notes. */
export class Probes {
  readonly fields: Field[] = [];

  constructor(readonly isOn: boolean) {}

  of({ objectId, property }: Field, source = sql`_source`): Probe | undefined {
    if (!this.isOn) return undefined;
    const known = this.fields.findIndex((each) => each.objectId === objectId && each.property === property);
    const step = known >= 0 ? known : this.fields.push({ objectId, property }) - 1;
    return (value) => probedSql(value, source, step);
  }

  around(field: Field, value: Sql, source?: Sql): Sql {
    return this.of(field, source)?.(value) ?? value;
  }
}

/** The note goes in a column before the value: around a function's row, a `case` would hide its fields. */
export function namingIn(layers: Layers, probe: Probe | undefined): Pick<Bindings, 'define' | 'perform'> {
  const noted = (value: Sql): Sql => {
    if (probe) layers.note(probe(sql`1`));
    return value;
  };
  return { define: (value) => layers.define(noted(value)), perform: (value) => layers.perform(noted(value)) };
}

export async function resetProbe(db: Database): Promise<void> {
  await db.execute(sql`select setval('millrace.failure_probe', 0)`);
}

export async function readProbe(db: Database): Promise<Probed | null> {
  const { note } = await db.row<{ note: string }>(sql`select currval('millrace.failure_probe') as note`);
  const [source, step] = [BigInt(note) / BigInt(STEPS), BigInt(note) % BigInt(STEPS)];
  return step === 0n ? null : { source: Number(source), step: Number(step) - 1 };
}
