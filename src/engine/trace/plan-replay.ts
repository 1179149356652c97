import { givesPipedList } from '../../expression/index.js';
import { identifier, join, sql, type Sql } from '../../platform/sql.js';
import { columnType } from '../../platform/value-type.js';
import { over } from '../analysis/plan/clauses.js';
import { TRACED } from '../analysis/plan/pipe-reader.js';
import type { PlanOptions } from '../analysis/plan/planner.js';
import type { Routines } from '../analysis/plan/routines.js';
import { isPulled, type Attribute, type Pipe } from '../model.js';
import type { Label } from './labels.js';
import type { PastInput } from './past-run.js';
import { inUtc, numbersSql } from './stored-records.js';
import { TracingPlanner, versionsSql } from './tracing-planner.js';
import type { Link, Traits } from './traits.js';

export interface Replaying {
  readonly traits: Traits;
  readonly inputs: readonly PastInput[];
  readonly options: PlanOptions;
  /** The `_source` of each record that is wanted. */
  readonly sources: readonly number[];
  /** With labels, the attribute that names them. */
  readonly attribute?: Attribute;
  readonly labels: readonly Label[];
  /** No expression is computed: only the sets are formed. */
  readonly isBare?: boolean;
}

/** Temporary tables, which exist during the `routines`. */
export interface Replay {
  readonly routines: Routines;
  /**
   * A row for each record that is built: `n` (its order), `_source`, `kept`, `set`, a column named for each
   * link (alike where that joins them), `results`, `labels`, `number` and `ordinals` (as in `notes`), and `readColumn` for each pipe.
   */
  readonly rows: Sql;
  /** For a Calculate by Set, whose rows hold only their own versions: `n`, `set` and `readColumn` for each pull pipe. */
  readonly members: Sql | undefined;
  readonly notes: Sql | undefined;
}

/** Holds the versions that a pipe gave, joined by commas. */
export function readColumn({ id }: Pipe): Sql {
  return identifier(`read${id}`);
}

/** Plans the table as a run does, but to give what went into each record. */
export function planReplay(replaying: Replaying): Replay {
  const { traits, options, isBare = false } = replaying;
  const { table, type } = traits;
  const labels = replaying.labels.filter(({ column }) => !column);
  const maxSetSize = table.allowPartialSetProcessing ? options.maxSetSize : Infinity;
  const planner = new TracingPlanner(
    traits,
    replaying.inputs.map((input) => ({ ...input, isTraced: true })),
    { ...options, maxSetSize, isSample: !traits.needsAll },
    labels.map(({ expression }) => expression),
  );
  const { base, layers, routines } = planner;
  const { results, kept, shown, isHeldAsList } = isBare ? BARE : computeRecords(planner, { ...replaying, labels });
  const own = (pipe: Pipe): Sql => base.value([{ pipeId: pipe.id, attributeId: TRACED }]);
  const readBy = (pipe: Pipe): Sql => {
    if (!isPulled(pipe)) return isBare ? sql`null::text` : planner.foundBy(pipe);
    const isListed = type.merges && traits.reach(pipe) === 'set';
    return isListed ? versionsSql(base.list([{ pipeId: pipe.id, attributeId: TRACED }]).array()) : own(pipe);
  };
  const isWanted = sql`_source = any (${numbersSql(replaying.sources)})`;
  const ifWanted = (values: readonly Sql[]): Sql => sql`case when ${isWanted} then array[${join(values)}]::text[] end`;
  const set = sql`${digestOf(type.merges ? [] : base.partition)} as set`;
  const selected = [
    sql`row_number() ${over([], layers.order)} as n, _source, ${kept} as kept, ${set}`,
    ...traits.links.map((link) => sql`${isBare ? sql`null::bytea` : linkSql(planner, link)} as ${identifier(link)}`),
    sql`${ifWanted(results)} as results, ${ifWanted(shown)} as labels`,
    sql`${planner.number} as number, ${planner.ordinals()} as ordinals`,
    ...table.pipes.map((pipe) => sql`(${readBy(pipe)})::text as ${readColumn(pipe)}`),
  ];
  if (base.sets) base.sets.isHeldAsList = isHeldAsList;
  // Other records are left unbuilt where they can be, so that none of them can fail or take time.
  const standsAlone = !traits.needsAll && !layers.hasWindows && !(type.formsSets && !type.merges);
  const statement = layers.write(
    standsAlone ? sql`select * from (${base.relation()}) base where ${isWanted}` : base.relation(),
    (below) => sql`select ${join(selected)} from ${below}`,
  );
  const rows = routines.temporary('table', () => sql`as ${statement}`);
  const whole = type.merges ? [] : table.pipes.filter((pipe) => isPulled(pipe) && traits.reach(pipe) !== 'own');
  const versions = whole.map((pipe) => sql`${own(pipe)} as ${readColumn(pipe)}`);
  const members = (): Sql =>
    sql`as select row_number() ${over([], base.order ?? [])} as n, _source, ${set}, ${join(versions)} from (${base.relation()}) base`;
  return {
    routines,
    rows,
    notes: planner.notes,
    members: whole.length > 0 ? routines.temporary('table', members) : undefined,
  };
}

