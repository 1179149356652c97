import { nodesOf } from '../../expression/index.js';
import { columnType } from '../../platform/value-type.js';
import { hasTolerance } from '../analysis/check-pipes.js';
import { withDependencies } from '../analysis/dependencies.js';
import { nodesIn } from '../analysis/checked-table.js';
import { isPulled, type Attribute, type Column } from '../model.js';
import type { PastInput, PastRun } from './past-run.js';
import type { Replayed } from './replay.js';
import type { TracedRecord } from './step.js';
import { valueOf } from './stored-records.js';
import { Traits } from './traits.js';

/** A sum of Floats depends on the order of its terms. */
const FLOAT_TOLERANCE = 1e-9;

/** Why a pipe no longer gives exactly what it gave in the run, in sentences. */
export function lossesOf(run: PastRun, { holds, source, fate, altered, feeds = [] }: PastInput): string[] {
  const { name } = source;
  if (holds === 'collector') return [`${name} is a collector, and kept none of the records that it gave.`];
  if (holds === 'deleted') return ['The table that this pipe read has been deleted.'];
  if (holds === 'inMemory') {
    const draws = new Traits(run, source).hasUnrepeatable;
    const own = `${name} is In Memory and uses random(), a sequence or _user, so it may not give the same records again.`;
    return [...(draws ? [own] : []), ...feeds.flatMap((feed) => lossesOf(run, feed))];
  }
  return [
    fate.deleted && `Retention has deleted records of ${name} that the run read.`,
    fate.purged && `Records of ${name} that the run read were rolled back, and have been purged.`,
    fate.overwritten && `Records of ${name} have been overwritten or deleted in place since the run read them.`,
    altered.size > 0 && `${[...altered].join(', ')} of ${name} has been deleted or given another type since the run.`,
  ].filter((each) => each !== false);
}

/** Whether building the record again gave an attribute its stored value. Undefined where the two cannot be compared. */
function agrees(
  traits: Traits,
  record: TracedRecord,
  { results }: Replayed,
  attribute: Attribute,
): boolean | undefined {
  const now = record.attributes.find(({ id }) => id === attribute.id);
  const expression = traits.checked.expressions.get(attribute);
  if (!now || !expression || attribute.local || columnType(now).text !== columnType(attribute).text) return undefined;
  if (traits.isUnrepeatable(expression)) return undefined;
  const again = results[traits.table.attributes.indexOf(attribute)];
  return again !== undefined && areEqual(attribute, valueOf(record, attribute.id) ?? null, again);
}

function areEqual({ type }: Column, one: string | null, other: string | null): boolean {
  if (one === other || one === null || other === null) return one === other;
  if (type === 'trueFalse') return one[0] === other[0];
  if (type === 'float') return Math.abs(Number(one) - Number(other)) <= FLOAT_TOLERANCE * Math.abs(Number(one));
  const trimmed = (text: string): string => (text.includes('.') ? text.replace(/\.?0*$/, '') : text);
  return type === 'decimal' && trimmed(one) === trimmed(other);
}

/** Decides what of a record's replay can be shown as fact. */
export class Verdict {
  /** It came out, and with the values that are stored. */
  readonly isConfirmed: boolean;

  constructor(
    private readonly traits: Traits,
    private readonly losses: ReadonlyMap<number, readonly string[]>,
    private readonly record: TracedRecord,
    private readonly replayed: Replayed | undefined,
    /** It cannot be told from the other records that its source made. */
    private readonly isAmbiguous: boolean,
  ) {
    this.isConfirmed =
      !isAmbiguous &&
      (replayed?.results.length ?? 0) > 0 &&
      traits.table.attributes.every((each) => this.agrees(each) !== false);
  }

  /** Whether the records that the pipe gives now are ones that it gave then. `driver` is the record's first input. */
  vouchesFor({ pipe, holds, fate }: PastInput, driver: TracedRecord | undefined): boolean {
    const { traits, replayed } = this;
    const { table, type } = traits;
    if (!replayed || holds === 'collector' || holds === 'deleted' || fate.purged) return false;
    const isOwn = isPulled(pipe) && !type.pairsKeys && pipe.aggregates.length === 0;
    if (!isOwn && traits.choosesByChance(pipe)) return false;
    if (this.isConfirmed) return true;
    if (this.isAmbiguous || traits.multiplies || !table.pipes.some(({ id }) => this.hasLost(id))) return false;
    // Another record may have taken the place of one that is lost.
    const picks = pipe.maxPerGroup !== null || pipe.indexType === 'best' || holds === 'inMemory';
    if (picks && this.hasLost(pipe.id)) return false;
    if (!isPulled(pipe)) return replayed.results.length > 0 && !this.asksOfLost(pipe);
    const isCut = hasTolerance(table) || table.allowPartialSetProcessing;
    return !isCut && driver !== undefined && (!driver.overwritten || this.hasItsKey());
  }

  private hasLost(pipeId: number): boolean {
    return (this.losses.get(pipeId)?.length ?? 0) > 0;
  }

  private agrees(attribute: Attribute): boolean | undefined {
    return this.replayed && agrees(this.traits, this.record, this.replayed, attribute);
  }

  /** Whether a look-up's question, or whether it is asked at all, may come from records that have changed. */
  private asksOfLost(lookup: PastInput['pipe']): boolean {
    const { checked, table, relevant } = this.traits;
    const inBranch = relevant.filter(({ events }) =>
      events.some((event) => 'pipeId' in event && event.pipeId === lookup.id && !event.isCertain),
    );
    const asking = this.traits.choosing(lookup).filter(({ root }) => {
      const nodes = nodesOf(root);
      const out = nodes.length === 1 && nodes[0]?.kind === 'out' ? nodes[0].attributeId : undefined;
      return !table.attributes.some((each) => each.id === out && this.agrees(each));
    });
    const reached = [...asking, ...inBranch].flatMap((each) => withDependencies(checked, each));
    const readsSet = nodesIn(reached).some(({ kind }) => kind === 'key' || kind === 'setCount');
    const isRead = (pipe: PastInput['pipe']): boolean =>
      (readsSet && isPulled(pipe)) || reached.some(({ pipeIds }) => pipeIds.includes(pipe.id));
    return table.pipes.some((pipe) => pipe !== lookup && this.hasLost(pipe.id) && isRead(pipe));
  }

  /** Whether the record itself shows that the set which was formed again has its key. */
  private hasItsKey(): boolean {
    const { table, checked } = this.traits;
    const holdsKey = (attribute: Attribute, position: number): boolean => {
      const root = checked.expressions.get(attribute)?.root;
      return root?.kind === 'key' && root.position === position && this.agrees(attribute) === true;
    };
    return (table.pipes.find(isPulled)?.group ?? []).every((_, at) =>
      table.attributes.some((each) => holdsKey(each, at + 1)),
    );
  }
}
