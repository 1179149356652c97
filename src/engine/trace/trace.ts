import { requirePrivilege, type Context } from '../../platform/context.js';
import { ForbiddenError, NotFoundError } from '../../platform/user-error.js';
import { requirePermission } from '../../platform/permissions.js';
import { tableOf, UID, type Model, type Table } from '../model.js';
import { Recordset } from '../recordsets/recordset.entity.js';
import { amendmentsOf, keptBy, ruleOf, type Amendment } from './amended.js';
import { modelAsItWas } from './as-it-was.js';
import { explainComputed, RESTRICTED, type Explanation } from './computed.js';
import { explainCopied } from './copied.js';
import { mayInspect, partOf, pastRun, rehearse, type PastRun } from './past-run.js';
import type { Address, Asking, Origin, Step, TracedRecord } from './step.js';
import { readComputed, readStored, valueOf } from './stored-records.js';

/** So many manual changes that left a value alone are passed over in one step. */
const MOST_PASSED = 100;

const GONE = 'There is no such record. Retention may have deleted it.';

/** Says where records came from, for one actor. It remembers the runs that it has met, so make one for each request. */
export class Tracer {
  private readonly recordsets = new Map<number, Recordset>();
  private readonly runs = new Map<number, PastRun>();

  constructor(
    private readonly context: Context,
    private readonly model: Model,
  ) {
    requirePrivilege(context, 'view');
  }

  async open({ tableId, version, within }: Address): Promise<TracedRecord> {
    const { context, model } = this;
    const table = model.tables.get(tableId);
    requirePermission(context, 'view', table ?? tableId);
    const found = within
      ? await this.openComputed({ tableId, version, within })
      : table && (await readStored(context.db, table, [version])).get(version);
    if (!found) throw new NotFoundError(GONE);
    return found;
  }

  /** For an attribute, it goes back to the version that gave it its value, and also gives the steps that it passed. */
  async follow(record: TracedRecord, asking: Asking): Promise<{ step: Step; passed: Step[] }> {
    const passed: Step[] = [];
    for (let current = record; ;) {
      const [step] = (await this.steps([current], asking)) as [Step];
      const { before, origin } = step;
      const isLeftAlone = before && origin.kind === 'update' && !current.overwritten && isUnchanged(step);
      if (!isLeftAlone || passed.length >= MOST_PASSED) return { step, passed };
      passed.push(step);
      current = before.record;
    }
  }

  /** For records that came from `open` or from earlier steps. Those of one recordset are explained together. */
  async steps(records: readonly TracedRecord[], asking: Asking): Promise<Step[]> {
    const groups = new Map<string, TracedRecord[]>();
    for (const record of records) {
      const key = `${record.recordsetId} ${record.within?.pipeIds.join()}`;
      if (!groups.get(key)?.push(record)) groups.set(key, [record]);
    }
    const steps = new Map<TracedRecord, Step>();
    for (const group of groups.values())
      for (const step of await this.stepsInOne(group, asking)) steps.set(step.record, step);
    return records.map((record) => steps.get(record) as Step);
  }

  private async stepsInOne(records: readonly TracedRecord[], asking: Asking): Promise<Step[]> {
    const { context, model } = this;
    const [{ recordsetId, within }] = records as [TracedRecord];
    const recordset = await this.recordset(recordsetId);
    const table = tableOf(model, recordset.tableId);
    const copied =
      within || recordset.kind === 'manual'
        ? undefined
        : await explainCopied(context, model, recordset, records, asking);
    const isComputed = !copied && recordset.kind === 'run' && !table.exports;
    const explained = isComputed
      ? await explainComputed(context, model, await this.run(recordset), records, asking)
      : copied;
    const amends = !explained && recordset.orderedAt === null;
    const amendments = amends ? await amendmentsOf(context.db, table, records) : [];
    const steps = records.map((record, at): Step => {
      const origin = copied ? { kind: 'copy' as const } : originOf(recordset, record, amendments[at]);
      const { inputs = [], notes = [], cell }: Partial<Explanation> = explained?.[at] ?? {};
      const before = amendments[at]?.before;
      return {
        record,
        recordset,
        origin,
        inputs,
        cell,
        before,
        notes: [...notesOn(table, recordset, record, origin, before), ...notes],
      };
    });
    const { attributeId } = asking;
    return attributeId === undefined
      ? steps
      : Promise.all(steps.map((step) => this.withCell(step, table, attributeId)));
  }