/**
 * Alike only where the values are equal, as 1.0 and 1.00 are. PostgreSQL's own hashes would not do: 5 and -5 share one.
 */
function digestOf(values: readonly Sql[]): Sql {
  const plain = values
    .map((value) => sql`to_jsonb(${value})`)
    .map(
      (json) =>
        sql`case jsonb_typeof(${json}) when 'number' then to_jsonb(trim_scale(${json}::numeric)) else ${json} end`,
    );
  return sql`sha256(convert_to(jsonb_build_array(${join(plain)})::text, 'UTF8'))`;
}

/** Null for a record that takes nothing by this link. */
function linkSql(planner: TracingPlanner, link: Link): Sql {
  if (link !== 'cache') return digestOf(planner.steps.chain(link));
  const [key, isReached = true] = planner.cachePartition;
  return key ? sql`case when ${isReached} then ${digestOf([key])} end` : sql`null::bytea`;
}

interface Computed {
  /** Each attribute's value, as text. */
  readonly results: readonly Sql[];
  readonly shown: readonly Sql[];
  readonly kept: Sql;
  readonly isHeldAsList: boolean;
}

const BARE: Computed = { results: [], shown: [], kept: sql`true`, isHeldAsList: false };

function computeRecords(planner: TracingPlanner, { traits, attribute, labels }: Replaying): Computed {
  const { table } = traits;
  const { lookups, steps, base } = planner;
  const shown = new Map<Label, Sql>();
  const show = (label: Label): void => {
    const value = planner.emit(label.expression, { objectId: attribute?.id ?? table.id, property: 'expression' });
    const list = givesPipedList(label.expression);
    const one = list ? sql`case when jsonb_array_length(${value}) > 1 then ${value} else (${value}) -> 0 end` : value;
    shown.set(label, sql`millrace.tagged_text(${one})`);
  };
  const isLast = planner.computeRecord((owner) => {
    // A variable is shown as the expression finds it.
    if (owner === attribute) labels.filter(({ label }) => label.startsWith('$')).forEach(show);
  });
  for (const pipe of table.pipes)
    if ((pipe.multiplier && lookups.hasUsed(pipe)) || pipe.id === table.supersedePipeId) planner.watch(pipe.id);
  const isHeldAsList = base.sets?.isHeldAsList ?? false;
  planner.isWatching = false;
  labels.filter((label) => !shown.has(label)).forEach(show);
  return {
    results: table.attributes.map(
      (each) => sql`(${inUtc(sql`((${steps.value(each)})::${columnType(each)})`, each)})::text`,
    ),
    shown: labels.map((label) => shown.get(label) ?? sql`null`),
    // A source that makes one record at most has made this one, whatever the Output Filter would now say.
    kept: traits.multiplies ? sql`${isLast} and ${steps.value(table)}` : sql`true`,
    isHeldAsList,
  };
}
