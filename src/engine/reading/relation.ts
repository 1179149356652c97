import { join, sql, where, type Sql } from '../../platform/sql.js';
import { byId } from '../model.js';
import { column } from '../storage/physical.js';
import { recordsSql } from '../storage/records.js';
import { aggregateSql, derivedOf, joinedOf, type Field } from './fields.js';
import type { Narrowing } from './narrowing.js';
import type { Selection } from './selection.js';

/** Writes the SQL of a screen's records and groups. A target is joined only where a field needs it. */
export class Relation {
  private readonly ofRecords: readonly Narrowing[];
  private readonly ofGroups: readonly Narrowing[];

  /** `grouping` are the fields of the screen's groups, where it has any. */
  constructor(
    private readonly selection: Selection,
    narrowings: readonly Narrowing[],
    private readonly grouping: readonly Field[],
  ) {
    const isOfGroups = ({ fields }: Narrowing): boolean => fields.some(({ aggregate }) => aggregate);
    this.ofGroups = narrowings.filter(isOfGroups);
    this.ofRecords = narrowings.filter((each) => !isOfGroups(each) && each.sql.text !== 'true');
  }

  get isFiltered(): boolean {
    return this.ofRecords.length + this.ofGroups.length > 0;
  }

  get filtersGroups(): boolean {
    return this.ofGroups.length > 0;
  }

  /** Whether each record passes or fails by its own values, so that segments can be read apart. */
  isPlain(fields: readonly Field[]): boolean {
    return !this.filtersGroups && this.joined(fields).length === 0;
  }

  /** Those of the `base` records that pass, with the `fields`. */
  records(fields: readonly Field[], base?: Sql): Sql {
    if (!this.filtersGroups) return this.passing(fields, base);
    const groups = this.groupsWith(sql`array_agg(_place) as _places`);
    return sql`select * from (${this.passing(fields, base)}) records where _place in (select unnest(_places) from (${groups}) passed)`;
  }

  /** A group stands in its first record's place. */
  groups(): Sql {
    return this.groupsWith(sql`coalesce(min(_place), 0) as _place`);
  }

  private groupsWith(places: Sql): Sql {
    const keys = this.grouping.flatMap(({ aggregate, source, name }) =>
      aggregate ? [] : name ? [source, name] : source,
    );
    const aggregates = this.grouping.flatMap((field) =>
      field.aggregate ? sql`${aggregateSql(field)} as ${field.value}` : [],
    );
    const grouped = sql`select ${join(distinct([places, ...keys, ...aggregates]))}
      from (${this.passing(this.grouping)}) records group by ${keys.length > 0 ? join(keys) : sql`()`}`;
    return sql`select * from (${grouped}) grouped ${where(this.ofGroups.map((each) => each.sql))}`;
  }

  private passing(fields: readonly Field[], base = recordsSql(this.selection.pinned, this.selection.attributes)): Sql {
    const joined = this.joined(fields);
    const joins = [...new Set(joined.map(({ link }) => link))].map((link) => {
      const { alias, key, foreignKey, selection } = link;
      const ids = joined.flatMap((each) => (each.link === link ? each.attributes.map(({ id }) => id) : []));
      const read = [...new Set([key.id, ...ids])].map((id) => byId(selection.attributes, id));
      return sql`left join (${recordsSql(selection.pinned, read)}) ${alias}
        on ${alias}.${column(key.id)} = own.${column(foreignKey.id)}`;
    });
    const selected = distinct([
      sql`own.*`,
      ...joined.map((each) => each.selected),
      ...this.read(fields).flatMap(derivedOf),
    ]);
    const whole = selected.length > 1 ? sql`select ${join(selected)} from (${base}) own ${join(joins, sql` `)}` : base;
    return sql`select * from (${whole}) records ${where(this.ofRecords.map((each) => each.sql))}`;
  }

  private joined(fields: readonly Field[]): ReturnType<typeof joinedOf> {
    return this.read(fields).flatMap(joinedOf);
  }

  private read(fields: readonly Field[]): Field[] {
    return [...fields, ...this.ofRecords.flatMap((each) => each.fields)];
  }
}

function distinct(items: readonly Sql[]): Sql[] {
  return [...new Map(items.map((item) => [item.text, item])).values()];
}
