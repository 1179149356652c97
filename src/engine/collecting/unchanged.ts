import type { CheckedTable } from '../analysis/checked-table.js';
import { tableOf, type Attribute, type Model, type Pipe, type Table } from '../model.js';
import type { Collector } from './collector.js';

const LIMITS = ['length', 'precision', 'significantFigures', 'decimalPlaces'] as const;

/** For each of a table's attributes, by id, the collector's attribute that it copies. One with no expression has null. */
export type Copies = ReadonlyMap<number, number | null>;

/** What a table copies, if it takes every record and attribute of one Database Collector just as they come. */
export function unchangedCopies(model: Model, { table, expressions }: CheckedTable): Copies | undefined {
  const [pipe, another] = table.pipes;
  if (!pipe || another || !passesEverything(pipe) || !keepsEverything(table)) return undefined;
  const { collects, attributes } = tableOf(model, pipe.sourceId) as Collector;
  if (collects !== 'database') return undefined;
  const left = new Map(attributes.map((attribute) => [attribute.id, attribute]));
  const copies = new Map<number, number | null>();
  for (const attribute of table.attributes) {
    const root = expressions.get(attribute)?.root;
    const source = root?.kind === 'pipeValue' ? left.get(root.sources[0]?.attributeId ?? 0) : undefined;
    if (attribute.local || (attribute.expression !== null && !(source && isAlike(attribute, source)))) return undefined;
    copies.set(attribute.id, source?.id ?? null);
    left.delete(source?.id ?? 0);
  }
  return left.size === 0 ? copies : undefined;
}

function isAlike(one: Attribute, other: Attribute): boolean {
  return one.type === other.type && LIMITS.every((limit) => (one[limit] ?? null) === (other[limit] ?? null));
}

function passesEverything(pipe: Pipe): boolean {
  const { enabled, type, filter, maxPerGroup, dataExpected, attributes, group, sort, aggregates } = pipe;
  const isPlain = [attributes, group, sort, aggregates].every(({ length }) => length === 0);
  return enabled && type !== 'lookup' && !filter && maxPerGroup === null && !dataExpected && isPlain;
}

function keepsEverything(table: Table): boolean {
  const { type, storageType, inputMultiplier, outputMultiplier, outputFilter } = table;
  return type === 'calculate' && storageType !== 'inMemory' && !inputMultiplier && !outputMultiplier && !outputFilter;
}
