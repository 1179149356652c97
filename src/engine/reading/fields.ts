import type { Context } from '../../platform/context.js';
import { may } from '../../platform/permissions.js';
import { identifier, join, sql, type Sql } from '../../platform/sql.js';
import { NotFoundError } from '../../platform/user-error.js';
import { isNumber, storageType, type ValueType } from '../../platform/value-type.js';
import { AGGREGATES } from '../analysis/aggregates.js';
import { byId, type AggregateFunction, type Attribute, type Model, type Table } from '../model.js';
import { linksFrom, type Link } from '../relations/links.js';
import { displayAttributes } from '../relations/targets.js';
import { column } from '../storage/physical.js';
import { columnKey, type ColumnSource, type ScreenColumn } from './screen.js';
import { select, type Selection } from './selection.js';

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
  /** After any aggregate. */
  readonly type: ValueType;
  readonly format: string | null;
  /** The link that leads to its attribute, where that is another table's. */
  readonly link?: PinnedLink;
  /** The link whose foreign key it is. */
  readonly refersTo?: PinnedLink;
  /** Its column in a reading's `records`. */
  readonly source: Sql;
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

/** The links that the columns go through or stand for. */
export async function pinLinks(
  context: Context,
  model: Model,
  table: Table,
  { attributes }: Selection,
  columns: readonly ColumnSource[],
): Promise<PinnedLink[]> {
  const pinned: PinnedLink[] = [];
  for (const link of linksFrom(model, table)) {
    const isUsed = ({ relationshipId, attributeId }: ColumnSource): boolean =>
      relationshipId == null ? attributeId === link.foreignKey.id : relationshipId === link.id;
    if (!columns.some(isUsed)) continue;
    // A foreign key is then shown as it is stored.
    if (!may(context.actor, 'view', link.target) && !columns.some(({ relationshipId }) => relationshipId === link.id))
      continue;
    const selection = await select(context, link.target, {});
    const ends = [byId(attributes, link.foreignKey.id), byId(selection.attributes, link.key.id)];
    // While a change of type waits to be published, the two ends may not be comparable.
    if (ends.every((end) => storageType(end).text === storageType(link.key).text))
      pinned.push({ ...link, selection, alias: identifier(`target${link.id}`) });
  }
  return pinned;
}

export function fieldOf(table: Table, own: Selection, links: readonly PinnedLink[], given: ScreenColumn): Field {
  const { attributeId, relationshipId = null, aggregate = null } = given;
  const link = links.find(({ id }) => id === relationshipId);
  const attribute = (relationshipId === null ? own : link?.selection)?.attributes.find(({ id }) => id === attributeId);
  if (!attribute)
    throw new NotFoundError(`This view uses an attribute or a relationship that ${table.name} cannot give.`);
  if (aggregate && AGGREGATES[aggregate].needsNumber && !isNumber(attribute.type))
    throw new NotFoundError(`This view has the ${aggregate} of ${attribute.name}, which is not stored as a number.`);
  const key = columnKey(given);
  const source = link ? identifier(`r${link.id}_${attributeId}`) : column(attributeId);
  const refersTo = link || aggregate ? undefined : links.find(({ foreignKey }) => foreignKey.id === attributeId);
  const words = [aggregate && AGGREGATE_LABELS[aggregate], link?.name, attribute.name];
  const keepsPlaces = aggregate === 'sum' || aggregate === 'minimum' || aggregate === 'maximum';
  return {
    ...{ key, attribute, aggregate, link, refersTo, source, column: given },
    label: given.label ?? words.filter(Boolean).join(' '),
    type: aggregate
      ? { ...AGGREGATES[aggregate].type(attribute), decimalPlaces: keepsPlaces ? attribute.decimalPlaces : null }
      : attribute,
    format: given.format ?? (aggregate === 'average' || aggregate === 'percent' ? '0.00' : null),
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

export function joinedOf({ link, refersTo, attribute, source, name }: Field): Joined[] {
  if (link)
    return [{ link, attributes: [attribute], selected: sql`${link.alias}.${column(attribute.id)} as ${source}` }];
  if (!refersTo || !name) return [];
  const attributes = displayAttributes(refersTo.target).map(({ id }) => byId(refersTo.selection.attributes, id));
  const parts = join(attributes.map(({ id }) => sql`${refersTo.alias}.${column(id)}::text`));
  const text = sql`coalesce(nullif(concat_ws(' ', ${parts}), ''), own.${source}::text) collate "C"`;
  return [{ link: refersTo, attributes, selected: sql`${text} as ${name}` }];
}

/** The value that a person sees, by which it is sorted and searched. */
export function seenValue({ name, value, type }: Field): { readonly sql: Sql; readonly type: ValueType['type'] } {
  return name ? { sql: name, type: 'string' } : { sql: value, type: type.type };
}

/** Over a group's records. */
export function aggregateSql({ aggregate, source, attribute }: Field): Sql {
  return aggregate ? AGGREGATES[aggregate].sql(source, attribute, sql``) : source;
}
