import type { Context } from '../../platform/context.js';
import type { Database } from '../../platform/database/database.js';
import { UserError } from '../../platform/user-error.js';
import { counted } from '../../platform/wording.js';
import type { Tracker } from '../activity/tracker.js';
import { runValues } from '../analysis/user.js';
import { isPulled, tableOf, type Model, type Pipe, type Table } from '../model.js';
import { pipesRead } from '../runs/sources.js';
import { Asker } from './ask.js';
import { isCollector, type Collector } from './collector.js';
import type { Collection, Collectors, Order } from './collectors.js';

export interface CollectorPipe {
  readonly pipe: Pipe;
  readonly collector: Collector;
}

/** Those of its In Memory sources too. */
export function collectorPipes(model: Model, table: Table): CollectorPipe[] {
  return pipesRead(model, table).flatMap((pipe) => {
    const collector = tableOf(model, pipe.sourceId);
    return isCollector(collector) ? { pipe, collector } : [];
  });
}

/** A collector keeps nothing that could be read in its stead, so without it the table cannot be built. */
export function whyHeld(model: Model, table: Table, targetId: number | undefined): string | null {
  for (const { pipe, collector } of collectorPipes(model, table)) {
    if (!collector.enabled) return `${collector.name} is disabled`;
    if (collector.id === targetId) continue;
    if (collector.static) return `${collector.name} is Static, and is read only when it is itself run`;
    if (pipe.static) return `pipe ${pipe.name} is Static, so ${collector.name} is read only when it is itself run`;
  }
  return null;
}

export interface Occasion extends Pick<Order, 'table' | 'replacesId'> {
  readonly context: Context;
  readonly model: Model;
  readonly tracker: Tracker;
  readonly fromDate: Date;
  readonly toDate: Date;
}

/** The collectors' parts in one recordset. Pipes that read a collector in the same way share one. */
export class Collections {
  private readonly opened = new Map<string, Collection>();
  private readonly pipes: CollectorPipe[];

  constructor(private readonly occasion: Occasion) {
    this.pipes = collectorPipes(occasion.model, occasion.table);
  }

  async open(collectors: Collectors): Promise<void> {
    const { context, model, tracker, fromDate, toDate } = this.occasion;
    const internals = runValues({ id: 0, fromDate, toDate });
    for (const { pipe, collector } of this.pipes) {
      if (this.opened.has(keyOf(pipe))) continue;
      const asker = new Asker(context, model, collector, { internals, tracker });
      const pieces = collector.collects === 'file' ? await asker.pieces() : {};
      const order = { ...this.occasion, collector, isPulled: isPulled(pipe), pieces };
      this.opened.set(keyOf(pipe), await collectors.open(order));
    }
  }

  of(pipe: Pipe): Collection {
    const collection = this.opened.get(keyOf(pipe));
    if (!collection) throw new Error(`No collector was opened for pipe ${pipe.id}`);
    return collection;
  }

  /** Why no recordset is to be made, if files are lacking. It throws where that is a failure. */
  shortfall(): { readonly level: 'info' | 'warning'; readonly reason: string } | null {
    const counts = this.pipes.flatMap((each) => {
      const { files } = this.of(each.pipe);
      return files ? { ...each, ...files } : [];
    });
    const pulled = counts.filter(({ pipe }) => isPulled(pipe));
    const isIdle = pulled.length > 0 && pulled.every(({ found }) => found === 0);
    const expected = pulled.find(({ pipe, found, least }) => pipe.dataExpected && found < Math.max(least, 1));
    const short = expected ?? (isIdle ? pulled[0] : counts.find(({ found, least }) => found < least));
    if (!short) return null;
    const { pipe, collector, found, least } = short;
    const noun = isPulled(pipe) ? 'new file' : 'file';
    const reason =
      found === 0
        ? `${collector.name} has no ${noun}`
        : `${collector.name} has ${counted(found, noun)}, and its Minimum Files is ${least}`;
    const { table, replacesId } = this.occasion;
    if (expected) throw new UserError(`${table.name} failed: ${reason}, and pipe ${pipe.name} has Data Expected.`);
    if (replacesId !== null || !isPulled(pipe)) throw new UserError(`${table.name} cannot be built: ${reason}.`);
    return { level: isIdle ? 'info' : 'warning', reason };
  }

  async complete(db: Database, recordsetId: number): Promise<void> {
    for (const collection of this.opened.values()) await collection.complete?.(db, recordsetId);
  }

  async close(): Promise<void> {
    for (const collection of this.opened.values()) await collection.close?.();
  }
}

function keyOf(pipe: Pipe): string {
  return `${pipe.sourceId} ${isPulled(pipe)}`;
}
