import { sql, type Sql } from '../../platform/sql.js';
import { counted } from '../../platform/wording.js';
import { derived, nullOf, type Value } from '../emit/value.js';
import { readRegex, type Regex } from '../patterns/regex.js';
import type { Call, FunctionDefinition, Literals, Objection } from './definition.js';
import { nullable, PATTERN, patternObjection, textAt, textParameter } from './operands.js';

const TEXT = textParameter('text');
const FINDS = { group: 'Text', forms: [[TEXT, textParameter('part')]], type: () => 'trueFalse' as const } as const;
const BY_REGEX = {
  group: 'Text',
  forms: [[TEXT, PATTERN]],
  objection: (_: unknown, literals: Literals) => patternObjection(literals, 1, readRegex),
} as const;
const REPLACES = {
  group: 'Text',
  forms: [[TEXT, PATTERN, textParameter('new')]],
  type: () => 'string' as const,
  objection: (_: unknown, literals: Literals) => patternObjection(literals, 1, readRegex) ?? missingGroup(literals),
} as const;

function found(write: (text: Sql, part: Sql) => Sql): (call: Call) => Value {
  return (call) => {
    const [text, part] = [textAt(call, 0), textAt(call, 1)];
    return derived(write(text.sql, part.sql), call.type, text, part);
  };
}

/** ICU tells `\w`, `\b` and `(?i)` about every alphabet, whatever the server's locale. */
function byRegex(write: (text: Sql, regex: Regex, call: Call) => Sql): (call: Call) => Value {
  return (call) => {
    const text = call.emitter.unfolded(call.value(0, 'string'));
    const pattern = call.literals[1];
    if (typeof pattern !== 'string') return nullOf(call.type);
    const result = write(sql`(${text.sql} collate "und-x-icu")`, readRegex(pattern), call);
    return nullable(call.type === 'string' ? sql`(${result} collate "C")` : sql`(${result})`, call.type);
  };
}

function replacing(flags: string): (call: Call) => Value {
  return byRegex((text, regex, call) => {
    const replacement = sql`${asReplacement(textAt(call, 2).sql, regex.groups)} collate "und-x-icu"`;
    return sql`regexp_replace(${text}, ${regex.anywhere}, ${replacement}, ${flags})`;
  });
}

/** PostgreSQL writes `\1` for `$1`, `\&` for `$0` and two backslashes for one. The planner works out a literal once. */
function asReplacement(written: Sql, groups: number): Sql {
  const doubled = sql`replace(${written}, ${'\\'}, ${'\\\\'})`;
  const whole = sql`regexp_replace(${doubled}, ${'(?<!\\\\)[$]0'}, ${'\\\\&'}, 'g')`;
  const numbered = sql`regexp_replace(${whole}, ${`(?<!\\\\)[$]([0-${Math.min(groups, 9)}])`}, ${'\\\\\\1'}, 'g')`;
  return sql`replace(${numbered}, ${'\\\\$'}, '$')`;
}

function missingGroup([, pattern, replacement]: Literals): Objection | undefined {
  if (typeof pattern !== 'string' || typeof replacement !== 'string') return undefined;
  const { groups } = readRegex(pattern);
  const missing = replacement.match(/(?<!\\)\$\d/g)?.find((group) => Number(group[1]) > groups);
  if (!missing) return undefined;
  const has = counted(groups, 'group');
  return {
    argument: 2,
    message: `There is no ${missing}: the pattern has ${has} in brackets. For a dollar sign write \\$.`,
  };
}

export const TEXT_SEARCH: readonly FunctionDefinition[] = [
  {
    ...FINDS,
    name: 'indexOf',
    help: 'Gives the position where the part first stands, like FIND in Excel, or 0 if it is not there.',
    example: { expression: 'indexOf("INV-2041", "-")', result: '4' },
    type: () => 'integer',
    sql: found((text, part) => sql`strpos(${text}, ${part})::bigint`),
  },
  {
    ...FINDS,
    name: 'contains',
    help: 'Tells whether the part stands anywhere in the text. Capitals matter, and there are no wildcards.',
    example: { expression: 'contains("Refund of fees", "fee")', result: 'true' },
    sql: found((text, part) => sql`(strpos(${text}, ${part}) > 0)`),
  },
  {
    ...FINDS,
    name: 'startsWith',
    help: 'Tells whether the text starts with the part. Capitals matter.',
    example: { expression: 'startsWith("INV-2041", "INV")', result: 'true' },
    sql: found((text, part) => sql`starts_with(${text}, ${part})`),
  },
  {
    ...FINDS,
    name: 'endsWith',
    help: 'Tells whether the text ends with the part. Capitals matter.',
    example: { expression: 'endsWith("ledger.CSV", ".csv")', result: 'false' },
    sql: (call): Value => {
      const [text, part] = [textAt(call, 0), call.emitter.share(textAt(call, 1))];
      return derived(sql`(right(${text.sql}, length(${part.sql})) = ${part.sql})`, call.type, text, part);
    },
  },
  {
    ...BY_REGEX,
    name: 'matches',
    help: 'Tells whether the whole text fits a regular expression. To look anywhere in it, put .* at both ends.',
    example: { expression: 'matches("INV-2041", "[A-Z]{3}-\\d+")', result: 'true' },
    type: () => 'trueFalse',
    sql: byRegex((text, regex) => sql`${text} ~ ${regex.whole}`),
  },
  {
    ...BY_REGEX,
    name: 'extract',
    help: 'Finds a regular expression, and gives what its first brackets matched; with no brackets, all that it matched. If it is not found, gives null.',
    example: { expression: 'extract("Paid INV-2041 in full", "INV-(\\d+)")', result: '2041' },
    type: () => 'string',
    sql: byRegex((text, regex) => sql`substring(${text}, ${regex.anywhere}::text)`),
  },
  {
    ...REPLACES,
    name: 'replaceAll',
    help: 'Puts "new" wherever a regular expression is found. In "new", $1 to $9 are what its brackets matched, $0 is the whole match and \\$ is a dollar sign.',
    example: { expression: 'replaceAll("Shah, Priya", "(\\w+), (\\w+)", "$2 $1")', result: 'Priya Shah' },
    sql: replacing('g'),
  },
  {
    ...REPLACES,
    name: 'replaceFirst',
    help: 'Does what replaceAll does, but only where the regular expression is first found.',
    example: { expression: 'replaceFirst("000420", "0+", "")', result: '420' },
    sql: replacing(''),
  },
];
