import { identifier, join, sql, type Sql } from '../../platform/sql.js';
import type { Reading } from '../reading/reading.js';
import type { Field } from '../reading/fields.js';
import type { Grouping, Layout } from './layout.js';
import { measureOf, type Measure } from './measures.js';

/** What a row stands for in one grouping. They sort in this order. */
export const PART = { value: '0', other: '1', total: '2' } as const;

/** A grouping's columns, which keep their names through each step. */
interface Key extends Grouping {
  readonly part: Sql;
  readonly value: Sql;
  readonly name: Sql;
}

/**
 * The cells and all their subtotals and totals, in order. A row has three columns for each grouping (its `PART`, value and Display
 * Name), and then the measures. Past `most` rows it gives just one more, without sorting the rest.
 */
export function summarySql(reading: Reading, layout: Layout, most: number): Sql {
  const keys = [...layout.down, ...(layout.across ? [layout.across] : [])].map((grouping, at) => ({
    ...grouping,
    part: identifier(`part_of${at}`),
    value: identifier(`key${at}`),
    name: identifier(`name${at}`),
  }));
  const measures = layout.measures.map(({ aggregate, aggregated, attribute }, at) => ({
    ...measureOf(aggregate ?? 'count', aggregated, attribute, at),
    name: identifier(`measure${at}`),
  }));
  const [down, across] = [keys.slice(0, layout.down.length), keys.slice(layout.down.length)];
  const levels = [down, ...down.map((_key, depth) => down.slice(0, depth))];
  const sets = levels
    .flatMap((level) => (across.length > 0 ? [[...level, ...across], level] : [level]))
    .map((set) => sql`(${join(set.flatMap(({ part, value, name }) => [part, value, name]))})`);
  const totalled = [
    ...keys.map(({ part, value, name }) => sql`coalesce(${part}, ${PART.total}) as ${part}, ${value}, ${name}`),
    ...measures.map(({ combined, name }) => sql`${combined} as ${name}`),
  ];
  const given = [
    ...keys.flatMap(({ part, value, name, field }) => [part, reading.stored(value, field.type), name]),
    ...layout.measures.map(({ type }, at) => reading.stored(identifier(`measure${at}`), type)),
  ];
  return sql`
    with cells as materialized (${cellsSql(reading, keys, measures)})
    select ${join(given.map((value, at) => sql`${value} as ${identifier(`given${at}`)}`))}
    from (select ${join(totalled)} from (${foldedSql(keys, measures)}) folded
      group by grouping sets (${join(sets)}) limit ${most + 1}) totalled
    order by ${join(orderOf(reading, layout, keys))}`;
}

function cellsSql({ records }: Reading, keys: readonly Key[], measures: readonly Measure[]): Sql {
  const selected = [
    ...keys.map(({ field, value, name }) => sql`${field.source} as ${value}, ${field.name ?? null}::text as ${name}`),
    ...measures.flatMap(({ parts }) => parts.map(({ value, name }) => sql`${value} as ${name}`)),
  ];
  const grouped = [
    ...keys.flatMap(({ field: { source, name } }) => (name ? [source, name] : [source])),
    ...measures.flatMap((measure) => measure.keys),
  ];
  return sql`select ${join(selected)} from (${records}) records group by ${join(grouped)}`;
}

function foldedSql(keys: readonly Key[], measures: readonly Measure[]): Sql {
  const selected = keys.map(({ keeps, part, value, name }) => {
    if (keeps === undefined) return sql`${PART.value}::text as ${part}, ${value}, ${name}`;
    const isKept = sql`${value} is null or ${value} in (select ${value} from cells where ${value} is not null
      group by ${value} order by abs(${measures[0]?.combined ?? 0}) desc nulls last, ${value} limit ${keeps})`;
    return sql`case when ${isKept} then ${PART.value} else ${PART.other} end as ${part},
      case when ${isKept} then ${value} end as ${value}, case when ${isKept} then ${name} end as ${name}`;
  });
  const parts = measures.flatMap((measure) => measure.parts.map(({ name }) => name));
  return sql`select ${join([...selected, ...parts])} from cells`;
}

/** Only the order among the rows' totals of one depth counts, and that among the columns' totals. A measure orders only rows. */
function orderOf(reading: Reading, { measures }: Layout, keys: readonly Key[]): Sql[] {
  const direction = (descending: boolean): Sql => (descending ? sql`desc nulls last` : sql`nulls last`);
  const byKey = ({ field, value, name }: Key, descending: boolean): Sql[] => [
    ...(field.name ? [sql`${reading.collated(name, { type: 'string' })} ${direction(descending)}`] : []),
    sql`${reading.collated(value, field.type)} ${direction(descending)}`,
  ];
  const byMeasure = (field: Field, descending: boolean): Sql => {
    const value = reading.collated(identifier(`measure${measures.indexOf(field)}`), field.type);
    return sql`case when ${keys[0]?.part ?? null} = ${PART.value} then ${value} end ${direction(descending)}`;
  };
  const chosen = reading.sort.flatMap(({ field, descending }) => {
    const key = keys.find((each) => each.field === field);
    return key ? byKey(key, descending) : byMeasure(field, descending);
  });
  return [...keys.map(({ part }) => part), ...chosen, ...keys.flatMap((key) => byKey(key, false))];
}
