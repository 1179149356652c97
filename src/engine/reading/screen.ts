import type { ComparatorName } from '../filter/comparators.js';
import type { Filter } from '../filter/filter.js';
import { readableAttributes, UID, type AggregateFunction, type DataRange, type Table } from '../model.js';
import type { Period } from './periods.js';

/** What a screen shows of a table, as plain data. A view resolves to one, and `tableScreen` is the simplest. */
export interface Screen {
  readonly tableId: number;
  /** Null for the table's own screen of all its attributes. */
  readonly viewId: number | null;
  readonly title: string;
  /** `grid`, or a display that has been added to `ScreenParts`. */
  readonly display: string;
  readonly range: DataRange;
  readonly history: boolean;
  /** All that its users can see, sort, filter, search or profile. Where any has an aggregate, the others group. */
  readonly columns: readonly ScreenColumn[];
  /** Shown when a group's records are opened. Unset: `columns` without their aggregates. */
  readonly recordColumns?: readonly ScreenColumn[];
  /** The formatting rules of those records. */
  readonly recordRules?: readonly FormattingRule[];
  readonly backgroundFilter: Filter | null;
  readonly filters: readonly OfferedFilter[];
  readonly defaultFilterId: number | null;
  readonly sortOrders: readonly OfferedSortOrder[];
  /** The order until the user chooses another. It may use attributes that are not shown. */
  readonly sort: readonly ColumnSort[];
  readonly rules: readonly FormattingRule[];
  /** What the search box holds at first. */
  readonly search?: string | null;
  /** Whether the totals are shown at first. */
  readonly totals?: boolean;
}

/** Which value a column holds. */
export interface ColumnSource {
  /** Of the screen's table or, with a `relationshipId`, of that relationship's target. */
  readonly attributeId: number;
  readonly relationshipId?: number | null;
  readonly aggregate?: AggregateFunction | null;
  /** Of a date that groups. */
  readonly by?: Period | null;
}

export interface ScreenColumn extends ColumnSource {
  readonly label?: string | null;
  /** A number or date pattern, as `toString` takes. */
  readonly format?: string | null;
  /** How a web address in it is shown, if not as its attribute says. */
  readonly display?: 'text' | 'link' | 'preview' | null;
  /** In pixels, at first. */
  readonly width?: number | null;
  /** What its quick filter holds at first. */
  readonly quickFilter?: string | null;
}

export interface ColumnSort extends ColumnSource {
  readonly descending: boolean;
}

export interface OfferedFilter {
  readonly id: number;
  readonly name: string;
  readonly filter: Filter | null;
}

export interface OfferedSortOrder {
  readonly id: number;
  readonly name: string;
  readonly sort: readonly ColumnSort[];
}

export const RULE_STYLES = ['red', 'amber', 'green', 'blue', 'grey', 'bold', 'italic', 'struck'] as const;
export type RuleStyle = (typeof RULE_STYLES)[number];

export interface FormattingRule {
  /** A condition in `ruleScope`, where `_out.x` is the record's value. */
  readonly expression: string;
  readonly style: RuleStyle;
  /** Null styles the whole row. */
  readonly attributeId: number | null;
}

/** An exact test of a column, such as a chart's bar stands for. Its values are written as they are stored. */
export interface ExactCondition {
  readonly key: string;
  readonly comparator: ComparatorName;
  readonly values: readonly string[];
  /** They are the MD5 digests of texts that would not fit in an address. */
  readonly isDigested?: boolean;
}

/** What a user has chosen on a screen. What is unset is as the screen says. Columns are named by `columnKey`. */
export interface Choices {
  readonly range?: DataRange | { readonly recordsetId: number };
  readonly history?: boolean;
  /** A past moment, as `readMoment` takes it. */
  readonly asOf?: string;
  readonly filterId?: number | 'none';
  /** By label. */
  readonly prompts?: Readonly<Record<string, string>>;
  /** How the prompts' answers are spelt, if not as in the system's Locale. */
  readonly promptLocale?: string;
  readonly quickFilters?: Readonly<Record<string, string>>;
  readonly search?: string;
  readonly conditions?: readonly ExactCondition[];
  /** The records behind a grouped screen, not its groups. */
  readonly ungrouped?: boolean;
  readonly sortOrderId?: number;
  readonly sort?: readonly { readonly key: string; readonly descending: boolean }[];
  readonly hidden?: readonly string[];
}

/** Names a column in an address: `12`, `12-sum`, `12-month`, or `40-12` through a relationship. */
export function columnKey({ relationshipId, attributeId, aggregate, by }: ColumnSource): string {
  return [relationshipId, attributeId, aggregate ?? by].filter((part) => part != null).join('-');
}

/** All the table's attributes. Its UID comes last, but a file table's is its thumbnail. */
export function tableScreen(table: Table): Screen {
  const ids = readableAttributes(table).map(({ id }) => id);
  const ordered = table.holdsFiles ? [UID.id, ...ids.filter((id) => id !== UID.id)] : ids;
  return {
    tableId: table.id,
    viewId: null,
    title: table.name,
    display: 'grid',
    range: table.defaultDataRange,
    history: false,
    columns: ordered.map((attributeId) => ({ attributeId })),
    backgroundFilter: null,
    filters: [],
    defaultFilterId: null,
    sortOrders: [],
    sort: [],
    rules: [],
  };
}
