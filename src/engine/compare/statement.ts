import type { Database } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { SCALAR_TYPES } from '../../platform/value-type.js';
import { hashSql } from '../changes/hash-index.js';
import type { Attribute } from '../model.js';
import { refuseIfOvertaken } from '../reading/overtaken.js';
import { column } from '../storage/physical.js';
import { recordsSql } from '../storage/records.js';
import type { Comparison } from './comparison.js';

export const KINDS = ['added', 'removed', 'changed'] as const;
export type Kind = (typeof KINDS)[number];

/** Any value of the family, to stand in for a null. */
const FILLERS = { text: '', number: '0', time: 'epoch', truth: 'false' } as const;

/** What is wanted of each difference: an array of the ids of the attributes that changed, or JSON of that and both records. */
export type Detail = 'changes' | 'values';

type Reader = (side: 'before' | 'after', attributes: readonly Attribute[]) => Sql;

/**
 * One full join, which gives `kind` (a place in `KINDS`), `place` (their order within a kind), `before_place`, `detail`
 * and, for a record with no partner, `key_hash`.
 *
 * It also shows whether the key is unique, with no pass of its own. `pair` numbers all the pairs, and the last few are
 * kept though nothing differs in them, with a null `kind`. A key that repeats makes too many, and the limit stops those
 * long before they fill the disk.
 */
export function differencesSql(
  comparison: Comparison,
  detail: Detail,
  read: Reader = (side, attributes): Sql => recordsSql(comparison[side].pinned, attributes),
): Sql {
  const { before, after, key, compared, attributes } = comparison;
  const wanted = [
    ...new Map([...key, ...(detail === 'values' ? attributes : compared)].map((each) => [each.id, each])).values(),
  ];
  const isUnmatched = sql`b._place is null or a._place is null`;
  const differs = ({ id }: Attribute): Sql => sql`b.${column(id)} is distinct from a.${column(id)}`;
  const changes = sql`case when ${isUnmatched} then '{}' else
    array_remove(array[${join(compared.map((each) => sql`case when ${differs(each)} then ${each.id} end`))}]::integer[], null) end`;
  const described =
    detail === 'changes'
      ? changes
      : sql`json_build_array(${changes}, ${valuesSql(sql`b`, attributes)}, ${valuesSql(sql`a`, attributes)})`;
  const keyHash = hashSql(key.map(({ id }) => sql`coalesce(b.${column(id)}, a.${column(id)})`));
  const counts = [before.pinned.records, after.pinned.records] as const;
  return sql`
    select case when before_place is null then 0 when after_place is null then 1 when detail is not null then 2 end as kind,
      coalesce(after_place, before_place) as place, before_place, detail, key_hash, pair
    from (
      select *, row_number() over (rows unbounded preceding) as pair from (
        select b._place as before_place, a._place as after_place,
          case when ${join([isUnmatched, ...compared.map(differs)], sql` or `)} then ${described} end as detail,
          case when ${isUnmatched} then ${keyHash} end as key_hash
        from (${read('before', wanted)}) b full join (${read('after', wanted)}) a on ${join(key.map(sameSql), sql` and `)}
        limit ${counts[0] + counts[1] + 1}
      ) pairs
    ) numbered
    where detail is not null or pair >= ${Math.max(...counts)}`;
}

/** Null matches null. `is not distinct from` would say so too, but cannot be hashed. */
function sameSql({ id, type }: Attribute): Sql {
  const [before, after, filler] = [sql`b.${column(id)}`, sql`a.${column(id)}`, FILLERS[SCALAR_TYPES[type].family]];
  return sql`coalesce(${before}, ${filler}) = coalesce(${after}, ${filler}) and (${before} is null) = (${after} is null)`;
}

/** In one column, since two of the widest records would not fit in a row. They are spelt as a `TextRow` has them. */
function valuesSql(side: Sql, attributes: readonly Attribute[]): Sql {
  const texts = attributes.map(({ id, type }) => {
    const text = sql`${side}.${column(id)}::text`;
    return type === 'trueFalse' ? sql`left(${text}, 1)` : text;
  });
  return sql`case when ${side}._place is not null then array[${join(texts)}] end`;
}

/**
 * For a join of both whole sides. PostgreSQL has no statistics for its expressions. On its guess it would sort them, or
 * expect the limit to end the join early and choose loops that are quick only to start.
 */
export function joining<T>({ context }: Comparison, work: (db: Database) => Promise<T>): Promise<T> {
  return context.db
    .transaction(async (db) => {
      await db.execute(sql`set local enable_mergejoin = off; set local enable_nestloop = off`);
      return work(db);
    })
    .catch(refuseIfOvertaken);
}
