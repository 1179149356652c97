import type { Action } from '../engine/actions/action.js';
import type { ChosenRecords } from '../engine/actions/perform.js';
import { MOST_RECORDS, type Seen } from '../engine/changes/change.js';
import { isAudited } from '../engine/changes/editable.js';
import { isStale } from '../engine/changes/stale.js';
import { storedAttributes } from '../engine/model.js';
import { readScreen } from '../engine/reading/read-screen.js';
import type { Reading } from '../engine/reading/reading.js';
import { readVersions } from '../engine/reading/versions.js';
import { column } from '../engine/storage/physical.js';
import type { Definitions } from '../model/definitions.js';
import type { Context } from '../platform/context.js';
import { join, sql, type Sql } from '../platform/sql.js';
import { NotFoundError, UserError } from '../platform/user-error.js';
import { formatCount } from '../platform/wording.js';
import { chosenSql } from '../records/chosen.js';
import { screenAt } from '../records/screens.service.js';
import { viewWithId } from '../view/resolve.js';
import type { Choosing } from './request.js';

/** The records are no longer as they were shown. */
export class RecordsChangedError extends UserError {
  constructor(what: string) {
    super(`${what} Nothing was done. Look at the records again.`);
  }
}

export interface Stamped extends ChosenRecords {
  /** It differs if a record joins, leaves or changes. */
  readonly stamp: string;
}

/** The records that the action would act on now. Null where it acts on none. */
export async function choose(
  context: Context,
  model: Definitions,
  action: Action,
  choosing: Choosing,
): Promise<Stamped | null> {
  const { viewId, choices } = choosing;
  if (viewId !== undefined && !viewWithId(model, viewId).view.actionIds.includes(action.id))
    throw new NotFoundError(`That view does not offer ${action.name}.`);
  if (choices?.asOf) throw new UserError(`${action.name} cannot act on a past moment. Go back to the present first.`);
  if (action.actsOn === 'nothing') return null;
  const screen = screenAt(model, viewId === undefined ? { tableId: action.tableId } : { viewId });
  // A superseded version may be shown, but is no record to act on.
  const reading = await readScreen(context, model, screen, { ...choices, history: false });
  const isForm = screen.display === 'form';
  const { all = false, seen = [] } = action.actsOn === 'filtered' && !isForm ? { all: true } : choosing;
  if (isForm && (all || seen.length > 1)) throw new UserError(`On a form, ${action.name} acts on one record.`);
  if (!all && seen.length === 0) throw new UserError(`Select the records that ${action.name} is to act on.`);
  const records = chosenSql(reading, { all, seen });
  const { count, stamp } = await tally(reading, records);
  // A record that was left out, and has a new version, would now be let in.
  const present =
    all && seen.length > 0 ? (await tally(reading, chosenSql(reading, { all: false, seen }))).count : count;
  await requireAsSeen(reading, seen, present);
  if (count === 0) throw new UserError(`There are no records for ${action.name} to act on.`);
  if (count > MOST_RECORDS)
    throw new UserError(
      `An action takes up to ${formatCount(MOST_RECORDS)} records, and more are chosen. Narrow the filters.`,
    );
  return { records, count, stamp, range: (choices?.range ?? screen.range) === 'latest' ? 'latest' : 'all' };
}

async function tally(reading: Reading, records: Sql): Promise<Pick<Stamped, 'count' | 'stamp'>> {
  const values = join([sql`_version`, ...reading.selection.attributes.map(({ id }) => column(id))]);
  // A change that is made in place keeps the version.
  const hash = isAudited(reading.table)
    ? sql`hashint8extended(_version, 0)`
    : sql`hashtextextended(row(${values})::text, 0)`;
  const { count, sum } = await reading.run((db) =>
    db.row<{ count: number; sum: string }>(sql`
      select count(*)::integer as count, sum(hash)::text as sum
      from (select ${hash} as hash from (${records}) chosen limit ${MOST_RECORDS + 1}) hashed`),
  );
  return { count, stamp: `${count}:${sum}` };
}

/** It does not say what the records now hold, since they may have left the view. */
async function requireAsSeen(
  { context, table, pinned }: Reading,
  seen: readonly Seen[],
  present: number,
): Promise<void> {
  const total = new Set(seen.map(({ version }) => version)).size;
  const stamped = seen.filter(({ stamp }) => stamp !== undefined);
  const attributes = storedAttributes(table);
  const found = await readVersions(
    context.db,
    pinned,
    attributes,
    stamped.map(({ version }) => version),
  );
  const overwritten = stamped.filter((each) => isStale({ table, attributes }, each, found.get(each.version))).length;
  const changed = total === 0 ? 0 : Math.max(total - present, overwritten);
  if (changed === 0) return;
  const some = `${formatCount(changed)} of the ${formatCount(total)} records ${changed === 1 ? 'has' : 'have'}`;
  throw new RecordsChangedError(
    `${total === 1 ? 'The record has' : some} been changed or deleted meanwhile, or left this view.`,
  );
}
