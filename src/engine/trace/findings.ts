import { describeFailure } from '../../expression/index.js';
import type { Context } from '../../platform/context.js';
import { UserError } from '../../platform/user-error.js';
import { tableOf, type Attribute, type Model } from '../model.js';
import { refuseIfOvertaken } from '../reading/overtaken.js';
import { labelsOf, type Label } from './labels.js';
import { lossesOf } from './losses.js';
import { driversOf, narrowed, withIndexes, type Driver } from './narrow.js';
import { rehearse, type PastInput, type PastRun } from './past-run.js';
import { replay, type Replayed } from './replay.js';
import type { Asking, TracedRecord } from './step.js';
import { ordinalsOf, readComputed, readStored } from './stored-records.js';
import type { Traits } from './traits.js';

/** About some records that one run computed for one table. */
export interface Question {
  readonly run: PastRun;
  readonly traits: Traits;
  readonly inputs: readonly PastInput[];
  readonly records: readonly TracedRecord[];
  readonly attribute: Attribute | undefined;
  readonly asking: Asking;
}

/** What building those records again has found, before it is judged. */
export interface Findings extends Question {
  readonly labels: readonly Label[];
  /** By source. */
  readonly drivers: ReadonlyMap<number, Driver>;
  /** Those that came out. */
  readonly replayed: ReadonlyMap<TracedRecord, Replayed | undefined>;
  /** The input records, by pipe and then by version. */
  readonly read: ReadonlyMap<number, ReadonlyMap<number, TracedRecord>>;
  /** By pipe. */
  readonly losses: ReadonlyMap<number, readonly string[]>;
}

export async function findingsOf(context: Context, now: Model, question: Question): Promise<Findings> {
  const { db } = context;
  const { run, traits, records, attribute, asking } = question;
  const within = records[0]?.within;
  const inputs = await withIndexes(db, traits, question.inputs);
  const labels = attribute ? labelsOf(traits, inputs, attribute) : [];
  const ordinals = traits.multiplies && !within ? await ordinalsOf(db, run.recordset, records) : undefined;
  const targets = records.map(({ source, ordinal, version }) => ({
    source: source ?? 0,
    ordinal: ordinal ?? ordinals?.get(version) ?? 0,
  }));
  const sources = [...new Set(targets.map(({ source }) => source))];
  let drivers = new Map<number, Driver>();
  let found: (Replayed | undefined)[] = [];
  const read = new Map<number, Map<number, TracedRecord>>();

  const versionsOn = ({ pipe }: PastInput): number[] => {
    const driving = [...drivers.values()].flatMap(({ input, version }) => (input.pipe === pipe ? (version ?? []) : []));
    const paged = found.flatMap((each) => each?.pages[traits.table.pipes.indexOf(pipe)]?.versions ?? []);
    return [...new Set([...driving, ...paged])];
  };

  await rehearse(context, run, inputs, async (trial, whole) => {
    drivers = await driversOf(trial, traits, whole, sources);
    const few = narrowed(traits, whole, [...drivers.values()]);
    found = await replay(
      trial,
      { traits, inputs: few, sources, attribute, labels, options: run.options },
      targets,
      asking,
    );
    for (const input of whole.filter(({ holds }) => holds === 'inMemory')) {
      const path = { recordsetId: run.recordset.id, pipeIds: [...(within?.pipeIds ?? []), input.pipe.id] };
      read.set(input.pipe.id, await readComputed(trial, input, path, versionsOn(input)));
    }
  }).catch((error: unknown) => {
    // An In Memory source can fail on inputs that have changed, which leaves nothing found.
    if (!(error instanceof UserError) && describeFailure(error) === null) refuseIfOvertaken(error);
  });
  for (const input of inputs.filter(({ holds }) => holds === 'stored'))
    read.set(input.pipe.id, await readStored(db, tableOf(now, input.source.id), versionsOn(input)));
  const losses = new Map(inputs.map((input) => [input.pipe.id, lossesOf(run, input)]));
  const replayed = new Map(records.map((record, at) => [record, found[at]]));
  return { ...question, inputs, labels, drivers, replayed, read, losses };
}
