import type { GivenMember, Scope } from '../../expression/index.js';
import type { Context } from '../../platform/context.js';
import { nameKey } from '../../platform/names.js';
import { sql, type Sql } from '../../platform/sql.js';
import { EvaluationError, Evaluator } from '../analysis/evaluator.js';
import type { GivenRecord } from '../analysis/given-values.js';
import { barePrompt, checkFilter, promptsOf } from '../filter/check-filter.js';
import { COMPARATORS } from '../filter/comparators.js';
import { constantsOf } from '../filter/constant.js';
import { filterSql } from '../filter/filter-sql.js';
import { mapConditions, type Filter } from '../filter/filter.js';
import { byId, type Model } from '../model.js';
import { column } from '../storage/physical.js';
import type { Mark } from './narrowing.js';
import { readValues, splitList } from './quick-filter.js';
import type { Selection } from './selection.js';

/** What `_form` gives. */
export interface FormValues {
  readonly members: readonly GivenMember[];
  readonly values: GivenRecord;
}

export interface Applying {
  readonly context: Context;
  readonly model: Model;
  readonly selection: Selection;
  readonly prompts: Readonly<Record<string, string>>;
  /** Of the answers, if it is not the system's. */
  readonly locale?: string;
  readonly form?: FormValues;
}

/** Looking at records must not draw from a sequence. */
export function viewFilterScope(form?: readonly GivenMember[]): Scope {
  return { pipes: [], sequences: [], given: { _prompt: 'labels', _form: form } };
}

/**
 * A stored filter as a condition of constants. Its expressions are computed first, so the same SQL always means the same
 * records, whoever asks and whenever.
 */
export async function applyFilter(applying: Applying, name: string, filter: Filter | null): Promise<Sql | Mark[]> {
  if (!filter) return sql`true`;
  const { context, model, selection, form } = applying;
  const { attributes, pinned } = selection;
  const scope = viewFilterScope(form?.members);
  const faults = checkFilter(filter, attributes, scope, model.system.locale);
  if (faults.length > 0) return faults.map(({ message }) => ({ on: 'filter', message: `${name}: ${message}` }));
  const answers = new Map(Object.entries(applying.prompts).map(([label, text]) => [nameKey(label), text]));
  const marks: Mark[] = promptsOf(filter)
    .filter((label) => !answers.has(nameKey(label)))
    .map((label) => ({ on: 'prompt', name: label, message: `${name} asks for ${label}.`, asks: true }));
  if (marks.length > 0) return marks;

  const answered = mapConditions(filter, (condition) => {
    const label = barePrompt(condition);
    if (!label) return condition;
    const [text = '', { type }] = [answers.get(nameKey(label)), byId(attributes, condition.attributeId)];
    const { locale = model.system.locale } = applying;
    const texts = COMPARATORS[condition.comparator].takes === 'many' ? splitList(text, type, locale) : [text];
    const values = readValues(texts, type, locale);
    if (!('message' in values)) return { ...condition, values, expression: null };
    marks.push({ on: 'prompt', name: label, message: `${label}: ${values.message}` });
    return condition;
  });
  if (marks.length > 0) return marks;

  const given = { _prompt: Object.fromEntries(answers), _form: form?.values };
  const evaluator = new Evaluator(context, model, scope, given, { rehearses: true });
  try {
    return filterSql(answered, {
      attribute: (id) => ({
        sql: column(id),
        type: byId(attributes, id).type,
        isIndexed: pinned.shape.indexed?.includes(id),
      }),
      expression: await constantsOf(evaluator, name, answered),
    });
  } catch (error) {
    if (error instanceof EvaluationError) return [{ on: 'filter', message: error.message }];
    throw error;
  }
}
