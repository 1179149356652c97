import { join, sql, type Sql } from '../../platform/sql.js';
import { formatCount } from '../../platform/wording.js';
import { derived, type Value } from '../emit/value.js';
import type { Call, FunctionDefinition } from './definition.js';
import { bounded, nullable, numberParameter, textAt, textParameter, unless, wholeAt } from './operands.js';

const TEXT = textParameter('text');
const GIVES_TEXT = { group: 'Text', type: () => 'string' as const } as const;
const OF_TEXT = { ...GIVES_TEXT, forms: [[TEXT]] } as const;
const OF_AN_END = { ...GIVES_TEXT, forms: [[TEXT, numberParameter('count')]] } as const;
const PADS = { ...GIVES_TEXT, forms: [[TEXT, numberParameter('length'), textParameter('fill')]] } as const;

const MAX_PADDED_LENGTH = 1_000_000;
/** With the no-break space, which web pages and spreadsheets leave behind. */
const BLANKS = ' \t\r\n\u00a0';

function applied(name: Sql, ...operands: readonly Value[]): Value {
  return derived(sql`${name}(${join(operands.map((operand) => operand.sql))})`, 'string', ...operands);
}

function substring(call: Call): Value {
  const [text, from] = [textAt(call, 0), bounded(wholeAt(call, 1), 1)];
  if (call.types.length === 2) return applied(sql`substr`, text, from);
  const [first, to] = [call.emitter.share(from), bounded(wholeAt(call, 2), 0)];
  const count = derived(sql`int4larger(${to.sql} - ${first.sql} + 1, 0)`, 'integer', first, to);
  return applied(sql`substr`, text, first, count);
}

/** Under "C" only ASCII letters have a case, and ICU takes four times as long. */
function recased(call: Call, name: Sql): Value {
  const text = call.emitter.share(textAt(call, 0));
  const isAscii = sql`octet_length(${text.sql}) = length(${text.sql})`;
  const byUnicode = sql`${name}(${text.sql} collate "und-x-icu") collate "C"`;
  return derived(sql`case when ${isAscii} then ${name}(${text.sql}) else ${byUnicode} end`, 'string', text);
}

function padded(call: Call, name: Sql): Value {
  const { emitter } = call;
  const [text, length] = [emitter.share(textAt(call, 0)), emitter.share(wholeAt(call, 1))];
  const most = formatCount(MAX_PADDED_LENGTH);
  const message = sql`'text cannot be padded to ' || ${length.sql}::text || ${` characters: the most is ${most}`}`;
  const allowed = bounded(unless(sql`${length.sql} > ${MAX_PADDED_LENGTH}`, message, length), 0);
  // PostgreSQL would cut longer text.
  const uncut = derived(sql`int4larger(${allowed.sql}, length(${text.sql}))`, 'integer', text, length);
  return applied(name, text, uncut, textAt(call, 2));
}

