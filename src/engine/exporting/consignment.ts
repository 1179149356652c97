import type { Readable } from 'node:stream';
import { to as copyTo } from 'pg-copy-streams';
import type { Context } from '../../platform/context.js';
import type { Database } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import type { Tracker } from '../activity/tracker.js';
import { checkTable } from '../analysis/check-table.js';
import { withDependencies } from '../analysis/dependencies.js';
import { Evaluator } from '../analysis/evaluator.js';
import type { GivenValues } from '../analysis/given-values.js';
import type { InternalValues } from '../analysis/user.js';
import type { Column, Model } from '../model.js';
import { fetchBatches } from '../reading/stream.js';
import type { Built } from '../recordsets/built.js';
import { column, segmentTable } from '../storage/physical.js';
import { TEXT_LABELS, type Exporter, type TextProperty } from './exporter.js';
import type { ComputedRecord, Consignment, Parameterised, SlotValue } from './exporters.js';
import type { Receipts } from './receipts.js';
import { lateScope, replyScope, type Slot } from './slots.js';
import { parameterSql, type StandIn } from './stand-in.js';

const CELLS_PER_BATCH = 20_000;

export interface Staging extends Pick<Consignment, 'id' | 'model' | 'exporter' | 'tracker' | 'receipts'> {
  /** In the transaction that computed the records. */
  readonly context: Context;
  readonly standIn: StandIn;
  readonly built: Built;
  /** The run's variables. */
  readonly internals: InternalValues;
}

/** Reads an export's records from the segment that they were computed into. */
export class StagedConsignment implements Consignment {
  readonly id: number;
  readonly model: Model;
  readonly exporter: Exporter;
  readonly tracker: Tracker;
  readonly receipts: Receipts;
  readonly columns: readonly Column[];
  readonly records: number;
  readonly isUniform: boolean;
  private readonly db: Database;
  private readonly isSteady: readonly boolean[];

  constructor(private readonly staging: Staging) {
    const { model, standIn } = staging;
    ({
      id: this.id,
      model: this.model,
      exporter: this.exporter,
      tracker: this.tracker,
      receipts: this.receipts,
    } = staging);
    this.db = staging.context.db;
    this.columns = standIn.columns;
    this.records = staging.built.records;
    this.isUniform = standIn.slots.length === 0;
    const checked = checkTable(model, standIn.table);
    this.isSteady = [...standIn.columns, ...standIn.slots.map(({ attribute }) => attribute)].map((each) => {
      const expression = checked.expressions.get(each);
      return !expression || !withDependencies(checked, expression).some(({ volatile }) => volatile);
    });
  }

  async *batches(): AsyncGenerator<ComputedRecord[]> {
    const { columns, slots } = this.staging.standIn;
    const slotColumns = slots.map(({ attribute }) => column(attribute.id));
    const selected = [...columns.map(({ id }) => column(id)), ...slotColumns, sql`_position`];
    const query = this.ordered(selected, this.exporter.exports === 'file' ? slotColumns : []);
    await this.db.execute(sql`declare records no scroll cursor for ${query}`);
    for await (const rows of fetchBatches(this.db, Math.ceil(CELLS_PER_BATCH / selected.length))) {
      this.tracker.signal.throwIfAborted();
      yield rows.map((cells) => ({ cells, slots: cells.slice(columns.length, -1), position: cells.at(-1) as string }));
    }
    await this.db.execute(sql`close records`);
  }

  async filled(
    property: TextProperty,
    record: ComputedRecord | null,
    given?: GivenValues,
  ): Promise<(string | SlotValue)[]> {
    const found = this.staging.standIn.texts.find((each) => each.property === property);
    if (!found) return [];
    const { text, slots } = found;
    if (this.isUniform) {
      const parts = await this.evaluator(lateScope(this.model), given).parts(TEXT_LABELS[property], text);
      return parts.map((part) => (part.isValue ? { text: part.text, type: 'string' } : part.text));
    }
    const pieces: (string | SlotValue)[] = [];
    let rest = 0;
    for (const slot of slots) {
      pieces.push(text.slice(rest, slot.from - '${'.length), await this.valueOf(slot, record, given));
      rest = slot.to + 1;
    }
    return [...pieces, text.slice(rest)];
  }

  identity({ cells, slots, position }: ComputedRecord): Pick<ComputedRecord, 'cells' | 'slots'> {
    const { columns, isSteady } = this;
    const steady = {
      cells: columns.flatMap((_column, at) => (isSteady[at] ? [cells[at] ?? null] : [])),
      slots: slots.filter((_value, at) => isSteady[columns.length + at]),
    };
    // With nothing steady to tell them apart, any part would pass for one that has been sent. A file is known by its slots.
    const isAnonymous =
      slots.length > 0 && steady.slots.length === 0 && (this.exporter.exports === 'file' || steady.cells.length === 0);
    return isAnonymous ? { ...steady, slots: [position] } : steady;
  }

  async withParameters<T>(timeZone: string, consume: (statement: Parameterised) => Promise<T>): Promise<T> {
    const { slots } = this.staging.standIn;
    const statement = this.exporter.statement ?? '';
    const ends = [-1, ...slots.map(({ slot }) => slot.to)];
    const text = ends.map((end, at) => statement.slice(end + 1, (slots[at]?.slot.from ?? statement.length + 1) - 1));
    await this.db.execute(sql`select set_config('TimeZone', ${timeZone}, true)`);
    const rows = this.copyOut(slots.map(parameterSql));
    try {
      return await consume({ text, parameters: slots, rows });
    } finally {
      await rows.return();
    }
  }

  copied(): AsyncIterable<Buffer> {
    return this.copyOut(this.columns.map(({ id }) => column(id)));
  }

  accepts(reply: { _url: string; _response: string; _success: boolean }): Promise<boolean> {
    const { successExpression } = this.exporter;
    if (!successExpression) return Promise.resolve(reply._success);
    return this.evaluator(replyScope(this.model), reply).condition('Success Expression', successExpression);
  }

  private async valueOf(slot: Slot, record: ComputedRecord | null, given?: GivenValues): Promise<SlotValue> {
    const { slots } = this.staging.standIn;
    const at = slots.findIndex((each) => each.slot === slot);
    if (at >= 0) return { text: record?.slots[at] ?? null, type: slots[at]?.type ?? 'string' };
    const label = TEXT_LABELS[slot.property];
    return {
      text: await this.evaluator(slot.scope, given).template(label, `\${${slot.expression}}`, 'text'),
      type: 'string',
    };
  }

  private evaluator(scope: Slot['scope'], given: GivenValues | undefined): Evaluator {
    return new Evaluator(this.staging.context, this.model, scope, given, { internals: this.staging.internals });
  }

  private async *copyOut(selected: readonly Sql[]): AsyncGenerator<Buffer, void> {
    const copy = sql`copy (${this.ordered(selected, [])}) to stdout`;
    const stream: Readable = (await this.db.client()).query(copyTo(copy.text)).on('error', () => undefined);
    try {
      yield* stream.iterator({ destroyOnReturn: false });
    } finally {
      // The connection is of no use, even for a rollback, until the rest has been read.
      await stream.forEach(() => undefined).catch(() => undefined);
    }
  }

  private ordered(selected: readonly Sql[], first: readonly Sql[]): Sql {
    const order = join([...first, sql`_position`]);
    return sql`select ${join(selected)} from ${segmentTable(this.staging.built.segmentId)} order by ${order}`;
  }
}
