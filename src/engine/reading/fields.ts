import type { Context } from '../../platform/context.js';
import { may } from '../../platform/permissions.js';
import { identifier, join, sql, type Sql } from '../../platform/sql.js';
import { NotFoundError } from '../../platform/user-error.js';
import { isNumber, isText, storageType, type ValueType } from '../../platform/value-type.js';
import { AGGREGATES } from '../analysis/aggregates.js';
import { LostPastError } from '../as-of/past-pin.js';
import { byId, type AggregateFunction, type Attribute, type Model, type Table } from '../model.js';
import { linksFrom, type Link } from '../relations/links.js';
import { displayAttributes } from '../relations/targets.js';
import { column } from '../storage/physical.js';
import { inPeriod, PERIODS, type Period } from './periods.js';
import { columnKey, type ColumnSource, type ScreenColumn } from './screen.js';
import { select, type Selection } from './selection.js';
import { isTime } from './shown.js';

/** A link whose target has been pinned. */
export interface PinnedLink extends Link {
  readonly selection: Selection;
  /** What its target is called in a statement. */
  readonly alias: Sql;
}

/** A screen's column, with its names looked up. */
export interface Field {
  readonly key: string;
  readonly label: string;
  readonly column: ScreenColumn;
  /** With the type that it is stored in. */
  readonly attribute: Attribute;
  readonly aggregate: AggregateFunction | null;
  readonly period: Period | null;
  /** After any aggregate or period. */
  readonly type: ValueType;
  readonly format: string | null;
  /** The link that leads to its attribute, where that is another table's. */
  readonly link?: PinnedLink;
  /** The link whose foreign key it is. */
  readonly refersTo?: PinnedLink;
  /** Its column in a reading's `records`. */
  readonly source: Sql;
  /** What its aggregate is taken of. The least text is the one that the screen sorts first. */
  readonly aggregated: Sql;
  /** Its column in a reading's `rows`. */
  readonly value: Sql;
  /** The column, in both, of what a foreign key is shown as, where its target has a Display Name. */
  readonly name?: Sql;
}

const AGGREGATE_LABELS: Record<AggregateFunction, string> = {
  count: 'Count of',
  distinct: 'Distinct',
  sum: 'Sum of',
  average: 'Average',
  minimum: 'Minimum',
  maximum: 'Maximum',
  percent: 'Percent of',
};

/** The links that the columns go through or stand for. Their targets are read as of the same moment. */
export async function pinLinks(
  context: Context,
  model: Model,
  table: Table,
  { attributes, past }: Selection,
  columns: readonly ColumnSource[],
): Promise<PinnedLink[]> {
  const pinned: PinnedLink[] = [];
  for (const link of linksFrom(model, table)) {
    const isUsed = ({ relationshipId, attributeId }: ColumnSource): boolean =>
      relationshipId == null ? attributeId === link.foreignKey.id : relationshipId === link.id;
    if (!columns.some(isUsed)) continue;
    // Where the target cannot be read, a foreign key is shown as it is stored.
    const isNeeded = columns.some(({ relationshipId }) => relationshipId === link.id);
    if (!isNeeded && !may(context.actor, 'view', link.target)) continue;
    const asOf = past && { instant: past.instant, label: past.label };
    const selection = await select(context, link.target, { asOf }).catch((error: unknown) => {
      if (isNeeded || !(error instanceof LostPastError)) throw error;
    });
    if (!selection) continue;
    const ends = [byId(attributes, link.foreignKey.id), byId(selection.attributes, link.key.id)];
    // While a change of type waits to be published, the two ends may not be comparable.
    if (ends.every((end) => storageType(end).text === storageType(link.key).text))
      pinned.push({ ...link, selection, alias: identifier(`target${link.id}`) });
  }
  return pinned;
}

