import type { Database } from '../../platform/database/database.js';
import { dataToRead, enabledPipes, sourceAttributes, tableOf, type Model, type Pipe, type Table } from '../model.js';
import type { Dates } from '../periods/calendar.js';
import { requireComplete } from '../periods/source-periods.js';
import { pin, type Pin } from '../storage/pin.js';
import { pinChosen, type Choice } from './choose-recordsets.js';
import type { RunInput, RunRead } from './reads.js';
import { isInMemory } from './sources.js';

/** What decides which recordsets a table's pipes read, beside their own settings. */
export interface Building extends Pick<Choice, 'run'> {
  readonly period?: Dates;
  /** The family that the last pipe of `route` delivers as Unread. */
  readonly delivery?: {
    readonly route: readonly Pipe[];
    readonly parentId: number;
    readonly origin: string;
    /** Inserts with no parent go with it. */
    readonly loose?: boolean;
  };
  /** What the recordset that is being rebuilt read. Its other pipes read the same runs and imports again. */
  readonly before?: readonly RunRead[];
}

/**
 * Pins what each pipe reads. Pipes that read the same range of one table get the same records. For a period, `db` is a
 * transaction in the system's time zone.
 */
export function pinInputs(db: Database, model: Model, table: Table, building: Building): Promise<RunInput[]> {
  const { run, period, delivery, before } = building;
  const pins = new Map<string, Pin>();

  const pinStored = async (holder: Table, pipe: Pipe, source: Table): Promise<Pin> => {
    const wanted = dataToRead(model, holder, pipe);
    const mode = wanted === 'unread' ? source.defaultDataRange : wanted;
    const choice = { table, source, pipe, mode, period, run };
    await requireComplete(db, choice);
    const earlier = before?.find(
      ({ pipeId, tableId, unread }) => pipeId === pipe.id && tableId === source.id && !unread,
    );
    return (earlier && (await pinAgain(db, source, pipe, earlier))) ?? pinChosen(db, choice, pins);
  };

  const inputsOf = async (holder: Table, route: readonly Pipe[]): Promise<RunInput[]> => {
    const inputs: RunInput[] = [];
    for (const pipe of enabledPipes(holder)) {
      const source = tableOf(model, pipe.sourceId);
      const input = { pipe, attributes: sourceAttributes(model, pipe) };
      const isOnRoute = pipe === route[0];
      if (isInMemory(source)) {
        const pinned = await pin(db, source.id, { parentIds: [], loose: false });
        inputs.push({ ...input, pinned, feeds: await inputsOf(source, isOnRoute ? route.slice(1) : []) });
      } else if (isOnRoute && delivery) {
        const pinned = await pin(
          db,
          source.id,
          { parentIds: [delivery.parentId], loose: delivery.loose ?? false },
          pipe.includeHistory,
        );
        inputs.push({ ...input, pinned, marks: { unread: true, origin: delivery.origin } });
      } else {
        inputs.push({ ...input, pinned: await pinStored(holder, pipe, source) });
      }
    }
    return inputs;
  };

  return inputsOf(table, delivery?.route ?? []);
}

/** Null where the pipe read everything, or where what it read is gone: then it reads what there is now. */
async function pinAgain(db: Database, source: Table, pipe: Pipe, { parentIds, loose }: RunRead): Promise<Pin | null> {
  if (!parentIds?.length) return null;
  const pinned = await pin(db, source.id, { parentIds, loose }, pipe.includeHistory);
  return pinned.parentIds?.length === parentIds.length && pinned.records > 0 ? pinned : null;
}
