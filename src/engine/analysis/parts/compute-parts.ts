import { describeFailure } from '../../../expression/index.js';
import type { Database } from '../../../platform/database/database.js';
import { sql } from '../../../platform/sql.js';
import type { Tracker } from '../../activity/tracker.js';
import { isCollector } from '../../collecting/collector.js';
import { isPulled, tableOf } from '../../model.js';
import type { Built } from '../../recordsets/built.js';
import type { PipeCount } from '../../recordsets/recordset.entity.js';
import { discardUnlessClaimed, reserveSegmentId } from '../../storage/discard.js';
import { analyze } from '../../storage/physical.js';
import type { CheckedTable } from '../checked-table.js';
import type { Computing } from '../compute.js';
import { explained } from '../explain-failure.js';
import { unavailable } from '../plan/base.js';
import { isOneKey, type Part } from '../plan/part.js';
import type { PipeInput } from '../plan/pipe-reader.js';
import { planTable, type Plan } from '../plan/plan-table.js';
import { addedUp } from '../plan/tallies.js';
import { tunePlanner } from '../tuning.js';
import { writeSegment, type Computed } from '../write-segment.js';
import { chooseParts, connectionsAllowed, hasFewTotals, partsWorthwhile, placeBounds } from './choose-parts.js';
import { allOrFirstFailure, sideBySide } from './side-by-side.js';
import { withGuessedKeys, withProvedKeys } from './unique-keys.js';

export interface ComputedParts {
  readonly parts: readonly [Built, ...Built[]];
  readonly counts: PipeCount[];
}

/** A look-up that was taken to have each key once has repeated a record. */
class WrongGuess extends Error {}

/**
 * Writes a large recordset from several connections, each into a segment of its own, since PostgreSQL writes a table
 * from one process. It gives nothing where that would not do. `db` is the transaction that will complete the recordset,
 * and must have written nothing that the table reads.
 */
export async function computeParts(
  db: Database,
  tracker: Tracker,
  computing: Computing,
  checked: CheckedTable,
  inputs: readonly PipeInput[],
): Promise<ComputedParts | undefined> {
  const { model, options } = computing;
  const { table } = checked;
  const worthwhile = partsWorthwhile(checked, inputs);
  const isStaged = ({ pipe, feeds }: PipeInput): boolean => !!feeds || isCollector(tableOf(model, pipe.sourceId));
  if (worthwhile < 2 || inputs.some(isStaged)) return undefined;
  const whole = planTable(checked, inputs, options);
  if (!whole.splitsBy || hasFewTotals(table, whole, inputs)) return undefined;
  const connections = Math.min(worthwhile, await connectionsAllowed(db, table));
  const attempt = (taken: readonly PipeInput[]): Promise<ComputedParts | undefined> =>
    sideBySide(tracker.db, connections, async (transactions) => {
      await allOrFirstFailure(transactions.map((each) => tracker.attach(each)));
      return writeParts(db, transactions, { computing, checked, whole }, taken);
    });

  const guessed = await withGuessedKeys(db, table, whole, inputs);
  try {
    return await attempt(guessed).catch((error: unknown) => {
      // Repeated keys may also make an expression fail that is sound.
      if (guessed !== inputs && (error instanceof WrongGuess || describeFailure(error) !== null))
        return attempt(inputs);
      throw error;
    });
  } catch (error) {
    if (describeFailure(error) !== null) await tunePlanner(db, table, inputs);
    return explained(db, checked, inputs, options, error);
  }
}

async function writeParts(
  db: Database,
  transactions: readonly Database[],
  { computing, checked, whole }: { computing: Computing; checked: CheckedTable; whole: Plan },
  given: readonly PipeInput[],
): Promise<ComputedParts> {
  const { options } = computing;
  const { table } = checked;
  const [first = unavailable()] = transactions;
  const parts = await chooseParts(first, whole.splitsBy ?? unavailable(), given, transactions.length);
  const inputs = await withProvedKeys(transactions, whole, given);
  const due: { at: number; part: Part; segmentId: number }[] = [];
  // The longest begin first.
  for (const [at, part] of parts.entries())
    due[isOneKey(part) ? 'unshift' : 'push']({ at, part, segmentId: await reserveSegmentId(db) });

  const computed: Computed[] = [];
  const writeOn = async (own: Database): Promise<void> => {
    for (let next = due.shift(); next; next = due.shift()) {
      const { at, part, segmentId } = next;
      await tunePlanner(own, table, inputs, part);
      const plan = planTable(checked, inputs, { ...options, part });
      computed[at] = await writeSegment(own, { segmentId, table, plan, inputs, parts: transactions.length });
      await analyze(own, segmentId);
      await discardUnlessClaimed(own, segmentId);
    }
    // It counts for nothing until the recordset's own commit, which comes later in the same log.
    await own.execute(sql`set local synchronous_commit = off`);
  };
  return computing.watch(table, planTable(checked, inputs, options), async () => {
    await allOrFirstFailure(transactions.map(writeOn));
    const records = computed.reduce((sum, { built }) => sum + built.records, 0);
    if (inputs.some(({ unique }) => unique === 'guessed') && records !== (whole.records ?? records))
      throw new WrongGuess();
    return together(whole, inputs, computed);
  });
}

function together({ hasSource }: Plan, inputs: readonly PipeInput[], computed: readonly Computed[]): ComputedParts {
  // Where a position is the input's place it runs on through the parts. Otherwise each part numbers its own.
  const starts = hasSource
    ? []
    : [
        1,
        ...placeBounds(
          inputs.filter(({ pipe }) => isPulled(pipe)),
          computed.length,
        ),
      ];
  const [first = unavailable(), ...others] = computed.map(({ built }, at): Built => ({
    ...built,
    isCommitted: true,
    firstPosition: starts[at] ?? 1,
    lastPosition: (starts[at + 1] ?? built.lastPosition + 1) - 1,
  }));
  return { parts: [first, ...others], counts: addedUp(computed.map(({ counts }) => counts)) };
}
