import type { Request } from 'express';
import { join, sql, type Sql } from '../platform/sql.js';
import { UserError } from '../platform/user-error.js';
import { choiceParameter, textParameter } from '../platform/web/parameters.js';
import { quoted } from '../platform/wording.js';
import { dateKind } from '../property-tab/kinds/simple.js';
import { KINDS, type ListedKind } from './labels.js';

/** A task plan has what its runs have. The level is never `info`, so the index of problems serves. */
const logged = (level: 'error' | 'warning'): Sql => sql`a.id in (
  select unnest(array[own.id, own.parent_id]) from millrace.activity own
  where own.id in (select activity_id from millrace.log_entry where level = ${level}))`;

export const STATES = {
  unfinished: { label: 'Queued or running', condition: sql`finished_at is null` },
  complete: { label: 'Complete', condition: sql`status = 'complete'` },
  failed: { label: 'Failed', condition: sql`status = 'failed'` },
  cancelled: { label: 'Cancelled', condition: sql`status = 'cancelled'` },
  errors: { label: 'With errors', condition: logged('error') },
  warnings: { label: 'With warnings', condition: logged('warning') },
};

export interface ConsoleSearch {
  /** Part of the title. */
  readonly what?: string;
  readonly who?: string;
  readonly kind?: ListedKind;
  readonly status?: keyof typeof STATES;
  /** Days in the system's time zone, both included. */
  readonly from?: string;
  readonly to?: string;
}

export function searchOf({ query }: Request): ConsoleSearch {
  const text = (name: string): string | undefined => textParameter(query, name)?.trim() || undefined;
  const choice = <Name extends string>(name: string, choices: Record<Name, unknown>): Name | undefined =>
    text(name) ? choiceParameter(query, name, Object.keys(choices) as Name[]) : undefined;
  const day = (name: string): string | undefined => {
    const value = text(name);
    if (value === undefined || dateKind.schema.safeParse(value).success) return value;
    throw new UserError(`"${name}" must be a date, such as 2026-03-31, not ${quoted(value)}.`);
  };
  return {
    what: text('what'),
    who: text('who'),
    kind: choice('kind', KINDS),
    status: choice('status', STATES),
    from: day('from'),
    to: day('to'),
  };
}

export function addressOf(search: ConsoleSearch, beforeId?: number): string {
  const pairs = Object.entries({ ...search, before: beforeId?.toString() });
  const given = pairs.filter((pair): pair is [string, string] => pair[1] !== undefined);
  return given.length > 0 ? `/console?${new URLSearchParams(given).toString()}` : '/console';
}

export function searchView(search: ConsoleSearch): object {
  const options = (choices: Record<string, { label: string }>, chosen?: string): object[] =>
    Object.entries(choices).map(([value, { label }]) => ({ value, label, selected: value === chosen }));
  return {
    search,
    isFiltered: Object.values(search).some(Boolean),
    kinds: options(KINDS, search.kind),
    states: options(STATES, search.status),
  };
}

const ZONE = sql`(select time_zone from millrace.system)`;

/** For a row `a` of activities. */
export function conditionOf({ what, who, kind, status, from, to }: ConsoleSearch): Sql {
  const contains = (column: Sql, part: string): Sql =>
    sql`strpos(lower(${column} collate "und-x-icu"), lower(${part} collate "und-x-icu")) > 0`;
  const conditions = [
    sql`true`,
    what && contains(sql`title`, what),
    who && contains(sql`actor_name`, who),
    kind && (kind === 'export' ? sql`a.id in (select activity_id from millrace.export)` : sql`kind = ${kind}`),
    status && STATES[status].condition,
    from && sql`asked_at >= ${from}::timestamp at time zone ${ZONE}`,
    to && sql`asked_at < (${to}::date + 1)::timestamp at time zone ${ZONE}`,
  ];
  return join(
    conditions.filter((condition) => typeof condition === 'object'),
    sql` and `,
  );
}
