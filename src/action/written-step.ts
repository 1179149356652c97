import { z } from 'zod';
import { namesTable, STEP_KINDS, type StepKind } from '../engine/actions/action.js';
import { groupSchema, type WrittenGroup } from '../filter/written-filter.js';
import { findNamed } from '../platform/names.js';
import type { References } from '../property-tab/declaration.js';
import { TEXT } from '../property-tab/kinds/simple.js';
import { rowsSchema } from './rows.js';

export interface WrittenAssignment {
  readonly attribute: string;
  readonly expression: string;
}

export interface WrittenStep {
  readonly do: StepKind;
  readonly table?: string;
  readonly savedFilter?: string;
  readonly filter?: WrittenGroup;
  readonly set?: WrittenAssignment[];
}

const MOST_STEPS = 20;
const MOST_SET = 1000;

export const KINDS = Object.keys(STEP_KINDS) as StepKind[];

const SET_USAGE = 'needs "set" to give each attribute with its expression, such as { Owner: _prompt.Owner }.';
const USAGE = 'must be a list of steps, each with "do".';

/** A map is shorter to write. A list keeps its order whatever the names are, and can hold a form's blank rows. */
const SET = z.union(
  [
    rowsSchema(z.strictObject({ attribute: TEXT, expression: TEXT }), SET_USAGE, MOST_SET),
    z
      .record(z.string(), TEXT)
      .transform((map) => Object.entries(map).map(([attribute, expression]) => ({ attribute, expression }))),
  ],
  { error: SET_USAGE },
);

const STEP = z
  .strictObject(
    {
      do: z.enum(KINDS, { error: `needs "do" to be one of: ${KINDS.join(', ')}.` }),
      table: TEXT.optional(),
      savedFilter: TEXT.optional(),
      filter: groupSchema().optional(),
      set: SET.optional(),
    },
    { error: USAGE },
  )
  .refine(
    (step) => step.table === undefined || namesTable(step.do),
    'can name a table only to insert, or with updateMatching or deleteMatching.',
  )
  .refine(
    (step) => !(step.filter ?? step.savedFilter) || takesFilter(step.do),
    'cannot have a filter where it inserts one record.',
  )
  .refine((step) => !step.set || takesValues(step.do), 'cannot set attributes where it deletes.');

export const STEPS = rowsSchema<WrittenStep>(STEP, USAGE, MOST_STEPS);

export function takesFilter(kind: StepKind): boolean {
  return STEP_KINDS[kind].over !== 'nothing';
}

export function takesValues(kind: StepKind): boolean {
  return STEP_KINDS[kind].change !== 'delete';
}

/** What the step's rows can name: the table that it writes, and the one that it filters. */
export function stepReferences(
  references: References,
  kind: StepKind,
  tableId: number | null,
): Record<'written' | 'filtered', References> {
  const written = tableId === null ? references : { ...references, source: references.table(tableId) };
  return { written, filtered: STEP_KINDS[kind].over === 'matching' ? written : references };
}

export function tableIdIn({ tables }: References, { table }: WrittenStep): number | null {
  return table === undefined ? null : (findNamed(tables, table)?.id ?? null);
}
