import { promptsOf } from '../engine/filter/check-filter.js';
import { conditionsOf, type Filter } from '../engine/filter/filter.js';
import { byId, readableAttributes } from '../engine/model.js';
import { readMarked, readScreen } from '../engine/reading/read-screen.js';
import type { Reading } from '../engine/reading/reading.js';
import type { Choices, Screen } from '../engine/reading/screen.js';
import { filterKind } from '../filter/filter-kind.js';
import { FILTER_TYPE } from '../filter/filter.type.js';
import type { WrittenGroup } from '../filter/written-filter.js';
import type { Definitions, TableDefinition } from '../model/definitions.js';
import { referencesOf } from '../model/documents.js';
import type { Context } from '../platform/context.js';
import { findNamed, nameKey, suggestion } from '../platform/names.js';
import { atField, FieldError } from '../platform/field-error.js';
import { ForbiddenError } from '../platform/user-error.js';
import { defaultScreen, viewNamed, viewScreen } from '../view/resolve.js';
import { headings } from './export.js';

/** What a script asks of a table, by name. What is unset is as the view says. */
export interface NamedChoices extends Pick<Choices, 'range' | 'history' | 'asOf' | 'prompts' | 'promptLocale'> {
  readonly view?: string;
  /** One that is offered, in place of the Default Filter. Empty for none. */
  readonly filter?: string;
  /** A further filter, as a model file has it. */
  readonly where?: WrittenGroup;
  readonly sortOrder?: string;
  /** Columns' headings, each of which may be followed by `asc` or `desc`. */
  readonly sort?: readonly string[];
}

export async function readNamed(
  context: Context,
  model: Definitions,
  table: TableDefinition,
  named: NamedChoices,
): Promise<Reading> {
  const { screen, choices } = chosenByName(model, table, named);
  const sort = named.sort && sortOf(await readMarked(context, model, screen, choices), named.sort);
  const narrowed = named.where ? narrowedBy(context, model, table, screen, named.where) : screen;
  return readScreen(context, model, narrowed, { ...choices, sort });
}

/** Without `where` and `sort`, which need a reading. */
export function chosenByName(
  model: Definitions,
  table: TableDefinition,
  { view, filter, sortOrder, range, history, asOf, prompts = {}, promptLocale }: NamedChoices,
): { screen: Screen; choices: Choices } {
  const screen = view === undefined ? defaultScreen(model, table) : viewScreen(model, viewNamed(model, table, view));
  const offered = (
    field: string,
    noun: string,
    among: readonly { id: number; name: string }[],
    name: string,
  ): number => {
    const found = findNamed(among, name);
    if (found) return found.id;
    const names = among.map((each) => each.name);
    throw new FieldError(field, `${screen.title} offers no ${noun} "${name}".${suggestion(name, names)}`);
  };
  const filterId = filter === '' ? 'none' : filter && offered('filter', 'filter', screen.filters, filter);
  const applied = screen.filters.find(({ id }) => id === (filterId ?? screen.defaultFilterId));
  const asked = promptsOf(screen.backgroundFilter, applied?.filter ?? null);
  const unasked = Object.keys(prompts).find((label) => !asked.map(nameKey).includes(nameKey(label)));
  if (unasked !== undefined)
    throw new FieldError('prompts', `No filter here asks for "${unasked}".${suggestion(unasked, asked)}`);
  const sortOrderId =
    sortOrder === undefined ? undefined : offered('sortOrder', 'sort order', screen.sortOrders, sortOrder);
  return {
    screen,
    choices: { range, history, asOf, prompts, promptLocale, sortOrderId, filterId: filterId || undefined },
  };
}

function sortOf(reading: Reading, texts: readonly string[]): Choices['sort'] {
  const columns = headings(reading).map(({ name }, at) => ({ name, key: reading.shown[at]?.key ?? '' }));
  return texts.map((text) => {
    const direction = findNamed(columns, text.trim()) ? null : /\s(asc|desc)\s*$/i.exec(text);
    const name = text.slice(0, direction?.index).trim();
    const column = findNamed(columns, name);
    if (column) return { key: column.key, descending: direction?.[1]?.toLowerCase() === 'desc' };
    const names = columns.map((each) => each.name);
    throw new FieldError('sort', `${reading.screen.title} has no column "${name}".${suggestion(name, names)}`);
  });
}

/** A filter could tell what an attribute holds, so it may name only those that the screen shows. */
function narrowedBy(
  context: Context,
  model: Definitions,
  table: TableDefinition,
  screen: Screen,
  where: WrittenGroup,
): Screen {
  const shown = [...screen.columns, ...(screen.recordColumns ?? [])].filter((each) => each.relationshipId == null);
  const filter = atField('where', () => filterKind.resolve(where, referencesOf(model, FILTER_TYPE, {}, table)));
  for (const { attributeId, expression } of conditionsOf(filter)) {
    if (expression !== null && !context.actor.privileges.includes('design'))
      throw new ForbiddenError('Only a Designer may write an expression. Give the condition a value.');
    if (shown.some((each) => each.attributeId === attributeId)) continue;
    const { name } = byId(readableAttributes(table), attributeId);
    throw new FieldError('where', `${screen.title} does not show ${name}, so it cannot be filtered by it.`);
  }
  const both: Filter = { match: 'all', terms: [screen.backgroundFilter ?? [], filter].flat() };
  return { ...screen, backgroundFilter: both };
}
