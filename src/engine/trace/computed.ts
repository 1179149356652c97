import { describeFailure } from '../../expression/index.js';
import type { Context } from '../../platform/context.js';
import type { Database } from '../../platform/database/database.js';
import { UserError } from '../../platform/user-error.js';
import { fileLineAt } from '../collecting/origin.js';
import { byId, isPulled, tableOf, type Attribute, type Model, type Table } from '../model.js';
import { lossesOf, Verdict } from './doubts.js';
import { attributesRead, labelsOf, type Label } from './labels.js';
import { driversOf, narrowed, withIndexes, type Driver } from './narrow.js';
import { mayInspect, rehearse, type PastInput, type PastRun } from './past-run.js';
import { replay, type Replayed } from './replay.js';
import { offsetOf, type Asking, type Cell, type Ingredient, type Inputs, type Step } from './step.js';
import type { TracedRecord, Within } from './step.js';
import { ordinalsOf, readComputed, readStored, valueOf } from './stored-records.js';
import { takesShare, Traits } from './traits.js';

const VALUES_LISTED = 8;

export const RESTRICTED = 'Access Permissions do not allow you to see what went into this record.';

export type Explanation = Pick<Step, 'inputs' | 'notes' | 'cell'>;

/** The table whose records lie `within` a run, or else the run's own, with what its pipes read. */
export function partOf(
  run: PastRun,
  within?: Within,
): { table: Table; inputs: readonly PastInput[]; input?: PastInput } | undefined {
  let part: ReturnType<typeof partOf> = { table: run.model.table, inputs: run.inputs };
  for (const pipeId of within?.pipeIds ?? []) {
    const input: PastInput | undefined = part?.inputs.find(({ pipe }) => pipe.id === pipeId);
    part = input?.feeds && { table: input.source, inputs: input.feeds, input };
  }
  return part;
}

/** Explains some records that one run computed for one table, by building them again from what it read. */
export async function explainComputed(
  context: Context,
  now: Model,
  run: PastRun,
  records: readonly TracedRecord[],
  asking: Asking,
): Promise<Explanation[]> {
  const within = records[0]?.within;
  const part = partOf(run, within);
  if (!part) throw new Error('The records are not within this run');
  const traits = new Traits(run, part.table, asking.attributeId);
  const attribute = part.table.attributes.find(({ id }) => id === asking.attributeId);
  if (!mayInspect(context, run))
    return records.map((record) => ({ inputs: [], notes: [RESTRICTED], cell: cellOf(record, attribute, []) }));
  const inputs = await withIndexes(context.db, traits, part.inputs);
  const labels = attribute ? labelsOf(traits, inputs, attribute) : [];
  const explaining = new Explaining(context.db, now, run, traits, inputs, { ...asking, attribute, labels, within });
  await explaining.gather(context, records);
  const explanations: Explanation[] = [];
  for (const record of records) explanations.push(await explaining.explain(record));
  return explanations;
}

function cellOf(
  record: TracedRecord,
  attribute: Attribute | undefined,
  ingredients: readonly Ingredient[],
  local?: string | null,
): Cell | undefined {
  if (!attribute) return undefined;
  const stored = record.attributes.find(({ id }) => id === attribute.id);
  const formula = attribute.expression === null ? null : { expression: attribute.expression, ingredients };
  return { ...(stored ?? attribute), value: stored && !attribute.local ? valueOf(record, stored.id) : local, formula };
}

interface Question extends Asking {
  readonly attribute: Attribute | undefined;
  readonly labels: readonly Label[];
  readonly within: Within | undefined;
}

class Explaining {
  private drivers = new Map<number, Driver>();
  private readonly replayed = new Map<TracedRecord, Replayed | undefined>();
  /** By pipe, and then by version. */
  private readonly read = new Map<number, Map<number, TracedRecord>>();
  private readonly losses = new Map<number, string[]>();

  constructor(
    private readonly db: Database,
    private readonly now: Model,
    private readonly run: PastRun,
    private readonly traits: Traits,
    private readonly inputs: readonly PastInput[],
    private readonly question: Question,
  ) {}

