import { sql } from '../../platform/sql.js';
import { shownText } from '../emit/failure.js';
import type { Value } from '../emit/value.js';
import type { FunctionDefinition } from './definition.js';
import { nullable, textAt, textParameter, unless } from './operands.js';

const NAME = String.raw`(?:[^.\[\]"'*]+|"[^"]*")`;
const BRACKETED = String.raw`\[(?:[0-9]+|"[^"]*"|'[^']*')\]`;
/** Means the same to JavaScript and to PostgreSQL. */
const PATH = String.raw`^(?:${NAME}|${BRACKETED})(?:\.${NAME}|${BRACKETED})*$`;
const NOT_A_PATH = 'is not a path such as $.lines[0].amount';

export const JSON_VALUE: FunctionDefinition = {
  name: 'jsonValue',
  group: 'Conversion',
  forms: [[textParameter('json'), textParameter('path')]],
  help: 'Gives, as text, what a path leads to in JSON text, or null if nothing is there. As always in JSON, [0] is the first of a list. Text that is not JSON is an error.',
  example: { expression: `jsonValue('{"lines": [{"amount": 9.50}]}', "$.lines[0].amount")`, result: '9.50' },
  objection: (_, [, path]) =>
    typeof path === 'string' && !new RegExp(PATH).test(path)
      ? { argument: 1, message: `This ${NOT_A_PATH}.` }
      : undefined,
  type: () => 'string',
  sql: (call): Value => {
    const json = call.emitter.unfolded(textAt(call, 0));
    const path = call.emitter.share(textAt(call, 1));
    const checked = unless(sql`${path.sql} !~ ${PATH}`, sql`${shownText(path.sql)} || ${` ${NOT_A_PATH}`}`, path);
    return nullable(sql`(${json.sql}::jsonb #>> millrace.json_steps(${checked.sql}))`, 'string');
  },
};
