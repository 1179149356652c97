import pg from 'pg';
import { UserError } from './user-error.js';

interface Source {
  readonly parts: readonly string[];
  readonly values: readonly SqlValue[];
}

/** A piece of SQL that is safe to send. Only this file turns text into one. */
class Fragment {
  readonly #text: string;
  readonly #source: Source | undefined;

  constructor(text: string, source?: Source) {
    this.#text = text;
    this.#source = source;
  }

  /** Goes through it in order. A name is given whole, as a value. */
  static walk(fragment: Fragment, onSyntax: (text: string) => void, onValue: (value: SqlValue) => void): void {
    if (!fragment.#source) return onValue(fragment);
    const { parts, values } = fragment.#source;
    parts.forEach((part, index) => {
      onSyntax(part);
      const value = values[index];
      if (value instanceof Fragment) Fragment.walk(value, onSyntax, onValue);
      else if (value !== undefined) onValue(value);
    });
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
  return new Fragment(text, { parts, values });
}

/** A quoted name. Several parts make a qualified one. */
export function identifier(...parts: string[]): Sql {
  return new Fragment(parts.map((part) => pg.escapeIdentifier(part)).join('.'));
}

export function join(values: readonly SqlValue[], separator: Sql = sql`, `): Sql {
  const parts = values.map((_, index) => (index === 0 ? '' : separator.text));
  return new Fragment(values.map(write).join(separator.text), { parts, values: [...values] });
}

export const NOTHING: Sql = sql``;

/** Nothing where all are `true`: any `where` keeps PostgreSQL from flattening an arm of a union. */
export function where(conditions: readonly Sql[]): Sql {
  const real = conditions.filter(({ text }) => text !== 'true');
  return real.length > 0 ? sql`where (${join(real, sql`) and (`)})` : NOTHING;
}

export interface Parameterised {
  /** The statement, with `$1` and so on for its texts and numbers. */
  shape: string;
  /** Those, as literals. */
  readonly values: string[];
}

/**
 * Splits statements at their semicolons, and takes out their texts and numbers. A number keeps the type that it has as a
 * literal. Nulls and truths stay, since plans depend on them.
 */
export function withParameters(statements: Sql): Parameterised[] {
  let current: Parameterised = { shape: '', values: [] };
  const all = [current];
  Fragment.walk(
    statements,
    (syntax) => {
      if (!syntax.includes(';')) return void (current.shape += syntax);
      const [rest = '', ...later] = syntax.split(';');
      current.shape += rest;
      for (const shape of later) all.push((current = { shape, values: [] }));
    },
    (value) => {
      if (typeof value === 'object' || typeof value === 'boolean') return void (current.shape += write(value));
      const parameter = `$${current.values.push(write(value))}`;
      current.shape += typeof value === 'string' ? parameter : `(${parameter}::${literalType(Number(value))})`;
    },
  );
  return all.filter(({ shape }) => /\S/.test(shape));
}

function literalType(value: number): string {
  if (!Number.isInteger(value) || Math.abs(value) >= 2 ** 63) return 'numeric';
  return Math.abs(value) < 2 ** 31 ? 'integer' : 'bigint';
}

function write(value: SqlValue): string {
  if (value instanceof Fragment) return value.text;
  if (value === null) return 'null';
  if (typeof value === 'string') {
    if (value.includes('\0')) throw new UserError('Text cannot hold a NUL character.');
    // As `pg.escapeLiteral` gives it. That adds a character at a time, which took most of a large save's time.
    return `${value.includes('\\') ? ' E' : ''}'${value.replace(/['\\]/g, '$&$&')}'`;
  }
  if (typeof value === 'number' && !Number.isFinite(value)) throw new RangeError(`${value} has no form in SQL`);
  // Without brackets, `a -${-1}` would start a comment.
  return typeof value !== 'boolean' && value < 0 ? `(${value})` : String(value);
}