  /** Adds what belongs to one attribute, where no run's expression gave its value. */
  private async withCell(step: Step, table: Table, attributeId: number): Promise<Step> {
    if (step.cell?.formula) return step;
    const { record, recordset, notes, origin } = step;
    const column = record.attributes.find(({ id }) => id === attributeId);
    if (!column) throw new NotFoundError(`${record.tableName} has no such attribute.`);
    const past = await modelAsItWas(this.context.db, this.model, recordset.definitionId);
    const then = past.table.attributes.find(({ id }) => id === attributeId);
    const formula = then && origin.kind !== 'run' ? ruleOf(past, record, then) : null;
    const cell = { ...column, value: valueOf(record, attributeId), formula };
    const ending = (note: string, from = origin): Step => ({ ...step, cell, origin: from, inputs: [], notes: [note] });
    if (attributeId === UID.id) return ending('Millrace gave the record this number.');
    if (!then && !record.within && !record.overwritten)
      return ending(`${column.name} was added after this record was made.`);
    const mayBeCarried = then?.kept && cell.value !== null && (recordset.kind !== 'manual' || origin.kind === 'insert');
    const kept = mayBeCarried ? await keptBy(this.context.db, table, recordset, record, then) : undefined;
    if (kept) return ending(`${column.name} is Kept: its value was carried to this record by its key.`, kept);
    if (origin.kind !== 'run') return { ...step, cell, notes };
    if (cell.value === null) return ending(`${column.name} had no expression, so the run left it empty.`);
    return ending(
      `${column.name} is Kept: its value was carried to this record by its key. The audit log says who typed it.`,
    );
  }

  private async openComputed({ tableId, version, within }: Required<Address>): Promise<TracedRecord | undefined> {
    const recordset = await this.recordset(within.recordsetId);
    if (recordset.kind !== 'run' || recordset.reads.length === 0 || recordset.completion === null) return undefined;
    if (this.model.tables.get(recordset.tableId)?.exports ?? !this.model.tables.has(recordset.tableId))
      return undefined;
    const run = await this.run(recordset);
    if (!mayInspect(this.context, run)) throw new ForbiddenError(RESTRICTED);
    const input = partOf(run, within)?.input;
    if (input?.source.id !== tableId) return undefined;
    return rehearse(this.context, run, [input], async (db, [computed = input]) =>
      (await readComputed(db, computed, within, [version])).get(version),
    );
  }

  private async recordset(id: number): Promise<Recordset> {
    const recordset = this.recordsets.get(id) ?? (await this.context.db.manager.findOneBy(Recordset, { id }));
    if (!recordset) throw new NotFoundError(GONE);
    this.recordsets.set(id, recordset);
    return recordset;
  }

  private async run(recordset: Recordset): Promise<PastRun> {
    const run = this.runs.get(recordset.id) ?? (await pastRun(this.context, this.model, recordset));
    this.runs.set(recordset.id, run);
    return run;
  }
}

/** `before.changed` would not do: it leaves out the attributes that Millrace fills in. */
function isUnchanged({ cell, record, before }: Step): boolean {
  return cell !== undefined && before !== undefined && valueOf(record, cell.id) === valueOf(before.record, cell.id);
}

function originOf(recordset: Recordset, { source }: TracedRecord, amendment: Amendment | undefined): Origin {
  const { kind, fileName, actorName, note, completedAt, toDate } = recordset;
  if (kind === 'run') return { kind };
  if (fileName !== null && source !== null) return { kind: 'file', file: fileName, line: source };
  return { kind: amendment?.action ?? 'insert', actorName, note, time: (completedAt ?? toDate).toISOString() };
}

function notesOn(
  table: Table,
  recordset: Recordset,
  record: TracedRecord,
  origin: Origin,
  before: Step['before'],
): string[] {
  const { overwritten } = record;
  return [
    overwritten !== null &&
      `This record was overwritten in place by ${overwritten.actorName}, with Audit Manual Changes off. Its earlier values are only in the audit log.`,
    recordset.status !== 'complete' &&
      `Its recordset has since been ${recordset.replacedBy ? 'rebuilt' : 'rolled back'}.`,
    origin.kind === 'update' && !before && 'The version that it replaced is no longer kept.',
    table.exports !== undefined &&
      `It holds what ${table.name} sent and was told. An exporter keeps none of its inputs.`,
    recordset.kind === 'manual' &&
      /^Action "/.test(recordset.note ?? '') &&
      'An action keeps none of the values that it read.',
  ].filter((each) => each !== false);
}