  async gather(context: Context, records: readonly TracedRecord[]): Promise<void> {
    const { db, run, traits, question } = this;
    const { attribute, labels, within } = question;
    const ordinals = traits.multiplies && !within ? await ordinalsOf(db, run.recordset, records) : undefined;
    const targets = records.map(({ source, ordinal, version }) => ({
      source: source ?? 0,
      ordinal: ordinal ?? ordinals?.get(version) ?? 0,
    }));
    const sources = [...new Set(targets.map(({ source }) => source))];
    await rehearse(context, run, this.inputs, async (trial, whole) => {
      this.drivers = await driversOf(trial, traits, whole, sources);
      const inputs = narrowed(traits, whole, [...this.drivers.values()]);
      const replaying = { traits, inputs, sources, attribute, labels, options: run.options };
      const found = await replay(trial, replaying, targets, question);
      records.forEach((record, at) => this.replayed.set(record, found[at]));
      for (const input of whole.filter(({ holds }) => holds === 'inMemory')) {
        const path = { recordsetId: run.recordset.id, pipeIds: [...(within?.pipeIds ?? []), input.pipe.id] };
        this.read.set(input.pipe.id, await readComputed(trial, input, path, this.versionsOn(input)));
      }
    }).catch((error: unknown) => {
      // An In Memory source fails on inputs that have changed.
      if (!(error instanceof UserError) && describeFailure(error) === null) throw error;
    });
    for (const input of this.inputs) {
      this.losses.set(input.pipe.id, lossesOf(run, input));
      if (input.holds === 'stored')
        this.read.set(input.pipe.id, await readStored(db, tableOf(this.now, input.source.id), this.versionsOn(input)));
    }
  }

  async explain(record: TracedRecord): Promise<Explanation> {
    const { traits, run, question } = this;
    const replayed = this.replayed.get(record);
    const hasLostSiblings = traits.multiplies && !record.within && run.recordset.deletedRecords > 0;
    const verdict = new Verdict(traits, this.losses, record, replayed, hasLostSiblings || traits.multipliesByChance);
    const inputs: Inputs[] = [];
    for (const input of this.inputs.filter(({ pipe }) => traits.isRelevant(pipe)))
      inputs.push(await this.inputsOn(input, record, verdict));
    const confirmed = verdict.isConfirmed ? replayed : undefined;
    const { attribute } = question;
    const isRepeatable = attribute && !traits.isUnrepeatable(traits.checked.expressions.get(attribute));
    const local = isRepeatable ? confirmed?.results[traits.table.attributes.indexOf(attribute)] : undefined;
    return {
      inputs,
      cell: cellOf(record, attribute, this.ingredients(record, confirmed, inputs), local),
      notes: [...(confirmed ? [] : [this.whyUnconfirmed(hasLostSiblings)]), ...this.limits()],
    };
  }

  private versionsOn({ pipe }: PastInput): number[] {
    const at = this.traits.table.pipes.indexOf(pipe);
    const driving = [...this.drivers.values()].filter(({ input }) => input.pipe === pipe);
    const paged = [...this.replayed.values()].flatMap((each) => each?.pages[at]?.versions ?? []);
    return [...new Set([...driving.flatMap(({ version }) => version ?? []), ...paged])];
  }

  /** Unless an In Memory source has changed, whose size decides the places of its own records and of later pipes'. */
  private sureDriver(record: TracedRecord): Driver | undefined {
    const driver = this.drivers.get(record.source ?? 0);
    const upTo = this.inputs.slice(0, this.inputs.findIndex(({ pipe }) => pipe === driver?.input.pipe) + 1);
    const shifts = upTo.some(
      ({ pipe, holds }) => isPulled(pipe) && holds === 'inMemory' && this.losses.get(pipe.id)?.length,
    );
    return shifts || driver?.input.fate.purged ? undefined : driver;
  }

