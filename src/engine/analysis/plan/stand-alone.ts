import { emitExpression, type CheckedExpression } from '../../../expression/index.js';
import type { Sql } from '../../../platform/sql.js';
import type { InternalValues } from '../user.js';
import { unavailable } from './base.js';
import { Names } from './columns.js';
import { Layers } from './layers.js';
import type { Routines } from './routines.js';

/** For whom expressions are computed, and how. */
export interface Setting {
  readonly user: InternalValues;
  /** Nothing is logged or drawn from a sequence. */
  readonly rehearses: boolean;
}

/** A subquery for an expression that belongs to no record. `wrap` is put around each part that is computed. */
export function standAlone(
  expression: CheckedExpression,
  { user, rehearses }: Setting,
  routines: Routines,
  wrap = (value: Sql): Sql => value,
): Sql {
  const layers = new Layers(new Names('alone_'));
  const value = emitExpression(expression, {
    value: unavailable,
    list: unavailable,
    recordCount: unavailable,
    out: unavailable,
    key: unavailable,
    setCount: unavailable,
    internal: (name) => user[name] ?? unavailable(),
    define: (part) => layers.define(wrap(part)),
    perform: (part) => layers.perform(wrap(part)),
    routine: (definition) => routines.add(definition),
    rehearses,
  });
  return layers.subquery(wrap(value));
}
