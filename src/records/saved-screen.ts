import type { Condition, Filter } from '../engine/filter/filter.js';
import { fieldWithKey } from '../engine/reading/narrowing.js';
import { namedSort } from '../engine/reading/ordering.js';
import type { Reading } from '../engine/reading/reading.js';
import type { Screen } from '../engine/reading/screen.js';
import { UserError } from '../platform/user-error.js';
import type { GridState } from './grid-state.js';

/** A screen that opens as this one now stands. Its prompts are asked again. */
export function savedScreen(reading: Reading, { widths = {}, totals }: GridState): Screen {
  const { screen, choices, fields, shown, known, sort, filter } = reading;
  const { range = screen.range, quickFilters = {}, ungrouped } = choices;
  if (typeof range === 'object')
    throw new UserError('A view shows Latest or All, not one recordset. Choose one of those first.');
  if (choices.asOf) throw new UserError('A view shows its table as it stands. Go back to the present first.');
  const typedIn = known.filter(({ key }) => quickFilters[key]?.trim());
  const lost = typedIn.find((field) => !fields.some(({ key }) => key === field.key));
  if (lost) throw new UserError(`${lost.label} is not among these columns, so its quick filter cannot be saved.`);
  // A hidden column stays where its quick filter needs it.
  const kept = fields.filter((field) => shown.includes(field) || typedIn.some(({ key }) => key === field.key));
  const wasGrouped = ungrouped && screen.columns.some(({ aggregate }) => aggregate);
  return {
    ...screen,
    range,
    display: ungrouped ? 'grid' : screen.display,
    history: choices.history ?? screen.history,
    columns: kept.map(({ key, column }) => ({
      ...column,
      width: widths[key] ?? column.width,
      quickFilter: quickFilters[key]?.trim() || null,
    })),
    recordColumns: ungrouped ? undefined : screen.recordColumns,
    backgroundFilter: withConditions(reading),
    defaultFilterId: filter?.id ?? null,
    sort: choices.sort
      ? sort.map(({ field: { column, aggregate }, descending }) => ({
          ...{ attributeId: column.attributeId, relationshipId: column.relationshipId, aggregate, descending },
        }))
      : namedSort(screen, choices),
    rules: wasGrouped ? (screen.recordRules ?? []) : screen.rules,
    search: choices.search?.trim() || null,
    totals: totals ?? screen.totals,
  };
}

function withConditions({ screen: { backgroundFilter }, choices, known }: Reading): Filter | null {
  const conditions = (choices.conditions ?? []).map(({ key, comparator, values, isDigested }): Condition => {
    const { link, aggregate, period, label, attribute } = fieldWithKey(known, key, 'filter');
    if (period || isDigested)
      throw new UserError(
        `The condition on ${label} cannot be saved. Remove it, and type a quick filter in its place.`,
      );
    if (link || aggregate)
      throw new UserError(
        `A view's filter tests its table's own attributes. Remove the condition on ${label}, and type it as a quick filter.`,
      );
    return { attributeId: attribute.id, comparator, values, expression: null, ignoreCase: false };
  });
  if (conditions.length === 0) return backgroundFilter;
  return { match: 'all', terms: backgroundFilter ? [backgroundFilter, ...conditions] : conditions };
}
