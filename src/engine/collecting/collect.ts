import type { Context } from '../../platform/context.js';
import type { Database } from '../../platform/database/database.js';
import { join, sql } from '../../platform/sql.js';
import { UserError } from '../../platform/user-error.js';
import { formatCount } from '../../platform/wording.js';
import type { Tracker } from '../activity/tracker.js';
import { checkTable } from '../analysis/check-table.js';
import type { CheckedTable } from '../analysis/checked-table.js';
import type { Computed } from '../analysis/evaluator.js';
import type { PipeInput } from '../analysis/plan/pipe-reader.js';
import { Planner, type PlanOptions } from '../analysis/plan/planner.js';
import { isPulled, sourceAttributes, tableOf, type Model, type Pipe } from '../model.js';
import type { Built } from '../recordsets/built.js';
import { column, segmentTable } from '../storage/physical.js';
import type { Pin } from '../storage/pin.js';
import { Asker, type Ask } from './ask.js';
import { isCollector, type Collector } from './collector.js';
import type { Collection } from './collectors.js';
import { fileVariables } from './file-variables.js';
import { answeredModel, answeredTable, questionsOf, type Questioning } from './questions.js';
import { keyTypeOf, mentions, type Slot } from './slots.js';
import { Stage } from './stage.js';
import { unchangedCopies } from './unchanged.js';

/** Each is a request of its own. Beyond this, a Directed pipe or a plain look-up is the way. */
const MOST_QUESTIONS = 100_000;

export const DEFAULT_WORKER_SIZE = 1000;

/** What a run gives the engine for reading the collectors of one recordset. */
export interface Collecting {
  readonly context: Context;
  collection(pipe: Pipe): Collection;
  readonly tracker: Tracker;
  /** Is told what each pipe was given. */
  staged(pipe: Pipe, pinned: Pin): void;
}

export interface Staging {
  readonly db: Database;
  readonly model: Model;
  readonly options: PlanOptions;
  readonly collecting: Collecting;
  /** Writes a table's records into a new segment with no side effects, and gives its id. */
  rehearse(checked: CheckedTable, inputs: readonly PipeInput[]): Promise<number>;
}

/** Stages what the table's collectors give, for as long as `work` takes. */
export async function withCollected<T>(
  staging: Staging,
  checked: CheckedTable,
  given: readonly PipeInput[],
  work: (checked: CheckedTable, inputs: readonly PipeInput[]) => Promise<T>,
): Promise<T> {
  const { db, model, collecting } = staging;
  const due = given.filter(({ pipe }) => isCollector(tableOf(model, pipe.sourceId)));
  if (due.length === 0) return work(checked, given);
  const questions = questionsOf(model, checked).pipes;
  const answered = questions.length > 0 ? answeredModel(model, questions) : model;
  const whole = questions.length > 0 ? checkTable(answered, answeredTable(checked.table, questions)) : checked;
  const pins = new Map<number, Pin>();
  const inputsOf = ({ table }: CheckedTable): PipeInput[] =>
    given.flatMap((input) => {
      const pipe = table.pipes.find(({ id }) => id === input.pipe.id);
      const pinned = pins.get(input.pipe.id) ?? input.pinned;
      return pipe ? { ...input, pipe, pinned, attributes: sourceAttributes(answered, pipe) } : [];
    });
  const turn = ({ pipe }: PipeInput): number => {
    const at = questions.findIndex((each) => each.pipe.id === pipe.id);
    return isPulled(pipe) ? (pipe.strategy === 'directed' ? 2 : 1) : at < 0 ? 0 : 3 + at;
  };
  const stages: Stage[] = [];
  const plain = new Map<Collection, Pin>();
  for (const { pipe, pinned } of due.sort((a, b) => turn(a) - turn(b))) {
    const collector = tableOf(model, pipe.sourceId) as Collector;
    const collection = collecting.collection(pipe);
    const questioning = questions.find((each) => each.pipe.id === pipe.id);
    const takesKeys = keyTypeOf(collector, pipe) !== undefined && mentions(collector, /_keyList/i);
    const isPlain = !questioning && !takesKeys;
    let staged = isPlain ? plain.get(collection) : undefined;
    if (!staged) {
      const asker = questioning && checkTable(answered, answeredTable(questioning.table, questions));
      const rows = asker && (await questionRows(staging, questioning, asker, inputsOf(asker)));
      const keys = takesKeys ? await directedKeys(staging, whole, inputsOf(whole)) : undefined;
      const shared = collector.collects === 'file' ? fileVariables(collector) : (questioning?.attributes ?? []);
      const stage = await Stage.create(db, collector, shared);
      stages.push(stage);
      await fill(staging, { collector, collection, pipe, stage, questioning, rows, keys });
      staged = await stage.finish(pinned);
      if (isPlain) plain.set(collection, staged);
    }
    pins.set(pipe.id, staged);
    collecting.staged(pipe, staged);
  }
  const result = await work(whole, inputsOf(whole));
  for (const stage of stages) await stage.drop();
  return result;
}

