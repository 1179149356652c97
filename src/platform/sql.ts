import pg from 'pg';
import { UserError } from './user-error.js';

/** A piece of SQL that is safe to send. Only this file turns text into one. */
class Fragment {
  readonly #text: string;

  constructor(text: string) {
    this.#text = text;
  }

  get text(): string {
    return this.#text;
  }
}

export type Sql = Fragment;
export type SqlValue = Sql | string | number | bigint | boolean | null;

/**
 * Values are written into the statement, not bound: `CREATE TABLE AS` and `COPY` take no parameters, and a run's
 * statement can be shown as it ran. Text becomes an untyped literal, so cast it where the type matters.
 */
export function sql(parts: TemplateStringsArray, ...values: SqlValue[]): Sql {
  let text = parts[0] ?? '';
  values.forEach((value, index) => (text += write(value) + (parts[index + 1] ?? '')));
  return new Fragment(text);
}

/** A quoted name. Several parts make a qualified one. */
export function identifier(...parts: string[]): Sql {
  return new Fragment(parts.map((part) => pg.escapeIdentifier(part)).join('.'));
}

export function join(values: readonly SqlValue[], separator: Sql = sql`, `): Sql {
  return new Fragment(values.map(write).join(separator.text));
}

export const NOTHING: Sql = sql``;

/** Nothing where all are `true`: any `where` keeps PostgreSQL from flattening an arm of a union. */
export function where(conditions: readonly Sql[]): Sql {
  const real = conditions.filter(({ text }) => text !== 'true');
  return real.length > 0 ? sql`where (${join(real, sql`) and (`)})` : NOTHING;
}

function write(value: SqlValue): string {
  if (value instanceof Fragment) return value.text;
  if (value === null) return 'null';
  if (typeof value === 'string') {
    if (value.includes('\0')) throw new UserError('Text cannot hold a NUL character.');
    return pg.escapeLiteral(value);
  }
  if (typeof value === 'number' && !Number.isFinite(value)) throw new RangeError(`${value} has no form in SQL`);
  // Without brackets, `a -${-1}` would start a comment.
  return typeof value !== 'boolean' && value < 0 ? `(${value})` : String(value);
}
