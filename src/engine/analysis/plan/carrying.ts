import { identifier, join, sql, type Sql } from '../../../platform/sql.js';

/** The columns that a layer reads from those below it, and those that it adds. */
export interface Traffic {
  readonly reads: readonly string[];
  readonly adds: readonly string[];
  /** Here the columns that no further layer reads are packed into one. */
  readonly packs: boolean;
}

/**
 * The select list with which each layer passes columns on, and the one that gives the `wanted` columns above them all.
 * Without packing, a chain of attributes would pass each through every later layer: work that grows with its square.
 * A `row` column is never packed, since PostgreSQL would lose track of its fields.
 */
export function carry(
  layers: readonly Traffic[],
  wanted: ReadonlySet<string>,
  isRow: (name: string) => boolean,
): { passed: Sql[]; last: Sql } {
  const lastRead = new Map(layers.flatMap(({ reads }, level) => reads.map((name) => [name, level] as const)));
  const added = new Set(layers.flatMap(({ adds }) => adds));
  let loose = [...new Set([...wanted, ...lastRead.keys()])].filter((name) => !added.has(name));
  const packs: Sql[] = [];
  const unpacked: Sql[] = [];
  const list = (...more: Sql[]): Sql =>
    join([sql`_position, _source`, ...loose.map((name) => identifier(name)), ...more]);

  const passed = layers.map(({ adds, packs: isPacking }, level) => {
    const isDone = (name: string): boolean => (lastRead.get(name) ?? -1) <= level;
    const done = isPacking ? loose.filter((name) => isDone(name) && wanted.has(name) && !isRow(name)) : [];
    loose = loose.filter((name) => (wanted.has(name) || !isDone(name)) && !done.includes(name));
    const pack = identifier(`pack${level}`);
    const packing = done.length > 0 ? [sql`row(${join(done.map((name) => identifier(name)))}) as ${pack}`] : [];
    const selected = list(...packs, ...packing);
    if (done.length > 0) packs.push(pack);
    unpacked.push(...done.map((name, index) => sql`(${pack}).f${index + 1} as ${identifier(name)}`));
    loose.push(...adds);
    return selected;
  });
  return { passed, last: list(...unpacked) };
}