/** Where a table only copies its collector, what is staged is its recordset. Writing it again would nearly double the time. */
export async function collectUnchanged(
  staging: Staging,
  checked: CheckedTable,
  [input]: readonly PipeInput[],
): Promise<Built | undefined> {
  const { db, model, collecting } = staging;
  const copies = unchangedCopies(model, checked);
  if (!input || !copies) return undefined;
  const { pipe } = input;
  const collector = tableOf(model, pipe.sourceId) as Collector;
  const stage = await Stage.create(db, collector, [], true);
  await fill(staging, { collector, collection: collecting.collection(pipe), pipe, stage });
  const staged = await stage.finish(input.pinned);
  collecting.staged(pipe, staged);
  const segmentId = await stage.becomeSegment(checked.table, copies);
  return { segmentId, records: staged.records, firstPosition: 1, lastPosition: staged.lastVersion, hasSource: false };
}

type Values = readonly (string | null)[];

/** Null matches nothing, so it is not asked. */
async function questionRows(
  staging: Staging,
  { attributes, pipe }: Questioning,
  asker: CheckedTable,
  inputs: readonly PipeInput[],
): Promise<Values[]> {
  const segment = segmentTable(await staging.rehearse(asker, inputs));
  const columns = join(attributes.map(({ id }) => column(id)));
  const rows = await staging.db.textRows(sql`
    select ${join(attributes.map(({ id }) => sql`${column(id)}::text`))} from ${segment} where row(${columns}) is not null
    group by ${columns} order by min(_position) limit ${MOST_QUESTIONS + 1}`);
  await staging.db.execute(sql`drop table ${segment}`);
  if (rows.length <= MOST_QUESTIONS) return rows;
  throw new UserError(
    `Pipe ${pipe.name} of ${asker.table.name} would make more than ${formatCount(MOST_QUESTIONS)} requests of its collector. Use a Directed pipe with _keyList, which asks for many keys at once.`,
  );
}

/** The first keys of the pipes that are not Directed, after their filters. */
async function directedKeys({ db, options }: Staging, checked: CheckedTable, inputs: PipeInput[]): Promise<Values> {
  const { pulled, routines } = new Planner(checked, inputs, { ...options, rehearses: true });
  const selects = pulled.pipes
    .filter(({ reader }) => reader.pipe.strategy !== 'directed')
    .map((pull) => sql`select ${column(pull.reader.pipe.group[0] ?? 0)} as key from ${pulled.given(pull)}`);
  const statement = sql`select key::text as text from (${join(selects, sql` union all `)}) keys
    where key is not null group by key order by key`;
  return (await routines.during(db, (attempt) => attempt.textRows(statement))).map(([key = null]) => key);
}

interface Filling {
  readonly collector: Collector;
  readonly collection: Collection;
  readonly pipe: Pipe;
  readonly stage: Stage;
  readonly questioning?: Questioning;
  readonly rows?: readonly Values[];
  readonly keys?: Values;
}

/** One request for each question and batch of keys, on up to Max Workers connections. */
async function fill(staging: Staging, filling: Filling): Promise<void> {
  const { collector, collection, pipe, stage } = filling;
  const asks = asksOf(staging, filling);
  let failure: { error: unknown } | undefined;
  const next = async (): Promise<Ask | undefined> => {
    staging.collecting.tracker.signal.throwIfAborted();
    return failure ? undefined : (await asks.next()).value;
  };
  const count = collector.collects === 'file' ? 1 : (pipe.maxWorkers ?? 1);
  const workers = Array.from({ length: count }, () => collection.fill(stage, { next }));
  await Promise.all(workers.map((each) => each.catch((error: unknown) => (failure ??= { error }))));
  if (!failure) return;
  await stage.abandon();
  throw failure.error;
}

async function* asksOf({ model, options, collecting }: Staging, filling: Filling): AsyncGenerator<Ask, undefined> {
  const { collector, collection, pipe, stage, questioning, rows = [[]], keys } = filling;
  const type = keyTypeOf(collector, pipe);
  const size = pipe.workerSize ?? DEFAULT_WORKER_SIZE;
  const batches = keys ? Array.from({ length: Math.ceil(keys.length / size) }, (_, at) => at * size) : [0];
  const answersTo = (row: Values): [Slot, Computed][] =>
    (questioning?.slots ?? []).map((slot, at) => [
      slot,
      { type: questioning?.attributes[at]?.type ?? 'string', value: row[at] ?? null },
    ]);
  const parts = rows.map((row) => (questioning ? stage.addPart(row) : undefined));
  for (const start of batches) {
    const asker = new Asker(collecting.context, model, collector, {
      internals: options.user,
      tracker: collecting.tracker,
      keys: type && { type, items: keys?.slice(start, start + size) ?? [] },
      urlOf: collection.urlOf?.bind(collection),
    });
    for (const [at, row] of rows.entries())
      yield {
        pieces: await asker.pieces(new Map(answersTo(row))),
        part: parts[at],
        isOnly: batches.length * rows.length === 1,
      };
  }
}
