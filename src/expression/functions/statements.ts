import type { Parameter, StatementFunction } from './definition.js';

const STEPS: Parameter = { name: 'step', takes: 'value', repeats: true };
const CASES: Parameter = { name: '[test, value]', takes: 'value', repeats: true };
const PIPE: Parameter = { name: 'pipe', takes: 'value' };
const KEY: Parameter = { name: 'key', takes: 'value' };
const SEQUENCE: Parameter = { name: 'sequence', takes: 'value' };

export const STATEMENT_FUNCTIONS: readonly StatementFunction[] = [
  {
    name: 'do',
    statement: 'do',
    group: 'Flow',
    forms: [[STEPS]],
    help: 'Takes the steps in order, and gives the value of the last. Use it to set $ variables along the way.',
    example: { expression: 'do($net = 3 * 40, $net + $net / 5)', result: '144' },
  },
  {
    name: 'switch',
    statement: 'switch',
    group: 'Flow',
    forms: [[CASES], [CASES, { name: 'default', takes: 'value' }]],
    help: 'Gives the value of the first case whose test holds. If none does, gives the default, or null.',
    example: { expression: 'switch([70 > 90, "A"], [70 > 60, "B"], "C")', result: 'B' },
  },
  {
    name: 'forEach',
    statement: 'forEach',
    group: 'Flow',
    forms: [[{ name: '$variable', takes: 'value' }, { name: 'list', takes: 'list' }, STEPS]],
    help: "Takes the steps once for each of the list's values, which the variable holds. Gives a list of each pass's last value.",
    example: { expression: 'sum(forEach($n, 1..3, $n * $n))', result: '14' },
  },
  {
    name: 'break',
    statement: 'break',
    group: 'Flow',
    forms: [[]],
    help: 'Ends the forEach that it stands in. The loop then gives null, and the variables keep their values.',
    example: { expression: 'do(forEach($n, [4, 9, 16], if($n > 5, break())), $n)', result: '9' },
  },
  {
    name: 'continue',
    statement: 'continue',
    group: 'Flow',
    forms: [[]],
    help: "Goes on to the next pass of the forEach, and leaves this one out of the loop's list.",
    example: { expression: 'listToString(forEach($n, 1..4, if($n == 2, continue()), $n))', result: '1,3,4' },
  },
  {
    name: 'lookup',
    statement: 'lookup',
    group: 'State',
    forms: [[PIPE], [PIPE, { name: '$variable = value', takes: 'value', repeats: true }]],
    help: "Sets the variables that a look-up's filter and index use, and gives the records that it then finds. Add a dot and an attribute's name.",
    example: {
      expression: 'lookup(rates, $code = "EUR").Rate',
      result: '0.85',
      given: 'a look-up named rates whose index is Code = $code',
    },
  },
  {
    name: 'cache',
    statement: 'cache',
    group: 'State',
    forms: [[KEY], [KEY, STEPS]],
    help: "Keeps a value for each key from one record to the next. In the steps, _cacheValue is the old value; the last step's is stored and given. With no step it gives the stored value.",
    example: { expression: 'cache("calls", _cacheValue + 1)', result: '3', given: "a table's third record" },
  },
  {
    name: 'nextValue',
    statement: 'nextValue',
    group: 'State',
    forms: [[SEQUENCE]],
    help: 'Draws the next number from a sequence, which never gives one twice. A preview draws nothing.',
    example: { expression: 'nextValue("Tickets") > 0', result: 'true' },
  },
  {
    name: 'curValue',
    statement: 'curValue',
    group: 'State',
    forms: [[SEQUENCE]],
    help: 'Gives the number that was last drawn from a sequence, or null if none has been.',
    example: { expression: 'nextValue("Tickets") == curValue("Tickets")', result: 'true' },
  },
];
