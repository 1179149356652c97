import type { Context } from '../../platform/context.js';
import type { Database } from '../../platform/database/database.js';
import { dryRun } from '../../platform/dry-run.js';
import { may } from '../../platform/permissions.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { columnType } from '../../platform/value-type.js';
import { withInMemory } from '../analysis/compute.js';
import type { PipeInput } from '../analysis/plan/pipe-reader.js';
import type { PlanOptions } from '../analysis/plan/planner.js';
import { runValues, userValues } from '../analysis/user.js';
import { sourceAttributes, tableOf, UID, type Column, type Model, type Table } from '../model.js';
import { convertedSql } from '../publishing/conversion.js';
import type { Recordset } from '../recordsets/recordset.entity.js';
import { isInMemory } from '../runs/sources.js';
import { column } from '../storage/physical.js';
import type { Pin } from '../storage/pin.js';
import { recordsAtSql, recordsSql, storedColumn } from '../storage/records.js';
import { modelAsItWas, type PastModel } from './as-it-was.js';
import { emptyPin, pastPin, UNTOUCHED, type Fate } from './past-pin.js';
import type { Within } from './step.js';

/** A pipe, with what it read in the run. */
export interface PastInput extends PipeInput {
  readonly source: Table;
  readonly holds: 'stored' | 'inMemory' | 'collector' | 'deleted';
  readonly fate: Fate;
  readonly feeds?: readonly PastInput[];
  /** The attributes that have been asked for, and have since been deleted or given another type. */
  readonly altered: Set<string>;
}

/** All that is needed to compute a recordset's records again. */
export interface PastRun {
  readonly recordset: Recordset;
  readonly model: PastModel;
  readonly inputs: readonly PastInput[];
  readonly options: PlanOptions;
  /** What `now()` gave. Null once the run's log has gone, unless its recordset's dates tell. */
  readonly startedAt: Date | null;
}

export async function pastRun({ db }: Context, now: Model, recordset: Recordset): Promise<PastRun> {
  const model = await modelAsItWas(db, now, recordset.definitionId);
  const { fromDate, toDate, activityId, completedAt, actorName } = recordset;
  const [run] = await db.rows<{ time: Date }>(
    sql`select started_at as time from millrace.activity where id = ${activityId}`,
  );
  const startedAt = run?.time ?? (fromDate.getTime() === toDate.getTime() ? fromDate : null);

  const inputsOf = async (table: Table): Promise<PastInput[]> => {
    const inputs: PastInput[] = [];
    for (const pipe of table.pipes) {
      const source = tableOf(model, pipe.sourceId);
      const noted = recordset.reads.find(({ pipeId }) => pipeId === pipe.id);
      if (!noted) throw new Error(`Recordset ${recordset.id} does not say what pipe ${pipe.id} read`);
      const read = { ...noted, records: recordset.pipeCounts.find(({ pipeId }) => pipeId === pipe.id)?.records };
      const holds = holdingOf(now, model, source);
      const found =
        holds === 'stored'
          ? await pastPin(db, read, startedAt ?? completedAt ?? toDate)
          : { pinned: emptyPin(read), fate: UNTOUCHED };
      const altered = new Set<string>();
      inputs.push({
        ...{ ...found, pipe, source, holds, altered, attributes: sourceAttributes(model, pipe) },
        feeds: holds === 'inMemory' ? await inputsOf(source) : undefined,
        scan: (pinned, attributes) => scanAsItWas(pinned, attributes, altered),
      });
    }
    return inputs;
  };

  const user = await userValues({ db, actor: { id: null, name: actorName, privileges: [] } });
  const options = {
    user: { ...user, ...runValues(recordset) },
    rehearses: true,
    maxSetSize: model.system.maxCandidateSetSize,
  };
  return { recordset, model, options, startedAt, inputs: await inputsOf(model.table) };
}

function holdingOf(now: Model, then: PastModel, source: Table): PastInput['holds'] {
  if (isInMemory(source)) return 'inMemory';
  if (then.collectorIds.has(source.id)) return 'collector';
  return now.tables.has(source.id) ? 'stored' : 'deleted';
}

/** The pinned records, or those in some `places`, with the types that their attributes had. */
export function scanAsItWas(
  pinned: Pin,
  attributes: readonly Column[],
  altered: Set<string>,
  places?: readonly number[],
): Sql {
  const isStored = ({ id }: Column): boolean => id === UID.id || pinned.shape.columns.some((each) => each.id === id);
  const values = attributes.map((then) => {
    const [name, now] = [column(then.id), storedColumn(pinned, then)];
    if (isStored(then) && columnType(now).text === columnType(then).text) return name;
    altered.add(then.name);
    return sql`${isStored(then) ? convertedSql(name, now, then) : null}::${columnType(then)} as ${name}`;
  });
  const stored = attributes.filter(isStored);
  const records =
    pinned.segments.length === 0
      ? sql`select 0::bigint as _place, 0::bigint as _version, 0 as _parent, 0::bigint as ${column(UID.id)} where false`
      : places
        ? recordsAtSql(pinned, stored, places)
        : recordsSql(pinned, stored);
  return sql`select ${join([sql`_place, _version, _parent`, ...values])} from (${records}) stored`;
}

/** Whether the actor may see all that went into the run, then and now. */
export function mayInspect({ actor }: Context, { model }: PastRun): boolean {
  return may(actor, 'inspect', model.table) && [...model.tables.keys()].every((id) => may(actor, 'view', id));
}

/** Does `work` at the run's own time and in its time zone, with the In Memory sources computed, and then undoes it. */
export function rehearse<T>(
  context: Context,
  { model, options, startedAt, recordset }: PastRun,
  inputs: readonly PastInput[],
  work: (db: Database, inputs: readonly PastInput[]) => Promise<T>,
): Promise<T> {
  return dryRun(context, async ({ db }) => {
    await db.execute(sql`set local jit = off; select set_config('TimeZone', ${model.system.timeZone}, true),
      set_config('millrace.started_at', ${(startedAt ?? recordset.toDate).toISOString()}, true)`);
    return withInMemory(db, { model, options, watch: (_table, _plan, compute) => compute() }, inputs, (computed) =>
      work(db, computed as PastInput[]),
    );
  });
}

interface Part {
  readonly table: Table;
  readonly inputs: readonly PastInput[];
  /** The pipe that reads it, where it is In Memory. */
  readonly input?: PastInput;
}

/** The table whose records lie `within` a run, or else the run's own, with what its pipes read. */
export function partOf(run: PastRun, within?: Within): Part | undefined {
  let part: Part | undefined = { table: run.model.table, inputs: run.inputs };
  for (const pipeId of within?.pipeIds ?? []) {
    const input: PastInput | undefined = part?.inputs.find(({ pipe }) => pipe.id === pipeId);
    part = input?.feeds && { table: input.source, inputs: input.feeds, input };
  }
  return part;
}
