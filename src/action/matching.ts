import { valuesOf, type Pairs } from '../changes/changes.service.js';
import type { Table } from '../engine/model.js';
import type { ExactCondition } from '../engine/reading/screen.js';

/** Chooses the records that have all these values. */
export function conditionsMatching(table: Table, pairs: Pairs): ExactCondition[] {
  return [...valuesOf(table, pairs)].map(([id, text]) => ({
    key: String(id),
    comparator: text === null ? 'isNull' : 'equals',
    values: text === null ? [] : [text],
  }));
}
