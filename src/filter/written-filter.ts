import { z } from 'zod';
import { COMPARATORS, type ComparatorName } from '../engine/filter/comparators.js';
import type { Filter } from '../engine/filter/filter.js';
import { TEXT } from '../property-tab/kinds/simple.js';

export const MAX_FILTER_DEPTH = 20;

export interface WrittenCondition {
  readonly attribute: string;
  readonly is: ComparatorName;
  readonly value?: string | string[];
  /** Two, for `between`. */
  readonly expression?: string | string[];
  readonly ignoreCase?: boolean;
}

/** A group has `all` or `any`. */
export interface WrittenGroup {
  readonly all?: WrittenTerm[];
  readonly any?: WrittenTerm[];
}

export type WrittenTerm = WrittenGroup | WrittenCondition;

export function isCondition(term: WrittenTerm): term is WrittenCondition {
  return 'attribute' in term;
}

export function matchOf(group: WrittenGroup): Filter['match'] {
  return group.any ? 'any' : 'all';
}

export function termsOf(group: WrittenGroup): WrittenTerm[] {
  return group.any ?? group.all ?? [];
}

export function valuesOf({ value }: WrittenCondition): string[] {
  return [value ?? []].flat();
}

export function expressionsOf({ expression }: WrittenCondition): string[] {
  return [expression ?? []].flat();
}

const NAMES = Object.keys(COMPARATORS) as ComparatorName[];

const PAIR_USAGE = 'takes a list of expressions only for "between", which needs two.';

export const CONDITION = z
  .strictObject(
    {
      attribute: TEXT,
      is: z.enum(NAMES, { error: `needs "is" to be one of: ${NAMES.join(', ')}.` }),
      value: z.union([TEXT, z.array(TEXT)], { error: 'needs "value" to be a value or a list of values.' }).optional(),
      expression: z
        .union([TEXT, z.array(TEXT).length(2, PAIR_USAGE)], {
          error: 'needs "expression" to be text. Put it in quotes.',
        })
        .optional(),
      ignoreCase: z.boolean({ error: 'needs "ignoreCase" to be true or false.' }).optional(),
    },
    { error: 'needs each condition to have "attribute" and "is".' },
  )
  .refine(({ is, expression }) => is === 'between' || !Array.isArray(expression), PAIR_USAGE);

const GROUP_USAGE = 'must have either "all" or "any", with a list of conditions.';

/** A plain union would report only that neither form fits, and not what is wrong in the one that was meant. */
function termSchema(depth: number): z.ZodType<WrittenTerm> {
  return z.unknown().transform((term, context) => {
    const isGroup = typeof term === 'object' && term !== null && ('all' in term || 'any' in term);
    const parsed = (isGroup ? groupSchema(depth + 1) : CONDITION).safeParse(term);
    if (parsed.success) return parsed.data;
    for (const issue of parsed.error.issues) context.addIssue({ ...issue });
    return z.NEVER;
  });
}

export function groupSchema(depth = 1): z.ZodType<WrittenGroup> {
  if (depth > MAX_FILTER_DEPTH) return z.never({ error: `has groups nested more than ${MAX_FILTER_DEPTH} deep.` });
  const terms = z.array(termSchema(depth), { error: GROUP_USAGE }).optional();
  return z
    .strictObject({ all: terms, any: terms }, { error: GROUP_USAGE })
    .refine(({ all, any }) => !all !== !any, GROUP_USAGE);
}
