import { join, sql, type Sql } from '../../platform/sql.js';
import { SCALAR_TYPES } from '../../platform/value-type.js';
import type { Attribute } from '../model.js';
import { column } from '../storage/physical.js';
import type { Comparison } from './comparison.js';
import { keyHashSql, type Share } from './shares.js';

export const KINDS = ['added', 'removed', 'changed'] as const;
export type Kind = (typeof KINDS)[number];

/** Any value of the family, to stand in for a null. */
const FILLERS = { text: '', number: '0', time: 'epoch', truth: 'false' } as const;

/** What is wanted of each difference: an array of the ids of the attributes that changed, or JSON of that and both records. */
export type Detail = 'changes' | 'values';

/**
 * One full join, which gives `kind` (a place in `KINDS`), `place` (their order within a kind), `before_place`, `detail`
 * and, for a record with no partner, `key_hash`. The key must be unique on one side at least.
 */
export function differencesSql(comparison: Comparison, detail: Detail, read: Share['records']): Sql {
  const { key, compared, attributes } = comparison;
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
  const keyHash = keyHashSql(key, (id) => sql`coalesce(b.${column(id)}, a.${column(id)})`);
  return sql`
    select case when b._place is null then 0 when a._place is null then 1 else 2 end as kind,
      coalesce(a._place, b._place) as place, b._place as before_place, ${described} as detail,
      case when ${isUnmatched} then ${keyHash} end as key_hash
    from (${read('before', wanted)}) b full join (${read('after', wanted)}) a on ${join(key.map(sameSql), sql` and `)}
    where ${join([isUnmatched, ...compared.map(differs)], sql` or `)}`;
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
