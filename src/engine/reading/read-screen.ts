import type { Context } from '../../platform/context.js';
import { requirePermission } from '../../platform/permissions.js';
import { sql } from '../../platform/sql.js';
import { NotFoundError, UserError } from '../../platform/user-error.js';
import { readMoment } from '../as-of/moment.js';
import type { Model } from '../model.js';
import { applyFilter, type FormValues } from './applied-filter.js';
import { collationOf } from './collation.js';
import { fieldOf, pinLinks, type Field } from './fields.js';
import { narrow, type Mark, type Narrowing } from './narrowing.js';
import { namedSort, sortOf } from './ordering.js';
import { hasIndex, Reading } from './reading.js';
import { Relation } from './relation.js';
import { columnKey, type Choices, type OfferedFilter, type Screen, type ScreenColumn } from './screen.js';
import { select } from './selection.js';

/** What a reading takes that no address says. */
export interface Given {
  readonly form?: FormValues;
}

/** A filter's value does not fit, or a prompt has no answer. */
export class MarkedError extends UserError {
  constructor(readonly marks: readonly Mark[]) {
    super(marks.map(({ message }) => message).join(' '));
  }
}

/** The records on a screen, for every display, total, download and action. */
export async function readScreen(
  context: Context,
  model: Model,
  screen: Screen,
  choices: Choices = {},
  given: Given = {},
): Promise<Reading> {
  const reading = await readMarked(context, model, screen, choices, given);
  if (reading.marks.length > 0) throw new MarkedError(reading.marks);
  return reading;
}

/** For a screen that shows its `marks`. While there are any, it has no records. */
export async function readMarked(
  context: Context,
  model: Model,
  screen: Screen,
  chosen: Choices,
  given: Given = {},
): Promise<Reading> {
  const table = model.tables.get(screen.tableId);
  if (!table) throw new NotFoundError('That table has been deleted.');
  if (screen.viewId !== null) requirePermission(context, 'view', { id: screen.viewId, name: screen.title });
  const choices = withDefaults(screen, chosen);
  const { range = screen.range, history = screen.history, prompts = {} } = choices;
  const asOf = choices.asOf === undefined ? undefined : await readMoment(context.db, model.system, choices.asOf);
  const selection = await select(context, table, { range, history, asOf });
  const recordColumns = recordColumnsOf(screen);
  const sources = [...screen.columns, ...recordColumns, ...namedSort(screen, choices)];
  const links = await pinLinks(context, model, table, selection, sources);
  const collation = await collationOf(context.db, model.system.locale);
  const resolve = (column: ScreenColumn): Field => fieldOf(table, selection, links, column, collation);
  const own = screen.columns.map(resolve);
  const ofRecords = recordColumns === screen.columns ? own : recordColumns.map(resolve);
  const fields = choices.ungrouped ? ofRecords : own;
  const known = [...new Map([...own, ...ofRecords].map((field) => [field.key, field])).values()];

  const isIndexed = (field: Field): boolean => hasIndex(selection.pinned, field);
  const narrowed = narrow(known, choices, { locale: model.system.locale, isIndexed });
  const [narrowings, marks]: [Narrowing[], Mark[]] = [[...narrowed.narrowings], [...narrowed.marks]];
  const filter = chosenFilter(screen, choices);
  const applying = { context, model, selection, prompts, locale: choices.promptLocale, form: given.form };
  for (const applied of [
    await applyFilter(applying, screen.title, screen.backgroundFilter),
    await applyFilter(applying, filter?.name ?? '', filter?.filter ?? null),
  ]) {
    if (Array.isArray(applied)) marks.push(...applied);
    else narrowings.unshift({ sql: applied, fields: [] });
  }
  if (marks.length > 0) narrowings.push({ sql: sql`false`, fields: [] });

  return new Reading({
    ...{ context, model, table, screen, choices, selection, links, fields, known, filter, marks },
    sort: sortOf(screen, choices, fields, resolve),
    relation: new Relation(selection, narrowings, own),
    collation,
  });
}

/** A view's own quick filters and search stand until the user types over them. */
function withDefaults({ columns, search }: Screen, choices: Choices): Choices {
  const quick = columns.flatMap((column) =>
    column.quickFilter ? [[columnKey(column), column.quickFilter] as const] : [],
  );
  return {
    ...choices,
    search: choices.search ?? search ?? undefined,
    quickFilters: { ...Object.fromEntries(quick), ...choices.quickFilters },
  };
}

function recordColumnsOf({ columns, recordColumns }: Screen): readonly ScreenColumn[] {
  if (recordColumns) return recordColumns;
  if (!columns.some(({ aggregate }) => aggregate)) return columns;
  const plain = columns.map((column) =>
    column.aggregate || column.by ? { attributeId: column.attributeId, relationshipId: column.relationshipId } : column,
  );
  return plain.filter((column, at) => plain.findIndex((each) => columnKey(each) === columnKey(column)) === at);
}

function chosenFilter({ title, filters, defaultFilterId }: Screen, { filterId }: Choices): OfferedFilter | undefined {
  const wanted = filterId ?? defaultFilterId ?? 'none';
  const filter = filters.find(({ id }) => id === wanted);
  if (!filter && wanted !== 'none') throw new NotFoundError(`${title} does not offer that filter.`);
  return filter;
}
