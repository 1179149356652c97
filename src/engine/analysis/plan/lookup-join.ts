import type { BoundRecords } from '../../../expression/index.js';
import { join, NOTHING, sql, type Sql } from '../../../platform/sql.js';
import { storageType } from '../../../platform/value-type.js';
import { hashSql } from '../../changes/hash-index.js';
import { byId } from '../../model.js';
import { column } from '../../storage/physical.js';
import { givesOneToAGroup } from '../pipe-attributes.js';
import { unavailable } from './base.js';
import { allOf, clause, over, same, WHOLE } from './clauses.js';
import { Columns, type Names } from './columns.js';
import type { Layers } from './layers.js';
import { candidates, keyTest, listedBy, listOfMatches, narrowed, wantedValues, type Matching } from './matching.js';
import { shortList } from './short-list.js';

export interface Lookup extends BoundRecords {
  /** How many records it found for this one; null on all but the first of the rows that a Multiplier makes. */
  found(): Sql;
  /** It would need no grouping if it were known that each key has one record. */
  readonly groupsByKey?: boolean;
}

export interface Joining {
  readonly layers: Layers;
  readonly names: Names;
  /** A row for each match, not a list of them. */
  readonly multiplies: boolean;
  /** Whether so few records are built that it pays to group only their keys' matches. */
  readonly isSample: boolean;
  /** Its source is far larger than the input, so it pays to find the keys that are asked for before grouping. */
  readonly asksFew: boolean;
  /** How many records the pull pipes read. */
  readonly pulled: number;
  /** Each record asks for itself, so that a failure can name it. */
  readonly isProbing: boolean;
}

/** The matches of all records, and how each record finds its own among them. */
interface Matches {
  /** The values that tell one record's matches from another's. */
  readonly within: readonly Sql[];
  relation(below: Sql): Sql;
  /** `carried` gives the column of the result that holds one of `within`. */
  on(carried: (value: Sql) => Sql): Sql[];
}

/** Joins a look-up onto the statement. Its matches are grouped first, so that it never adds or drops a record. */
export function joinLookup(matching: Matching, joining: Joining): Lookup {
  const { layers, names, multiplies } = joining;
  const { reader, filtersPerRecord, extraction, prefix, reached } = matching;
  const asks = filtersPerRecord || extraction !== undefined || prefix !== undefined;
  const matches = (asks ? byQuestion : byKey)(matching, joining);
  const { within } = matches;
  const columns = new Columns(names, 'found');
  const add = (value: Sql): Sql => columns.add(value);
  const { pipe, unique } = reader.input;
  const isByKey = !asks && !multiplies && !joining.asksFew && hasPlainKeys(matching);
  const isSingle = isByKey && (unique !== undefined || (givesOneToAGroup(pipe) && pipe.group.length === 0));
  const found = add(
    multiplies ? sql`count(*) ${over(within, reader.order(), WHOLE)}` : isSingle ? sql`1::bigint` : sql`count(*)`,
  );
  const on = allOf([...matches.on(add), ...(reached ? [reached] : [])]);
  const grouping = clause(sql`group by`, multiplies || isSingle ? [] : within);
  // One row too many shows that the guess was wrong, and repeated keys would multiply without bound.
  const limit = isSingle && unique === 'guessed' ? sql`limit ${joining.pulled + 1}` : NOTHING;
  layers.join(
    (below, passed) => sql`select ${passed}, matches.* from ${below} left join (
    select ${join(columns.selected)} from ${matches.relation(below)} ${grouping}
  ) matches on ${on} ${limit}`,
    columns,
    asks || joining.isSample || joining.asksFew,
  );
  const count = (): Sql => sql`coalesce(${found}, 0)`;
  const list: Lookup['list'] = (attributeId) =>
    isSingle
      ? shortList(listedBy(matching, attributeId), [
          { value: () => add(reader.given(attributeId).sql), isThere: () => sql`${found} is not null` },
        ])
      : listOfMatches(matching, attributeId, count, add);
  const groupsByKey = isByKey && !isSingle;
  if (!multiplies) return { home: undefined, list, count, found: count, value: unavailable, groupsByKey };

  const ordinal = columns.add(sql`row_number() ${over(within, reader.order())}`);
  layers.multiplied(ordinal);
  return {
    home: undefined,
    list: unavailable,
    value: (attributeId) => columns.add(reader.given(attributeId).sql),
    count: () => sql`least(${count()}, 1)`,
    found: () => sql`case when coalesce(${ordinal}, 1) = 1 then ${count()} end`,
  };
}

