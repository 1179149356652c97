import { join, sql, type Sql } from '../../platform/sql.js';
import { fieldWithKey } from './narrowing.js';
import type { Field } from './fields.js';
import { columnKey, type Choices, type ColumnSort, type ColumnSource, type Screen } from './screen.js';
import { NotFoundError } from '../../platform/user-error.js';

export interface FieldSort {
  readonly field: Field;
  readonly descending: boolean;
}

/** One value of an `order by`. */
export interface OrderKey {
  readonly sql: Sql;
  readonly descending: boolean;
}

/** The sort order that applies where the user has sorted by no column. */
export function namedSort(screen: Screen, { sortOrderId }: Choices): readonly ColumnSort[] {
  if (sortOrderId === undefined) return screen.sort;
  const chosen = screen.sortOrders.find(({ id }) => id === sortOrderId);
  if (!chosen) throw new NotFoundError(`${screen.title} does not offer that sort order.`);
  return chosen.sort;
}

/** A user sorts only by what is shown, though a sort order may use any attribute. Groups then follow their own values. */
export function sortOf(
  screen: Screen,
  choices: Choices,
  fields: readonly Field[],
  resolve: (source: ColumnSource) => Field,
): { chosen: FieldSort[]; whole: FieldSort[] } {
  const grouped = fields.some(({ aggregate }) => aggregate);
  const named = namedSort(screen, choices).flatMap(({ descending, ...source }) => {
    const plain = resolve({ ...source, aggregate: null });
    const inGroup =
      fields.find(({ key }) => key === columnKey(source)) ??
      fields.find((each) => each.attribute.id === plain.attribute.id && each.link === plain.link);
    return grouped ? (inGroup ? { field: inGroup, descending } : []) : { field: plain, descending };
  });
  const chosen =
    choices.sort?.map(({ key, descending }) => ({ field: fieldWithKey(fields, key, 'sort'), descending })) ?? named;
  const groups = grouped ? fields.filter(({ aggregate }) => !aggregate) : [];
  return { chosen, whole: [...chosen, ...groups.map((field) => ({ field, descending: false }))] };
}

/** Nulls come last, and ties in the order that they were made. `backwards` gives exactly the reverse. */
export function orderSql(keys: readonly OrderKey[], backwards = false): Sql {
  const nulls = backwards ? sql`nulls first` : sql`nulls last`;
  const terms = keys.map((key) => sql`${key.sql} ${direction(key, backwards)} ${nulls}`);
  return join([...terms, backwards ? sql`_place desc` : sql`_place`]);
}

export function direction({ descending }: OrderKey, backwards: boolean): Sql {
  return descending === backwards ? sql`asc` : sql`desc`;
}

/** True of the records that come after the one in `place`, whose keys have these values; or, `backwards`, before it. */
export function beyondSql(
  keys: readonly OrderKey[],
  values: readonly (string | null)[],
  place: number,
  backwards: boolean,
): Sql {
  return keys.reduceRight(
    (amongTies, { sql: key, descending }, at) => {
      const edge = values[at] ?? null;
      if (edge === null)
        return backwards ? sql`(${key} is not null or ${amongTies})` : sql`(${key} is null and ${amongTies})`;
      const further = sql`${key} ${descending === backwards ? sql`>` : sql`<`} ${edge}`;
      return sql`(${further} or ${key} = ${edge} and ${amongTies} or ${backwards ? false : sql`${key} is null`})`;
    },
    sql`_place ${backwards ? sql`<` : sql`>`} ${place}`,
  );
}
