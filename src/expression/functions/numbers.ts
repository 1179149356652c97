import { sql } from '../../platform/sql.js';
import { convert } from '../emit/conversion.js';
import { derived, type Value } from '../emit/value.js';
import { numberType } from '../types.js';
import type { FunctionDefinition, Parameter } from './definition.js';

const NUMBER: Parameter = { name: 'number', takes: 'number' };

export const NUMBERS: readonly FunctionDefinition[] = [
  {
    name: 'round',
    group: 'Numbers',
    forms: [[NUMBER], [NUMBER, { name: 'places', takes: 'wholeNumber' }]],
    help: 'Rounds to a whole number, or to that many places. A half goes away from zero.',
    example: { expression: 'round(2.345, 2)', result: '2.35' },
    type: ([number = [], places]) => (places ? numberType('decimal', ...number) : 'wideInteger'),
    sql: (call): Value => {
      // A Float is rounded as the Decimal that it is shown as: PostgreSQL would send its halves to the even side.
      const number = call.value(0, 'decimal');
      if (call.types.length === 1) return derived(sql`round(${number.sql})`, call.type, number);
      const places = call.emitter.unfolded(call.value(1, numberType(...(call.types[1] ?? []))));
      const rounded = derived(sql`round(${number.sql}, ${places.sql}::integer)`, 'decimal', number, places);
      return convert(rounded, call.type);
    },
  },
  {
    name: 'abs',
    group: 'Numbers',
    forms: [[NUMBER]],
    help: 'Gives the number without its sign.',
    example: { expression: 'abs(-12.5)', result: '12.5' },
    type: ([number = []]) => numberType(...number),
    sql: (call): Value => {
      const number = call.emitter.unfolded(call.value(0, call.type));
      return derived(sql`abs(${number.sql})`, call.type, number);
    },
  },
];