/** A conversion could make two keys one. */
function hasPlainKeys({ reader: { pipe }, keys, nullsMatch }: Matching): boolean {
  const stored = pipe.index.map(({ attributeId }) => column(attributeId).text);
  return keys.length > 0 && !nullsMatch && keys.every((key, at) => key.stored.text === stored[at]);
}

/** Where only the index depends on the record, the candidates are grouped without a look at the records. */
function byKey(matching: Matching, { isSample, asksFew }: Joining): Matches {
  const { keys, nullsMatch } = matching;
  const among = (below: Sql): Sql[] => {
    if (nullsMatch || keys.length === 0) return [];
    if (isSample)
      return [
        ...keys.map(({ stored, wanted }) => sql`${stored} = any (array(select ${wanted} from ${below}))`),
        ...sought(matching, below),
      ];
    const asked = sql`select ${join(wantedValues(matching))} from ${below}`;
    return asksFew ? [sql`(${join(keys.map(({ stored }) => stored))}) in (${asked})`] : [];
  };
  return {
    within: keys.map(({ stored }) => stored),
    relation: (below) => narrowed(matching, candidates(matching), among(below), []),
    on: (carried) => keys.map(({ stored, wanted }) => keyTest(matching, carried(stored), wanted)),
  };
}

/** Finds the candidates through the index on the hash of their first key, unless that is compared in another type. */
function sought({ reader: { pipe, input }, keys: [key] }: Matching, below: Sql): Sql[] {
  const id = pipe.index[0]?.attributeId;
  if (!input.seeks || id === undefined || key?.stored.text !== column(id).text) return [];
  const wanted = sql`(${key.wanted})::${storageType(byId(input.attributes, id))}`;
  return [sql`${hashSql([key.stored])} = any (array(select ${hashSql([wanted])} from ${below}))`];
}

/** Otherwise each different question that the records ask is answered once: a million sales have few zones and days. */
function byQuestion(matching: Matching, { layers, isProbing }: Joining): Matches {
  const { keys, prefix, filter, extraction, nullsMatch, reached } = matching;
  const wanted = join(wantedValues(matching));
  const within = [
    ...layers.readIn(sql`${wanted} ${filter} ${extraction ?? null}`),
    ...(isProbing ? [sql`_source`] : []),
  ];
  const neverNull = layers.readIn(join([...(nullsMatch ? [] : [wanted]), ...matching.needed])).map(({ text }) => text);
  const tests = keys.map(({ stored, wanted }) => keyTest(matching, stored, wanted));
  const relation = (below: Sql): Sql => {
    const asked =
      within.length > 0 ? sql`select distinct ${join(within)} from ${below} where ${reached ?? true}` : sql`select`;
    if (!prefix) return narrowed(matching, sql`(${asked}) asked, ${candidates(matching)}`, tests, within);
    // Each beginning of a length that some candidate has can then be found by a hash.
    const lengths = sql`array(select distinct length(${prefix.stored}) from ${candidates(matching)})`;
    const cut = sql`(select *, unnest(${lengths}) as _length from (${asked}) asked) cut`;
    const begins = [sql`_length <= length(${prefix.wanted})`, sql`${prefix.stored} = left(${prefix.wanted}, _length)`];
    return narrowed(matching, sql`${cut}, ${candidates(matching)}`, [...tests, ...begins], within);
  };
  return {
    within,
    relation,
    on: (carried) =>
      within.map((value) =>
        neverNull.includes(value.text) ? sql`${carried(value)} = ${value}` : same(carried(value), value),
      ),
  };
}
