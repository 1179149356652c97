import type { ComputedRecord } from '../../engine/exporting/exporters.js';
import type { TextRow } from '../../platform/database/database.js';

/** The records of one file. */
export interface Portion {
  readonly first: ComputedRecord | null;
  /** Read them to the end before the next portion is asked for. */
  readonly rows: AsyncIterable<TextRow[]>;
}

/** Cuts the records wherever their slots change. With no records, `always` gives one empty portion. */
export async function* portionsOf(
  batches: AsyncIterable<readonly ComputedRecord[]>,
  always: boolean,
): AsyncGenerator<Portion> {
  const iterator = batches[Symbol.asyncIterator]();
  const next = async (): Promise<readonly ComputedRecord[]> => {
    const result = await iterator.next();
    return result.done ? [] : result.value;
  };
  let rest = await next();
  async function* rowsLike(first: ComputedRecord | undefined): AsyncGenerator<TextRow[]> {
    while (rest.length > 0) {
      const end = rest.findIndex(({ slots }) => slots.some((value, at) => value !== first?.slots[at]));
      if (end === 0) return;
      yield (end < 0 ? rest : rest.slice(0, end)).map(({ cells }) => cells);
      rest = end < 0 ? await next() : rest.slice(end);
    }
  }
  if (rest.length === 0 && always) yield { first: null, rows: rowsLike(undefined) };
  for (let [first] = rest; first; [first] = rest) yield { first, rows: rowsLike(first) };
}
