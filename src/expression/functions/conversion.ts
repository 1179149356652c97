import { sql } from '../../platform/sql.js';
import type { Emitter } from '../emit/emitter.js';
import { emitFailure, shownText } from '../emit/failure.js';
import { derived, type Value } from '../emit/value.js';
import type { FunctionDefinition } from './definition.js';

/** PostgreSQL's own cast would also take `NaN` and `Infinity`. */
const NUMBER_PATTERN = '^ *[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+) *$';

function readNumber(emitter: Emitter, value: Value): Value {
  const text = emitter.unfolded(emitter.share(value));
  const failure = emitFailure(sql`${shownText(text.sql)} || ' is not a number'`, sql`numeric`);
  const number = sql`case when ${text.sql} !~ ${NUMBER_PATTERN} then ${failure} else ${text.sql}::numeric end`;
  return derived(number, 'decimal', text);
}

export const CONVERSION: readonly FunctionDefinition[] = [
  {
    name: 'toInteger',
    group: 'Conversion',
    forms: [[{ name: 'value', takes: 'numberOrText' }]],
    help: 'Drops the fraction of a number, or of text that spells one. Other text is an error.',
    example: { expression: 'toInteger(-3.8)', result: '-3' },
    type: () => 'wideInteger',
    sql: (call): Value => {
      const isText = call.types[0]?.includes('string');
      const number = isText ? readNumber(call.emitter, call.value(0, 'string')) : call.value(0, 'decimal');
      return derived(sql`trunc(${number.sql})`, call.type, number);
    },
  },
];
