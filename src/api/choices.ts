import { z } from 'zod';
import type { Reading } from '../engine/reading/reading.js';
import { groupSchema } from '../filter/written-filter.js';
import { formatCount } from '../platform/wording.js';
import { readNamed, type NamedChoices } from '../records/named-choices.js';
import { ApiError } from './errors.js';
import { asWritten } from './json.js';
import type { Call } from './operation.js';
import { flag, ID, pairsOf, text, VALUES } from './schemas.js';

const MOST_SORTS = 20;
const MOST_TERMS = 1000;

/** Of a filter that has yet to be checked, since checking a vast one is slow. */
function countTerms(group: unknown): number {
  const { all = [], any = [] } = (group ?? {}) as { all?: unknown; any?: unknown };
  return [all, any].flat().reduce((count: number, term) => count + 1 + countTerms(term), 0);
}

const WHERE = z
  .unknown()
  .refine(
    (group) => countTerms(group) <= MOST_TERMS,
    `can have up to ${formatCount(MOST_TERMS)} conditions and groups. "in" takes a list of values.`,
  )
  .transform(asWritten)
  .pipe(groupSchema())
  .meta({ id: 'filter-group' });

export const RANGE = z
  .enum(['latest', 'all'])
  .optional()
  .describe("Unless given, the view's Data Range or the table's Default Data Range.");

export const ON_SCREEN = {
  view: text('A view of the table: its columns, filters and order.'),
  filter: text('A filter that the table or the view offers, in place of the Default Filter. Empty for none.'),
  prompts: VALUES.optional().describe("The answers to the filters' prompts, by label."),
  range: RANGE,
};

export const FILTERED = {
  ...ON_SCREEN,
  where: WHERE.optional().describe('A further filter, as a model file has it. Only a Designer may use an expression.'),
  recordset: ID.optional().describe('One recordset, as it was written, in place of a range.'),
  history: flag('Adds superseded versions and DELETE markers.'),
  asOf: text('The table as it stood at this moment, such as 2026-03-31T17:00:00Z, or at the end of this day.'),
};

export const CHOICES = z.strictObject({
  ...FILTERED,
  sort: z.array(z.string()).max(MOST_SORTS).optional().describe('Columns, each of which may be followed by desc.'),
  sortOrder: text('A sort order that the table or the view offers.'),
});

export type Chosen = z.output<typeof CHOICES>;

export function namedChoices({ recordset, range, prompts, ...others }: Chosen): NamedChoices {
  if (recordset !== undefined && range) throw ApiError.at('refused', 'range', 'Give "range" or "recordset", not both.');
  if (others.sort && others.sortOrder) throw ApiError.at('refused', 'sort', 'Give "sort" or "sortOrder", not both.');
  return {
    ...others,
    range: recordset === undefined ? range : { recordsetId: recordset },
    prompts: Object.fromEntries(pairsOf(prompts)),
    promptLocale: 'en',
  };
}

export async function readChosen(call: Call, chosen: Chosen): Promise<Reading> {
  const { model, table } = await call.table();
  const reading = await readNamed(call.context, model, table, namedChoices(chosen));
  const { past } = reading.selection;
  if (past) call.response.setHeader('Millrace-Overwritten-Records', past.overwritten);
  return reading;
}
