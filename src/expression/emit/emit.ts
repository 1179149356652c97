import type { Sql } from '../../platform/sql.js';
import type { Bindings } from '../bindings.js';
import { listOf, type CheckedExpression } from '../checked.js';
import { Emitter } from './emitter.js';
import { arrayOf } from './list.js';
import type { Place } from './place.js';
import { emitStored } from './storing.js';
import { Variables } from './variables.js';

/**
 * For an attribute, the SQL has its storage type. For a condition it is a boolean that is never null. For a value it
 * has the storage type of `type`, but an Integer may be a whole `numeric`, and `null` is text. Expressions that
 * share `variables` are emitted in the order in which they were checked.
 */
export function emitExpression(
  expression: CheckedExpression,
  bindings: Bindings,
  variables = Variables.of([expression]),
): Sql {
  return emitWith(new Emitter(bindings, variables), expression);
}

/** Between two expressions, where every record comes. */
export function placeBetween(bindings: Bindings, variables: Variables): Place {
  return new Emitter(bindings, variables).place();
}

export function emitWith(emitter: Emitter, { root, use }: CheckedExpression): Sql {
  switch (use.as) {
    case 'attribute':
      return emitStored(emitter, root, use.type);
    case 'condition':
      return emitter.condition(root).sql;
    case 'text':
      return emitter.text(root);
    case 'any':
      return emitter.value(root, 'any').sql;
    case 'list':
      return arrayOf(emitter.list(listOf(root))).sql;
    case 'value':
      return emitter.value(root).sql;
  }
}
