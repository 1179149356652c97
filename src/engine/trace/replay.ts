import { describeFailure } from '../../expression/index.js';
import type { Database, TextRow } from '../../platform/database/database.js';
import { identifier, join, sql, type Sql } from '../../platform/sql.js';
import { tunePlanner } from '../analysis/tuning.js';
import { isPulled, type Pipe } from '../model.js';
import { planReplay, readColumn, type Replay, type Replaying } from './plan-replay.js';
import { offsetOf, type Asking } from './step.js';
import type { Traits } from './traits.js';

/** A record that was built: its `_source`, and how many came before it from that. */
export interface Target {
  readonly source: number;
  readonly ordinal: number;
}

export interface Page {
  readonly total: number;
  readonly versions: readonly number[];
}

/** One record, built again. */
export interface Replayed {
  /** For each attribute, Local ones too. Empty where only the sets were formed. */
  readonly results: TextRow;
  /** For each label that is not a column. Empty where they could not be computed. */
  readonly labels: TextRow;
  /** For each pipe. */
  readonly pages: readonly Page[];
}

/**
 * Builds the targets again, and gives each that comes out. A label may read a look-up that its expression never reached,
 * and inputs that have changed may fail an expression, so each failure is followed by a try with less.
 */
export async function replay(
  db: Database,
  replaying: Replaying,
  targets: readonly Target[],
  asking: Asking,
): Promise<(Replayed | undefined)[]> {
  const { traits, inputs, labels } = replaying;
  await tunePlanner(db, traits.table, inputs);
  const unlabelled = { ...replaying, labels: [] };
  const whole = traits.problem ? [] : labels.length > 0 ? [replaying, unlabelled] : [replaying];
  const canBeBare = !traits.problem && !traits.multiplies && !traits.table.allowPartialSetProcessing;
  for (const attempt of [...whole, ...(canBeBare ? [{ ...unlabelled, isBare: true }] : [])]) {
    const planned = planReplay(attempt);
    try {
      return await planned.routines.during(db, (trial) => read(trial, traits, planned, targets, asking));
    } catch (error) {
      if (describeFailure(error) === null) throw error;
    }
  }
  return [];
}

async function read(
  db: Database,
  traits: Traits,
  planned: Replay,
  targets: readonly Target[],
  asking: Asking,
): Promise<(Replayed | undefined)[]> {
  const { rows, members, notes } = planned;
  const { pipes } = traits.table;
  const preparations = [
    sql`set local enable_nestloop to default`,
    ...(notes ? pipes.filter((pipe) => !isPulled(pipe)).map((pipe) => addNotesSql(rows, notes, pipe)) : []),
    ...(targets.length > 1 ? traits.links.map((link) => sql`create index on ${rows} (${identifier(link)}, n)`) : []),
    ...(targets.length > 1 && members
      ? [sql`create index on ${members} (set, n); create index on ${members} (_source)`]
      : []),
  ];
  await db.execute(join(preparations, sql`;`));
  const pages = pipes.map((pipe) =>
    traits.isRelevant(pipe)
      ? pageSql(traits, planned, pipe, asking)
      : sql`json_build_object('total', 0, 'versions', '[]'::json)`,
  );
  const found = await db.rows<Replayed & { at: number }>(sql`
    select at, results, labels, to_json(array[${join(pages)}]::json[]) as pages
    from (values ${join(targets.map(({ source, ordinal }, at) => sql`(${at}, ${source}::bigint, ${ordinal}::bigint)`))})
      wanted (at, _source, ordinal)
    join (select *, row_number() over (partition by _source order by n) - 1 as ordinal from ${rows}
      where kept and results is not null) target using (_source, ordinal)`);
  const byPosition = new Map(found.map((each) => [each.at, each]));
  return targets.map((_, at) => byPosition.get(at));
}

function addNotesSql(rows: Sql, notes: Sql, pipe: Pipe): Sql {
  return sql`update ${rows} built set ${readColumn(pipe)} = concat_ws(',', ${readColumn(pipe)}, noted.versions)
    from (select n, string_agg(versions, ',' order by serial) as versions from ${rows} asker
      join ${notes} note on note.number = asker.number and starts_with(asker.ordinals, note.ordinals)
      where pipe = ${pipe.id} group by n) noted
    where noted.n = built.n`;
}

/** A `Page` of what the pipe gave for the row `target`, and for those that it carries values from. */
function pageSql(traits: Traits, { rows, members }: Replay, pipe: Pipe, asking: Asking): Sql {
  const read = readColumn(pipe);
  const reach = isPulled(pipe) && members ? traits.reach(pipe) : 'own';
  const joined = (from: Sql, test: Sql): Sql =>
    sql`(select string_agg(${read}, ',' order by n) from ${from} where ${test})`;
  const ofSet = (set: Sql, row: Sql): Sql => {
    const soFar = sql`member.n <= (select min(n) from ${set} where set = ${row}.set and _source = ${row}._source)`;
    return sql`member.set = ${row}.set and ${reach === 'set' ? true : soFar}`;
  };
  const ofEarlierSets = (set: Sql, link: Sql): Sql => sql`exists (select from ${rows} earlier
    where earlier.${link} = target.${link} and earlier.n < target.n and ${ofSet(set, sql`earlier`)})`;
  const inSets = (set: Sql): Sql[] =>
    [...traits.linksAcrossSets.map((link) => ofEarlierSets(set, identifier(link))), ofSet(set, sql`target`)].map(
      (test) => joined(sql`${set} member`, test),
    );
  const others = [
    ...(members && reach !== 'own' ? inSets(members) : []),
    ...traits.links.map((link) => joined(rows, sql`${identifier(link)} = target.${identifier(link)} and n < target.n`)),
  ];
  const all = sql`string_to_array(concat_ws(',', ${join([...others, sql`target.${read}`])}), ',')::bigint[]`;
  // Only the sets of a Merge are sure to have each record once, and they may be large.
  const once =
    isPulled(pipe) && others.length === 0
      ? all
      : sql`array(select version from unnest(${all}) with ordinality listed (version, place) group by version order by min(place))`;
  const offset = offsetOf(asking, pipe.id);
  return sql`(select json_build_object('total', cardinality(versions), 'versions', versions[${offset + 1}:${offset + asking.size}])
    from (select ${once} as versions offset 0) given)`;
}