export const TEXT_FUNCTIONS: readonly FunctionDefinition[] = [
  {
    ...GIVES_TEXT,
    name: 'substring',
    forms: [
      [TEXT, numberParameter('from')],
      [TEXT, numberParameter('from'), numberParameter('to')],
    ],
    help: 'Gives the characters from one position to another, both included, or to the end. The first is 1. Unlike MID in Excel, "to" is a position, not a count.',
    example: { expression: 'substring("INV-2041-GB", 5, 8)', result: '2041' },
    sql: substring,
  },
  {
    ...OF_AN_END,
    name: 'left',
    help: 'Gives that many characters from the start, or all of a shorter text.',
    example: { expression: 'left("GB29NWBK", 2)', result: 'GB' },
    sql: (call) => applied(sql`left`, textAt(call, 0), bounded(wholeAt(call, 1), 0)),
  },
  {
    ...OF_AN_END,
    name: 'right',
    help: 'Gives that many characters from the end, or all of a shorter text.',
    example: { expression: 'right("GB29NWBK", 4)', result: 'NWBK' },
    sql: (call) => applied(sql`right`, textAt(call, 0), bounded(wholeAt(call, 1), 0)),
  },
  {
    ...OF_TEXT,
    name: 'stringLength',
    help: 'Counts the characters, like LEN in Excel. Of null it gives 0.',
    example: { expression: 'stringLength("Zürich")', result: '6' },
    type: () => 'integer',
    sql: (call) => ({
      sql: sql`coalesce(length(${textAt(call, 0).sql}), 0)::bigint`,
      type: 'integer',
      neverNull: true,
    }),
  },
  {
    ...OF_TEXT,
    name: 'trim',
    help: 'Removes spaces, tabs and line breaks from both ends. Unlike TRIM in Excel, it leaves those between words.',
    example: { expression: 'trim("  Net 30 ")', result: 'Net 30' },
    sql: (call): Value => {
      const text = textAt(call, 0);
      return derived(sql`btrim(${text.sql}, ${BLANKS})`, 'string', text);
    },
  },
  {
    ...OF_TEXT,
    name: 'toUpper',
    help: 'Changes letters of any alphabet to capitals, like UPPER in Excel.',
    example: { expression: 'toUpper("Zürich")', result: 'ZÜRICH' },
    sql: (call) => recased(call, sql`upper`),
  },
  {
    ...OF_TEXT,
    name: 'toLower',
    help: 'Changes capitals of any alphabet to small letters, like LOWER in Excel.',
    example: { expression: 'toLower("ÉCOLE")', result: 'école' },
    sql: (call) => recased(call, sql`lower`),
  },
  {
    ...PADS,
    name: 'padLeft',
    help: 'Puts the fill before the text until it has that length, of up to a million. Longer text is left whole.',
    example: { expression: 'padLeft(42, 6, "0")', result: '000042' },
    sql: (call) => padded(call, sql`lpad`),
  },
  {
    ...PADS,
    name: 'padRight',
    help: 'Puts the fill after the text until it has that length, of up to a million. Longer text is left whole.',
    example: { expression: 'padRight("Tax", 6, ".")', result: 'Tax...' },
    sql: (call) => padded(call, sql`rpad`),
  },
  {
    ...GIVES_TEXT,
    name: 'replace',
    forms: [[TEXT, textParameter('old'), textParameter('new')]],
    help: 'Puts "new" wherever "old" stands, like SUBSTITUTE in Excel. Capitals matter.',
    example: { expression: 'replace("20-41-07", "-", "")', result: '204107' },
    sql: (call) => applied(sql`replace`, textAt(call, 0), textAt(call, 1), textAt(call, 2)),
  },
  {
    ...GIVES_TEXT,
    name: 'split',
    forms: [[TEXT, textParameter('separator')]],
    gives: 'list',
    help: 'Gives the list of the pieces between separators, empty ones included, like TEXTSPLIT in Excel. Empty text has no pieces.',
    example: { expression: 'split("GB-LDN-042", "-")[2]', result: 'LDN' },
    sql: (call): Value => {
      const [text, separator] = [textAt(call, 0), call.emitter.share(textAt(call, 1))];
      // With a null separator, PostgreSQL would give each character.
      const pieces = sql`string_to_array(${text.sql}, ${separator.sql})`;
      return nullable(sql`(case when ${separator.sql} is not null then ${pieces} end)`, 'string');
    },
  },
  {
    ...OF_TEXT,
    name: 'hash',
    help: 'Gives a fingerprint of the text, which is the same for the same text: its SHA-256, in 64 hexadecimal digits.',
    example: { expression: 'left(hash("abc"), 12)', result: 'ba7816bf8f01' },
    sql: (call): Value => {
      const text = textAt(call, 0);
      return derived(sql`encode(sha256(convert_to(${text.sql}, 'UTF8')), 'hex')`, 'string', text);
    },
  },
];
