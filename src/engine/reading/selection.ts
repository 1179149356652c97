import { requirePrivilege, type Context } from '../../platform/context.js';
import { requirePermission } from '../../platform/permissions.js';
import { NotFoundError, UserError } from '../../platform/user-error.js';
import type { Moment } from '../as-of/moment.js';
import { pastOf, type Past } from '../as-of/past-pin.js';
import { storesNothing } from '../collecting/collector.js';
import { keepsNothing } from '../exporting/exporter.js';
import { readableAttributes, type Attribute, type Table } from '../model.js';
import { requireNotFailed } from '../publishing/status.js';
import { isOneRecordset, type Pin, type Range } from '../storage/pin.js';
import { storedColumn } from '../storage/records.js';
import { fitsShape } from '../storage/shape.js';
import { currentPin } from './current-pin.js';

/** Which records a person asks for. */
export interface Request {
  readonly range?: Range;
  /** Superseded versions and DELETE markers too. */
  readonly history?: boolean;
  readonly asOf?: Moment;
}

export interface Selection {
  readonly pinned: Pin;
  /** With the types that they are stored in, which lag the definition's while it is being published. */
  readonly attributes: readonly Attribute[];
  /** Where they are those of a past moment. */
  readonly past?: Past;
}

export async function select(
  context: Context,
  table: Table,
  { range = table.defaultDataRange, history, asOf }: Request,
): Promise<Selection> {
  requirePrivilege(context, 'view');
  requirePermission(context, 'view', table);
  if (table.collects) throw new NotFoundError(storesNothing(table));
  if (table.exports && table.exports !== 'http') throw new NotFoundError(keepsNothing(table));
  if (asOf && isOneRecordset(range))
    throw new UserError('One recordset is shown as it was written, and not as of a moment. Choose one or the other.');
  const past = asOf && !isOneRecordset(range) ? await pastOf(context.db, table, asOf, range, history) : undefined;
  const pinned = past?.pinned ?? (await currentPin(context.db, table.id, range, history));
  if (isOneRecordset(range) && pinned.recordsetId === null) {
    throw new NotFoundError(`${table.name} has no finished recordset ${range.recordsetId}.`);
  }
  if (!fitsShape(table, pinned.shape)) await requireNotFailed(context.db, table);
  const attributes = readableAttributes(table).map((attribute) => ({
    ...attribute,
    ...storedColumn(pinned, attribute),
  }));
  return { pinned, attributes, past };
}
