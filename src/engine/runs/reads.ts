import type { PipeInput } from '../analysis/plan/pipe-reader.js';
import { isPulled } from '../model.js';
import type { PipeRead } from '../recordsets/recordset.entity.js';
import { extentOf } from '../storage/pin.js';

/** What a run notes beside a pipe's extent, so that nothing is counted twice. `origin.ts` explains origins. */
export interface Marks {
  /** It was delivered as Unread. */
  readonly unread?: true;
  /** The origin of the recordset that is built, where that is not its own id. */
  readonly origin?: string;
  /** For each stored table that the recordset read, a digest of those records' origins; then its occasion. */
  readonly basis?: readonly string[];
  /** The first recordset that the same definition made from the same data. */
  readonly copyOf?: number;
}

export interface RunInput extends PipeInput {
  readonly marks?: Marks;
  readonly feeds?: readonly RunInput[];
}

export type RunRead = PipeRead & Marks;

/** The table's own pipes, then those of its In Memory sources, which give no record its place. */
export function readsOf(inputs: readonly RunInput[]): RunRead[] {
  const own = inputs.map(({ pipe, pinned, marks }) => ({
    pipeId: pipe.id,
    pulled: isPulled(pipe),
    tableId: pinned.tableId,
    ...extentOf(pinned),
    ...marks,
  }));
  const fed = inputs.flatMap(({ feeds = [] }) => readsOf(feeds));
  return [...own, ...fed.map((read) => ({ ...read, pulled: false }))];
}

/** Whether both saw the same data in other tables. What a table read of itself does not count. */
export function sameData(tableId: number, some: readonly PipeRead[], others: readonly PipeRead[]): boolean {
  const seen = (reads: readonly PipeRead[]): string =>
    reads.flatMap((read) => (read.tableId === tableId ? [] : `${read.pipeId} ${read.fingerprint}`)).join();
  return seen(some) === seen(others);
}
