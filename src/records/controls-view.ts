import { clockOf, writeMoment } from '../engine/as-of/moment.js';
import type { Past } from '../engine/as-of/past-pin.js';
import { isAudited } from '../engine/changes/editable.js';
import { COMPARATORS } from '../engine/filter/comparators.js';
import type { Page, PageChoice } from '../engine/reading/page.js';
import { showing } from '../engine/reading/shown.js';
import { nameKey } from '../platform/names.js';
import { counted } from '../platform/wording.js';
import { gridAddress, screenPath, type GridState } from './grid-state.js';
import type { OpenScreen } from './screen-parts.js';

const DOWNLOADS = [
  { label: 'CSV', format: 'csv' },
  { label: 'Excel', format: 'xlsx' },
  { label: 'JSON', format: 'json' },
] as const;

const RANGES = [
  { value: 'latest', label: 'Latest', help: 'The records of the last run or import' },
  { value: 'all', label: 'All', help: 'The records of every run and import' },
] as const;

const MOST_LISTED_VALUES = 3;

/** The address of the screen's first page, with some of its state changed. */
function changed({ reading, state }: OpenScreen, change: GridState, below = '', more?: Record<string, string>): string {
  return gridAddress(screenPath(reading.screen) + below, { ...state, page: undefined, ...change }, more);
}

/** What `records/controls` shows above any display. */
export function controlsView(open: OpenScreen, isGrid: boolean): object {
  const { reading, state } = open;
  const { screen, choices, marks, filter, fields, shown } = reading;
  const answers = new Map(Object.entries(state.prompts ?? {}).map(([label, text]) => [nameKey(label), text]));
  const totals = state.totals ?? screen.totals ?? false;
  const isNarrowed = [choices.search, ...Object.values(choices.quickFilters ?? {})].some((text) => text?.trim());
  const ownQuickFilters = reading.known.flatMap(({ key, column }) => (column.quickFilter ? [[key, ''] as const] : []));
  return {
    filters: screen.filters.map(({ id, name }) => ({ id, name, current: id === filter?.id })),
    sortOrders:
      (isGrid || open.page) &&
      screen.sortOrders.map(({ id, name }) => ({ id, name, current: id === state.sortOrderId && !state.sort })),
    prompts: reading.prompts.map((label) => {
      const mark = marks.find(({ on, name = '' }) => on === 'prompt' && nameKey(name) === nameKey(label));
      return {
        label,
        words: label.replaceAll('_', ' '),
        answer: answers.get(nameKey(label)) ?? '',
        isWrong: mark && !mark.asks,
      };
    }),
    search: choices.search ?? '',
    hasDefaultSearch: Boolean(screen.search),
    chips: chips(open, isGrid),
    groupsAddress: state.ungrouped && changed(open, { ungrouped: false, conditions: [], sort: undefined, hidden: [] }),
    clearAddress:
      (isNarrowed || state.conditions?.length) &&
      changed(open, {
        conditions: [],
        quickFilters: Object.fromEntries(ownQuickFilters),
        search: screen.search ? '' : undefined,
      }),
    columns:
      isGrid &&
      fields.map((field) => {
        const isShown = shown.includes(field);
        const isFixed = isShown && (shown.length === 1 || !reading.canHide(field));
        return { key: field.key, label: field.label, isShown, isFixed };
      }),
    hiddenCount: fields.length - shown.length,
    totals: isGrid && {
      isShown: totals,
      address: changed(open, { page: state.page, totals: toggled(totals, screen.totals) }),
    },
    downloads: DOWNLOADS.map(({ label, format }) => ({ label, address: changed(open, {}, '/download', { format }) })),
  };
}

/** Unset where it is as the screen has it, which keeps addresses short. */
function toggled(now: boolean, atFirst = false): boolean | undefined {
  return now === atFirst ? !now : undefined;
}

/** Whatever narrows the records and has no box of its own on the screen. */
function chips(open: OpenScreen, isGrid: boolean): { text: string; address: string }[] {
  const { reading, state } = open;
  const { known, shown, choices, model } = reading;
  const conditions = state.conditions ?? [];
  const exact = conditions.map((condition) => {
    const field = known.find(({ key }) => key === condition.key);
    const show = field ? showing(field.type, model.system, field.period && field.format) : String;
    const listed = condition.isDigested ? [counted(condition.values.length, 'long value')] : condition.values;
    const values = listed.slice(0, MOST_LISTED_VALUES).map((value) => (value === '' ? '""' : show(value)));
    const more = listed.length - values.length;
    return {
      text: [field?.label, COMPARATORS[condition.comparator].label, values.join(', '), more > 0 && `and ${more} more`]
        .filter(Boolean)
        .join(' '),
      address: changed(open, { conditions: conditions.filter((each) => each !== condition) }),
    };
  });
  const typed = known.flatMap(({ key, label }) => {
    const text = choices.quickFilters?.[key]?.trim();
    if (!text || (isGrid && shown.some((field) => field.key === key))) return [];
    return {
      text: `${label}: ${text}`,
      address: changed(open, { quickFilters: { ...state.quickFilters, [key]: '' } }),
    };
  });
  return [...exact, ...typed];
}

/** What `records/grid-footer` shows below any display. */
export function footerView(open: OpenScreen): object {
  const { reading, state, page } = open;
  const { table, screen, pinned } = reading;
  const { range = screen.range } = state;
  const { system } = reading.model;
  const { past } = reading.selection;
  return {
    asOf: { timeZone: system.timeZone, clock: past && clockOf(system, past.instant) },
    // Among groups nothing turns grey, so a corrected amount would silently count twice.
    history: (pinned.history ||
      screen.history ||
      (!reading.grouped && (table.trackSupersededData || isAudited(table)))) && {
      included: pinned.history,
      address: changed(open, { history: toggled(pinned.history, screen.history) }),
    },
    ranges: RANGES.map(({ value, ...words }) => ({
      ...words,
      current: range === value,
      address: changed(open, { range: value }),
    })),
    recordsetId: typeof range === 'object' ? range.recordsetId : null,
    pickerAddress: changed(open, {}, '/picker'),
    paging: page && page.rows.length > 0 && pagingView(open, page),
  };
}

/** What `records/past` says of a screen that is shown as of a moment. */
export function pastView(open: OpenScreen, { label, instant, earlier, later }: Past): object {
  const at = (moment: string | null): string | null => moment && changed(open, { asOf: writeMoment(moment) });
  return {
    label,
    warnings: open.reading.warnings,
    earlier: at(earlier),
    later: at(later),
    present: changed(open, { asOf: undefined }),
    compare: `/tables/${open.reading.table.id}/compare?from=${writeMoment(instant)}`,
  };
}

function pagingView(open: OpenScreen, { rows, firstRow, total, previous, next }: Page): object {
  const at = (page: PageChoice): string => changed(open, { page });
  return {
    firstRow,
    lastRow: firstRow + rows.length - 1,
    total,
    countAddress: total === null && changed(open, {}, '/count'),
    pager: [
      { label: 'First page', icon: 'chevrons-left', address: previous && at(undefined) },
      { label: 'Previous page', icon: 'chevron-left', address: previous && at(previous) },
      { label: 'Next page', icon: 'chevron-right', address: next && at(next) },
      { label: 'Last page', icon: 'chevrons-right', address: next && at('last') },
    ],
  };
}
