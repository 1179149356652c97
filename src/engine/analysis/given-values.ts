import { GIVEN_VARIABLES, givenShape, memberKey, type GivenShape } from '../../expression/given.js';
import type { Given, GivenMember, GivenName } from '../../expression/index.js';
import { nameKey } from '../../platform/names.js';
import { join, sql, type Sql, type SqlValue } from '../../platform/sql.js';
import { columnType, storageType, type ValueType } from '../../platform/value-type.js';
import type { InternalValues } from './user.js';

/** Text is as PostgreSQL reads it: `2026-03-31`, `12.50`. */
export type GivenScalar = SqlValue | Date;

/** By the members' names, in any letter case. One that is left out is null. */
export type GivenRecord = Readonly<Record<string, GivenScalar | readonly GivenScalar[] | undefined>>;

/** Records that stay in the database, however many they are. */
export class GivenRows {
  constructor(
    /** What follows `from`. */
    readonly from: Sql,
    /** A value that puts them in order. */
    readonly place: Sql,
    readonly column: (member: GivenMember) => Sql,
  ) {}
}

/** A list may also be SQL that gives an array. */
export type GivenValues = Readonly<
  Partial<Record<GivenName, GivenScalar | readonly GivenScalar[] | GivenRecord | readonly GivenRecord[] | GivenRows>>
>;

/** The values as `Bindings.internal` gives them. What has no value is null, or empty, but each label must have one. */
export function givenValues(given: Given | undefined, values: GivenValues): InternalValues {
  return Object.fromEntries(
    GIVEN_VARIABLES.flatMap(({ name }) => {
      const shape = givenShape(name, given);
      return shape ? entries(name, shape, values[name]) : [];
    }),
  );
}

function entries(name: GivenName, shape: GivenShape, value: GivenValues[GivenName]): [string, Sql][] {
  switch (shape.is) {
    case 'value':
    case 'list':
      return [[name, typed(value as GivenRecord[string], { ...shape.type, isList: shape.is === 'list' })]];
    case 'labels':
      return Object.entries((value ?? {}) as GivenRecord).map(([label, text]) => [
        memberKey(name, label),
        typed(text, { type: 'string' }),
      ]);
    case 'record': {
      const record = byKey((value ?? {}) as GivenRecord);
      return shape.members.map((each) => [memberKey(name, each.name), typed(record.get(nameKey(each.name)), each)]);
    }
    case 'records': {
      const query = value instanceof GivenRows ? storedQuery(value) : listedQuery((value ?? []) as GivenRecord[]);
      return [
        [name, query(null)],
        ...shape.members.map((each): [string, Sql] => [memberKey(name, each.name), query(each)]),
      ];
    }
  }
}

/** With no member, the query serves to count the records. */
type Query = (member: GivenMember | null) => Sql;

function storedQuery({ from, place, column }: GivenRows): Query {
  return (member) => sql`select ${member ? column(member) : sql`1::bigint`}, ${place} from ${from}`;
}

function listedQuery(records: readonly GivenRecord[]): Query {
  const keyed = records.map(byKey);
  return (member) => {
    const values = keyed.map((record) => (member ? (record.get(nameKey(member.name)) as GivenScalar) : 1));
    return sql`select * from unnest(${typed(values, { ...(member ?? { type: 'integer' }), isList: true })}) with ordinality`;
  };
}

function byKey(record: GivenRecord): Map<string, GivenRecord[string]> {
  return new Map(Object.entries(record).map(([name, value]) => [nameKey(name), value]));
}

function typed(value: GivenRecord[string], type: ValueType & { readonly isList?: boolean }): Sql {
  const plain = (each: GivenScalar | undefined): SqlValue =>
    each instanceof Date ? each.toISOString() : (each ?? null);
  if (!type.isList) return sql`((${plain(value as GivenScalar)})::${columnType(type)})`;
  const array = Array.isArray(value) ? sql`array[${join(value.map(plain))}]` : plain(value as GivenScalar);
  return sql`${array}::${storageType(type)}[]`;
}
