import { sql } from '../../platform/sql.js';
import type { BoundRecords } from '../bindings.js';
import type { RecordsNode, Sourced } from '../checked.js';
import type { Type } from '../types.js';
import type { Emitter } from './emitter.js';
import { boundList, type List } from './list.js';
import { countValue, type Value } from './value.js';

export function pipeValue(emitter: Emitter, { sources }: Sourced, type: Type): Value {
  const [{ pipeId, attributeId } = { pipeId: 0, attributeId: 0 }] = sources;
  const found = foundBy(emitter, pipeId, undefined);
  const value = found?.value(attributeId) ?? emitter.bindings.value(sources);
  return emitter.brought({ sql: sql`(${value})`, type, varies: true }, found?.home);
}

export function pipeList(emitter: Emitter, { sources, site }: Sourced, type: Type): List {
  const [{ pipeId, attributeId } = { pipeId: 0, attributeId: 0 }] = sources;
  const found = foundBy(emitter, pipeId, site);
  const list = found?.list(attributeId) ?? emitter.bindings.list(sources);
  // A subquery's columns cannot be those of a window over the statement.
  return emitter.brought(boundList(emitter.isInSubquery ? { ...list, at: undefined } : list, type), found?.home);
}

/** One for each of its pipes. */
export function recordCounts(emitter: Emitter, { pipeIds, site, steps = [] }: RecordsNode): Value[] {
  emitter.perform(steps);
  if (pipeIds.length === 0) return [countValue(sql`0`)];
  return pipeIds.map((pipeId) => {
    const found = foundBy(emitter, pipeId, site);
    return emitter.brought(countValue(found?.count() ?? emitter.bindings.recordCount(pipeId)), found?.home);
  });
}

export function foundBy(
  emitter: Emitter,
  pipeId: number,
  site: string | undefined,
  isCall = false,
): BoundRecords | undefined {
  return emitter.bindings.lookup?.(pipeId, site, emitter.place(), isCall);
}
