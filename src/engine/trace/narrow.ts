import type { Database, TextRow } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { columnType } from '../../platform/value-type.js';
import { placesOf } from '../analysis/plan/pipe-reader.js';
import { hashSql } from '../changes/hash-index.js';
import { byId, isPulled, UID, type Column } from '../model.js';
import { column } from '../storage/physical.js';
import { indexKeys, indexPositions } from './indexes.js';
import { scanAsItWas, type PastInput } from './past-run.js';
import { takesShare, type Traits } from './traits.js';

/** The input record that a record's `_source` stands for: its own, or the first of its set. */
export interface Driver {
  readonly input: PastInput;
  readonly place: number;
  /** Undefined where it is no longer stored. */
  readonly version?: number;
  /** The values of `keyOf` its pipe. */
  readonly key?: TextRow;
}

/** The group attributes in which the records that come together are exactly alike. */
function keyOf({ table, type }: Traits, { pipe, attributes }: PastInput): Column[] {
  const isExact = (position: number): boolean => !type.formsSets || Number(table.keyTolerances[position] ?? 0) === 0;
  return pipe.group.filter((_, position) => isExact(position)).map((id) => byId(attributes, id));
}

function isByPlace({ type }: Traits, input: PastInput, pulled: readonly PastInput[]): boolean {
  return !type.formsSets && input.pipe.aggregates.length === 0 && (!type.pairsKeys || input === pulled[0]);
}

/** Builds the indexes that `narrowed` will use. `db` is the pool. */
export async function withIndexes(db: Database, traits: Traits, inputs: readonly PastInput[]): Promise<PastInput[]> {
  const pulled = inputs.filter(({ pipe }) => isPulled(pipe));
  const indexed: PastInput[] = [];
  for (const input of inputs) {
    const { pipe, pinned, holds } = input;
    const isSought = holds === 'stored' && !traits.needsAll;
    if (isSought && isPulled(pipe)) await indexPositions(db, pinned.segments);
    const ids = isPulled(pipe)
      ? keyOf(traits, input).map(({ id }) => id)
      : pipe.index.slice(0, pipe.indexType === 'best' || pipe.extractionFilter ? 0 : 1).map((key) => key.attributeId);
    const isByKey = isSought && !(isPulled(pipe) && isByPlace(traits, input, pulled)) && !ids.includes(UID.id);
    const seeks = isByKey && (await indexKeys(db, pinned, ids));
    indexed.push({ ...input, seeks: seeks && !isPulled(pipe) });
  }
  return indexed;
}

/** By source. A table with no pull pipe has none. */
export async function driversOf(
  db: Database,
  traits: Traits,
  inputs: readonly PastInput[],
  sources: readonly number[],
): Promise<Map<number, Driver>> {
  const drivers = new Map<number, Driver>();
  let before = 0;
  for (const input of inputs.filter(({ pipe }) => isPulled(pipe))) {
    const { pinned, altered } = input;
    const shift = pinned.firstVersion - before - 1;
    const places = sources.map((source) => source + shift);
    const own = places.filter((place) => place >= pinned.firstVersion && place <= pinned.lastVersion);
    before += placesOf(input);
    if (own.length === 0) continue;
    for (const place of own) drivers.set(place - shift, { input, place });
    const key = keyOf(traits, input);
    const rows = await db.textRows(sql`select ${join([sql`_place, _version`, ...key.map(({ id }) => column(id))])}
      from (${scanAsItWas(pinned, [...new Set(key)], altered, own)}) records`);
    for (const [place, version, ...values] of rows)
      drivers.set(Number(place) - shift, { input, place: Number(place), version: Number(version), key: values });
  }
  return drivers;
}

/** Narrows the pull pipes to what the drivers' records can depend on. A set or a group is kept whole or not at all. */
export function narrowed(traits: Traits, inputs: readonly PastInput[], drivers: readonly Driver[]): PastInput[] {
  const pulled = inputs.filter(({ pipe }) => isPulled(pipe));
  const typesOf = (input: PastInput): string => join(keyOf(traits, input).map(columnType)).text;
  // Equal numbers of two types have different hashes.
  const areAlike = !traits.type.pairsKeys || new Set(pulled.map(typesOf)).size === 1;
  return inputs.map((input): PastInput => {
    const { pipe, altered } = input;
    if (!isPulled(pipe) || traits.needsAll) return input;
    const own = drivers.filter((driver) => driver.input === input);
    if (isByPlace(traits, input, pulled)) {
      const places = own.map(({ place }) => place);
      return { ...input, scan: (pinned, used) => scanAsItWas(pinned, used, altered, places) };
    }
    const key = keyOf(traits, input);
    if (key.length === 0 || !areAlike || takesShare(pipe)) return input;
    const hashOf = (values: TextRow): Sql =>
      hashSql(key.map((each, at) => sql`(${values[at] ?? null}::${columnType(each)})`));
    const hashes = (traits.type.pairsKeys ? drivers : own).flatMap((driver) => (driver.key ? hashOf(driver.key) : []));
    const isWanted = sql`${hashSql(key.map(({ id }) => column(id)))} = any (array[${join(hashes)}]::bigint[])`;
    return {
      ...input,
      scan: (pinned, used) => sql`select * from (${scanAsItWas(pinned, used, altered)}) whole where ${isWanted}`,
    };
  });
}