  private async inputsOn(input: PastInput, record: TracedRecord, verdict: Verdict): Promise<Inputs> {
    const { traits, question, run } = this;
    const { pipe, source, fate, holds } = input;
    const driver = this.sureDriver(record);
    const recordOf = (pipeId = 0, version = 0): TracedRecord | undefined => this.read.get(pipeId)?.get(version);
    const first = recordOf(driver?.input.pipe.id, driver?.version);
    const losses = this.losses.get(pipe.id) ?? [];
    const known = {
      ...{ pipeId: pipe.id, pipe: pipe.name, isLookup: !isPulled(pipe), tableName: source.name },
      attributeIds: question.attribute ? attributesRead(traits, input) : [],
    };
    const page = this.replayed.get(record)?.pages[traits.table.pipes.indexOf(pipe)];
    const rolledBack =
      fate.rolledBack && !fate.purged
        ? [
            `Records of ${source.name} that the run read have since been rolled back or rebuilt. They are shown as it read them.`,
          ]
        : [];
    if (page && verdict.vouchesFor(input, first)) {
      const doubt = verdict.isConfirmed
        ? 'Those listed still give the same values.'
        : 'Some that went in may be missing here, and one that was overwritten may not have gone in.';
      const share = takesShare(pipe) ? ["A Percent is these records' share of all that the pipe read."] : [];
      return {
        ...{ ...known, total: page.total, offset: offsetOf(question, pipe.id) },
        records: page.versions.flatMap((version) => recordOf(pipe.id, version) ?? []),
        notes: [...losses, ...(losses.length > 0 ? [doubt] : []), ...rolledBack, ...share],
      };
    }
    const isOneOfSet = traits.type.merges || pipe.aggregates.length > 0;
    const isAlone = !isOneOfSet && traits.reach(pipe) === 'own' && !traits.carries;
    const none = { ...known, offset: 0, records: [] };
    if (driver && driver.input.pipe !== pipe && isPulled(pipe) && !traits.type.pairsKeys && !traits.carries)
      return { ...none, total: 0, notes: [] };
    // In a Merge with a Multiplier pipe, the set's first record may have gone into another of its records.
    const drives = driver?.input.pipe === pipe && !(pipe.multiplier && traits.type.merges);
    const read = { recordsetId: run.recordset.id, collectorId: source.id };
    const line = drives && holds === 'collector' ? await fileLineAt(this.db, read, driver.place) : undefined;
    const records = drives && first ? [first] : [];
    const isShown = line !== undefined || records.length > 0;
    const rest = isShown
      ? 'Only one of its records can be named for certain.'
      : 'Its records cannot be named for certain, so none is listed.';
    const chance = traits.choosesByChance(pipe) ? ['Its records were chosen by random(), a sequence or _user.'] : [];
    const isWhole = isShown && isAlone;
    return {
      ...{ ...none, records, line, total: isWhole ? 1 : null },
      notes: isWhole ? [...losses, ...rolledBack] : [...losses, ...chance, ...rolledBack, rest],
    };
  }

  private ingredients(record: TracedRecord, confirmed: Replayed | undefined, inputs: readonly Inputs[]): Ingredient[] {
    const { traits, question } = this;
    const computed = question.labels.filter(({ column }) => !column);
    const found = question.labels.flatMap((each): Ingredient[] => {
      const { label, attributeId, column, expression } = each;
      const text = traits.isUnrepeatable(expression) ? undefined : confirmed?.labels[computed.indexOf(each)];
      if (attributeId !== undefined) {
        const stored = byId(traits.table.attributes, attributeId).local ? undefined : valueOf(record, attributeId);
        const value = text === undefined ? stored : text;
        return value === undefined ? [] : [{ label, attributeId, text: value }];
      }
      const read = inputs.filter(({ pipeId }) =>
        column ? pipeId === column.pipeId : expression.pipeIds.includes(pipeId),
      );
      if (!confirmed || read.some(({ total }) => total === null)) return [];
      // A look-up that the record did not reach would give here what never went in.
      if (!column)
        return text === undefined
          ? []
          : read.some(({ isLookup, total }) => isLookup && total === 0) && text !== null && text !== '0'
            ? []
            : [{ label, text }];
      const [{ records = [], total = 0, offset = 0 } = {}] = read;
      if (traits.carries && traits.needsAll) return [];
      const values = records
        .slice(0, offset > 0 ? 0 : VALUES_LISTED)
        .map((one) => valueOf(one, column.attributeId) ?? 'null');
      const listed = [...values, ...(values.length < (total ?? 0) ? ['…'] : [])].join(', ');
      return [{ label, count: total ?? 0, text: values.length > 0 ? listed : null }];
    });
    return [...new Map(found.map((each) => [each.label, each])).values()];
  }

  private whyUnconfirmed(hasLostSiblings: boolean): string {
    const { traits } = this;
    const cause = traits.problem
      ? `Its expressions can no longer be computed. ${traits.problem}`
      : hasLostSiblings || traits.multipliesByChance
        ? `Its input made several records, and ${hasLostSiblings ? 'retention has deleted some of this recordset' : 'how many depends on random(), a sequence or _user'}.`
        : [...this.losses.values()].flat().length > 0
          ? 'What it was built from is no longer all there as it was.'
          : 'Building it again gives other values, as after a change of type that altered them.';
    return `${cause} So only what is certain is shown.`;
  }

  private limits(): string[] {
    const { traits, question } = this;
    const own = question.attribute && traits.checked.expressions.get(question.attribute);
    return [
      traits.carries && 'It carries values from the records before it, so their inputs are listed too.',
      traits.nodes.some(({ kind }) => kind === 'cache') &&
        'It takes values from earlier records through cache(). Their inputs are not listed.',
      traits.isUnrepeatable(own) && 'It depends on random(), a sequence or the run’s user, whose values were not kept.',
    ].filter((each) => each !== false);
  }
}
