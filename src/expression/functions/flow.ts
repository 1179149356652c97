import { sql } from '../../platform/sql.js';
import { orElse, truth, type Value } from '../emit/value.js';
import type { FunctionDefinition, Parameter } from './definition.js';

const TEST: Parameter = { name: 'test', takes: 'value' };
const branch = (name: string): Parameter => ({ name, takes: 'branch' });

export const FLOW: readonly FunctionDefinition[] = [
  {
    name: 'if',
    group: 'Flow',
    forms: [
      [TEST, branch('then')],
      [TEST, branch('then'), branch('else')],
    ],
    help: 'Gives "then" when the test holds, and otherwise "else" or null. Only the branch taken is computed.',
    example: { expression: 'if(120 > 100, "over", "within")', result: 'over' },
    type: 'branch',
    sql: (call) => call.emitter.choose(call.condition(0), call.branch(1), call.branch(2)),
  },
  {
    name: 'ifNull',
    group: 'Flow',
    forms: [
      [branch('value'), branch('whenNull')],
      [{ name: 'value', takes: 'value' }, branch('whenNull'), branch('otherwise')],
    ],
    help: 'Gives "whenNull" when the value is null. If it is not, gives "otherwise", or the value itself.',
    example: { expression: 'ifNull(_NULL, 0)', result: '0' },
    type: 'branch',
    sql: (call): Value => {
      const { emitter } = call;
      if (call.types.length === 3) {
        return emitter.choose(truth(sql`(${call.value(0).sql} is null)`), call.branch(1), call.branch(2));
      }
      const value = call.branch(0)(emitter);
      // A list stands for null if it has no value, or only a null.
      const known = sql`nullif(nullif(${value.sql}, '{}'), '{NULL}')`;
      const fork = emitter.fork(call.givesArray ? { ...value, sql: known } : value);
      const whenNull = call.branch(1)(fork.where((subject) => sql`${subject} is null`));
      return orElse(fork.value(), whenNull);
    },
  },
];
