import { z } from 'zod';
import type { Form, RowEdit } from '../property-tab/declaration.js';

export const MOST_ROWS = 100;

export function rowsSchema<Row>(row: z.ZodType<Row>, usage: string, most = MOST_ROWS): z.ZodType<Row[]> {
  return z.array(row, { error: usage }).max(most, `can have up to ${most} rows.`);
}

/** The names under which a form holds rows, such as `steps.0` and `steps.1`. Each row has the control `first`. */
export function rowNames(form: Form, key: string, first: string): string[] {
  const names: string[] = [];
  while (`${key}.${names.length}.${first}` in form) names.push(`${key}.${names.length}`);
  return names;
}

/** Applies a row's Remove or Move up button, or adds `blank`. */
export function editedRows<Row>(rows: readonly Row[], { action, path: [at] }: RowEdit, blank: Row): Row[] {
  if (at === undefined) return [...rows, blank];
  const others = rows.filter((_, position) => position !== at);
  return action === 'up' ? others.toSpliced(Math.max(0, at - 1), 0, ...rows.slice(at, at + 1)) : others;
}
