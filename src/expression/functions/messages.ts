import { sql, type Sql } from '../../platform/sql.js';
import { emitFailure } from '../emit/failure.js';
import type { Value } from '../emit/value.js';
import type { Call, FunctionDefinition } from './definition.js';

const LEVELS = {
  debug: "Writes a note in the run's log, for finding out what an expression does, and goes on. Gives null.",
  info: "Writes a message in the run's log, and goes on. Gives null.",
  warning: "Writes a warning in the run's log, and goes on. Gives null.",
  error: "Writes an error in the run's log, and goes on: the run does not fail. Gives null.",
} as const;

export type MessageLevel = keyof typeof LEVELS;

const MESSAGE = {
  group: 'Messages',
  forms: [[{ name: 'message', takes: 'item' }]],
  once: true,
  type: () => 'null',
} as const satisfies Partial<FunctionDefinition>;
const NOTICE = 'MR002';
const MAX_LENGTH = 2000;

function textOf(call: Call): Sql {
  const text = call.types[0]?.includes('any')
    ? sql`millrace.tagged_text(${call.value(0, 'any').sql})`
    : call.value(0, 'string').sql;
  return sql`left(${text}, ${MAX_LENGTH})`;
}

/** The message that an expression logged, if that is what this notice from PostgreSQL is. */
export function readMessage(notice: {
  code?: string;
  detail?: string;
  message?: string;
}): { level: MessageLevel; text: string } | null {
  return notice.code === NOTICE ? { level: notice.detail as MessageLevel, text: notice.message ?? '' } : null;
}

export function logsMessages(node: { kind: string; name?: string }): boolean {
  return node.kind === 'call' && Object.hasOwn(LEVELS, node.name ?? '');
}

export const MESSAGES: readonly FunctionDefinition[] = [
  ...Object.entries(LEVELS).map(([name, help]): FunctionDefinition => ({
    ...MESSAGE,
    name,
    help,
    example: { expression: `do(${name}("No rate for " + "CHF"), 1)`, result: '1' },
    sql: (call): Value => {
      const level = call.emitter.bindings.rehearses ? null : name;
      return { sql: sql`millrace.log_message(${level}, ${textOf(call)})`, type: 'null' };
    },
  })),
  {
    ...MESSAGE,
    name: 'stop',
    help: 'Fails the recordset with this message, and names the record.',
    example: { expression: 'if(5 < 0, stop("The amount is negative"), 5)', result: '5' },
    sql: (call) => ({ sql: emitFailure(sql`coalesce(${textOf(call)}, 'stop was called')`, sql`text`), type: 'null' }),
  },
];
