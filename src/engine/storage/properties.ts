import type { Database } from '../../platform/database/database.js';
import { sqlState } from '../../platform/database/sql-state.js';
import { suggestion } from '../../platform/names.js';
import { identifier, join, sql, type Sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { quoted } from '../../platform/wording.js';
import type { Table } from '../model.js';

const QUERY_CANCELLED = '57014';

interface Property {
  readonly name: string;
  /** PostgreSQL's setting, where it is one. */
  readonly setting?: string;
  readonly takes: string;
  /** Each unit, in lower case, as a multiple of the setting's own. */
  readonly units: Readonly<Record<string, number>>;
  readonly least: number;
  readonly most: number;
}

export const WORKING_MEMORY: Property = {
  name: 'workingMemory',
  setting: 'work_mem',
  takes: 'a size from 64kB to 16GB, such as 256MB',
  units: { kb: 1, mb: 1024, gb: 1024 ** 2 },
  least: 64,
  most: 16 * 1024 ** 2,
};

const STATEMENT_TIMEOUT: Property = {
  name: 'statementTimeout',
  setting: 'statement_timeout',
  takes: 'a time from 1ms to 24h, such as 30s or 10min',
  units: { ms: 1, s: 1000, min: 60_000, h: 3_600_000 },
  least: 1,
  most: 86_400_000,
};

export const PARALLEL_WORKERS: Property = {
  name: 'parallelWorkers',
  setting: 'max_parallel_workers_per_gather',
  takes: 'a whole number from 0 to 64',
  units: { '': 1 },
  least: 0,
  most: 64,
};

export const PART_RECORDS: Property = {
  name: 'partRecords',
  takes: 'a whole number from 1 to 100000000',
  units: { '': 1 },
  least: 1,
  most: 100_000_000,
};

/** What a table's Advanced Properties may set. */
export const PROPERTIES: readonly Property[] = [WORKING_MEMORY, STATEMENT_TIMEOUT, PARALLEL_WORKERS, PART_RECORDS];

/** Reads `name=value` lines, or throws a `UserError` that finishes "Advanced Properties ...". */
export function readProperties(text: string): Map<Property, number> {
  const values = new Map<Property, number>();
  for (const line of text.split('\n').filter((each) => each.trim() !== '')) {
    const at = line.indexOf('=');
    if (at < 0) throw new UserError(`has the line ${quoted(line.trim())}, which is not name=value.`);
    const name = line.slice(0, at).trim();
    const property = PROPERTIES.find((each) => each.name.toLowerCase() === name.toLowerCase());
    const names = PROPERTIES.map((each) => each.name);
    if (!property)
      throw new UserError(`has no ${quoted(name)}. The names are ${names.join(', ')}.${suggestion(name, names)}`);
    if (values.has(property)) throw new UserError(`sets ${property.name} twice.`);
    const [, digits, unit = ''] =
      /^(\d{1,9}) *([a-z]{0,3})$/.exec(
        line
          .slice(at + 1)
          .trim()
          .toLowerCase(),
      ) ?? [];
    const value = Number(digits) * (property.units[unit] ?? NaN);
    if (!(value >= property.least && value <= property.most))
      throw new UserError(`needs ${property.name} to be ${property.takes}.`);
    values.set(property, value);
  }
  return values;
}

/** Does `work` under the table's Advanced Properties. `db` is a transaction. */
export async function withProperties<T>(db: Database, table: Table, work: () => Promise<T>): Promise<T> {
  const values = readProperties(table.advancedProperties ?? '');
  const settings = [...values].flatMap(([{ setting }, value]) => (setting ? { setting, value } : []));
  if (settings.length === 0) return work();
  const set = (valueOf: (value: number) => Sql | number): Promise<number> =>
    db.execute(
      join(
        settings.map(({ setting, value }) => sql`set local ${identifier(setting)} to ${valueOf(value)}`),
        sql`;`,
      ),
    );
  await set((value) => value);
  const began = performance.now();
  const result = await work().catch((error: unknown) => {
    // A person's Cancel ends a statement with the same code.
    const isLate = performance.now() - began >= (values.get(STATEMENT_TIMEOUT) ?? Infinity);
    if (sqlState(error) !== QUERY_CANCELLED || !isLate) throw error;
    throw new UserError(
      `${table.name} took longer than the statementTimeout in its Advanced Properties, and was stopped.`,
    );
  });
  await set(() => sql`default`);
  return result;
}