export function fieldOf(
  table: Table,
  own: Selection,
  links: readonly PinnedLink[],
  given: ScreenColumn,
  collation: string,
): Field {
  const { attributeId, relationshipId = null, aggregate = null } = given;
  const link = links.find(({ id }) => id === relationshipId);
  const attribute = (relationshipId === null ? own : link?.selection)?.attributes.find(({ id }) => id === attributeId);
  if (!attribute)
    throw new NotFoundError(`This view uses an attribute or a relationship that ${table.name} cannot give.`);
  if (aggregate && AGGREGATES[aggregate].needsNumber && !isNumber(attribute.type))
    throw new NotFoundError(`This view has the ${aggregate} of ${attribute.name}, which is not stored as a number.`);
  const period = aggregate ? null : (given.by ?? null);
  if (period && !isTime(attribute))
    throw new NotFoundError(`This view groups ${attribute.name} by ${period}, but it is not stored as a date.`);
  const key = columnKey(given);
  const source = period ? identifier(`p${key}`) : link ? identifier(`r${link.id}_${attributeId}`) : column(attributeId);
  const refersTo =
    link || aggregate || period ? undefined : links.find(({ foreignKey }) => foreignKey.id === attributeId);
  const words = [
    aggregate && AGGREGATE_LABELS[aggregate],
    period && `${PERIODS[period].label} of`,
    link?.name,
    attribute.name,
  ];
  const isExtreme = aggregate === 'minimum' || aggregate === 'maximum';
  const keepsPlaces = aggregate === 'sum' || isExtreme;
  const ownFormat = aggregate === 'average' || aggregate === 'percent' ? '0.00' : period && PERIODS[period].format;
  return {
    key,
    attribute,
    aggregate,
    period,
    link,
    refersTo,
    source,
    column: given,
    aggregated: isExtreme && isText(attribute.type) ? sql`(${source} collate ${identifier(collation)})` : source,
    label: given.label ?? words.filter(Boolean).join(' '),
    type: aggregate
      ? { ...AGGREGATES[aggregate].type(attribute), decimalPlaces: keepsPlaces ? attribute.decimalPlaces : null }
      : period
        ? { type: 'date' }
        : attribute,
    format: given.format ?? ownFormat,
    value: aggregate ? identifier(`v${key}`) : source,
    name: refersTo && displayAttributes(refersTo.target).length > 0 ? identifier(`n${attributeId}`) : undefined,
  };
}

/** What a field takes from a target, as an item of a select list. */
export interface Joined {
  readonly link: PinnedLink;
  readonly attributes: readonly Attribute[];
  readonly selected: Sql;
}

export function joinedOf({ link, refersTo, attribute, period, source, name }: Field): Joined[] {
  if (link) {
    const value = inPeriod(sql`${link.alias}.${column(attribute.id)}`, period);
    return [{ link, attributes: [attribute], selected: sql`${value} as ${source}` }];
  }
  if (!refersTo || !name) return [];
  const attributes = displayAttributes(refersTo.target).map(({ id }) => byId(refersTo.selection.attributes, id));
  const parts = join(attributes.map(({ id }) => sql`${refersTo.alias}.${column(id)}::text`));
  const text = sql`coalesce(nullif(concat_ws(' ', ${parts}), ''), own.${source}::text) collate "C"`;
  return [{ link: refersTo, attributes, selected: sql`${text} as ${name}` }];
}

/** What a field works out from the table's own record, as an item of a select list. */
export function derivedOf({ link, period, attribute, source }: Field): Sql[] {
  return period && !link ? [sql`${inPeriod(sql`own.${column(attribute.id)}`, period)} as ${source}`] : [];
}

/** The value that a person sees, by which it is sorted and searched. */
export function seenValue({ name, value, type }: Field): { readonly sql: Sql; readonly type: ValueType['type'] } {
  return name ? { sql: name, type: 'string' } : { sql: value, type: type.type };
}

/** Over a group's records. */
export function aggregateSql({ aggregate, aggregated, attribute }: Field): Sql {
  return aggregate ? AGGREGATES[aggregate].sql(aggregated, attribute, sql``) : aggregated;
}
