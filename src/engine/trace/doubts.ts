import { nodesOf } from '../../expression/index.js';
import { columnType } from '../../platform/value-type.js';
import { hasTolerance } from '../analysis/check-pipes.js';
import { withDependencies } from '../analysis/dependencies.js';
import { nodesIn } from '../analysis/checked-table.js';
import { isPulled, type Attribute, type Column } from '../model.js';
import type { Findings } from './findings.js';
import { attributesRead } from './labels.js';
import type { PastInput } from './past-run.js';
import type { Replayed } from './replay.js';
import type { TracedRecord } from './step.js';
import { valueOf } from './stored-records.js';
import type { Traits } from './traits.js';

/** A sum of Floats depends on the order of its terms. */
const FLOAT_TOLERANCE = 1e-9;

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
  private readonly traits: Traits;
  private readonly replayed: Replayed | undefined;

  constructor(
    private readonly findings: Findings,
    private readonly record: TracedRecord,
    /** It cannot be told from the other records that its source made. */
    private readonly isAmbiguous: boolean,
  ) {
    const traits = (this.traits = findings.traits);
    const replayed = (this.replayed = findings.replayed.get(record));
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
    // The same values may come out of other records, if what chose them has changed.
    if (this.isConfirmed)
      return isPulled(pipe)
        ? isOwn || !driver?.overwritten || this.hasItsKey()
        : !this.asksOf(pipe, (pipeId, nodes) => this.hasChanged(pipeId, nodes));
    if (this.isAmbiguous || traits.multiplies || !table.pipes.some(({ id }) => this.hasLost(id))) return false;
    // Another record may have taken the place of one that is lost.
    const picks = pipe.maxPerGroup !== null || pipe.indexType === 'best' || holds === 'inMemory';
    if (picks && this.hasLost(pipe.id)) return false;
    if (!isPulled(pipe)) return replayed.results.length > 0 && !this.asksOf(pipe, (pipeId) => this.hasLost(pipeId));
    const isCut = hasTolerance(table) || table.allowPartialSetProcessing;
    return !isCut && driver !== undefined && (!driver.overwritten || this.hasItsKey());
  }

  private hasLost(pipeId: number): boolean {
    return (this.findings.losses.get(pipeId)?.length ?? 0) > 0;
  }

  /** Whether what some expressions read of the pipe, for this record, is known not to be as it was. */
  private hasChanged(pipeId: number, nodes: Traits['nodes']): boolean {
    const { inputs, read } = this.findings;
    const input = inputs.find(({ pipe }) => pipe.id === pipeId);
    if (!input) return false;
    const { versions = [] } = this.replayed?.pages[this.traits.table.pipes.indexOf(input.pipe)] ?? {};
    const ids = attributesRead({ nodes }, input);
    return (
      input.attributes.some(({ id, name }) => ids.includes(id) && input.altered.has(name)) ||
      (input.fate.overwritten && versions.some((version) => read.get(pipeId)?.get(version)?.overwritten))
    );
  }

  private agrees(attribute: Attribute): boolean | undefined {
    return this.replayed && agrees(this.traits, this.record, this.replayed, attribute);
  }

  /** Whether a look-up's question, or whether it is asked at all, may come from a pipe that is in doubt. */
  private asksOf(lookup: PastInput['pipe'], isInDoubt: (pipeId: number, nodes: Traits['nodes']) => boolean): boolean {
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
    const nodes = nodesIn(reached);
    const readsSet = nodes.some(({ kind }) => kind === 'key' || kind === 'setCount');
    const isRead = (pipe: PastInput['pipe']): boolean =>
      (readsSet && isPulled(pipe)) || reached.some(({ pipeIds }) => pipeIds.includes(pipe.id));
    return table.pipes.some((pipe) => pipe !== lookup && isInDoubt(pipe.id, nodes) && isRead(pipe));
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
