import type { Sql } from '../../platform/sql.js';
import type { Bindings } from '../bindings.js';
import type { CheckedExpression } from '../checked.js';
import { Emitter } from './emitter.js';
import { emitStored } from './storing.js';

/**
 * For an attribute, the SQL has its storage type. For a condition it is a boolean that is never null. For a value it
 * has the storage type of `type`, but an Integer may be a whole `numeric`, and `null` is text.
 */
export function emitExpression({ root, use }: CheckedExpression, bindings: Bindings): Sql {
  const emitter = new Emitter(bindings);
  switch (use.as) {
    case 'attribute':
      return emitStored(emitter, root, use.type);
    case 'condition':
      return emitter.condition(root).sql;
    case 'value':
      return emitter.value(root).sql;
  }
}
