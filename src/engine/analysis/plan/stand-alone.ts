import { emitExpression, type Bindings, type CheckedExpression } from '../../../expression/index.js';
import type { Sql } from '../../../platform/sql.js';
import type { InternalValues } from '../user.js';
import { unavailable } from './base.js';
import { Names } from './columns.js';
import { Layers } from './layers.js';
import { namingIn, type Probe } from './probe.js';
import type { Routines } from './routines.js';

/** For whom expressions are computed, and how. */
export interface Setting {
  readonly user: InternalValues;
  /** Nothing is logged or drawn from a sequence. */
  readonly rehearses: boolean;
}

/** For an expression that belongs to no record. */
export function aloneBindings(
  { user, rehearses }: Setting,
  layers: Layers,
  routines: Routines,
  probe?: Probe,
): Bindings {
  return {
    value: unavailable,
    list: unavailable,
    recordCount: unavailable,
    out: unavailable,
    key: unavailable,
    setCount: unavailable,
    internal: (name) => user[name] ?? unavailable(),
    ...namingIn(layers, probe),
    routine: (definition) => routines.add(definition),
    rehearses,
  };
}

/** A subquery for an expression that belongs to no record. */
export function standAlone(expression: CheckedExpression, setting: Setting, routines: Routines, probe?: Probe): Sql {
  const layers = new Layers(new Names('alone_'));
  const value = emitExpression(expression, aloneBindings(setting, layers, routines, probe));
  return layers.subquery(probe?.(value) ?? value);
}
