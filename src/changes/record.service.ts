import { Injectable } from '@nestjs/common';
import { stampOf, type Change, type Saved, type Seen } from '../engine/changes/change.js';
import { fixedAttributes, isAudited } from '../engine/changes/editable.js';
import { UID, type Attribute, type DataRange } from '../engine/model.js';
import { readHistory, withAllVersions, type HistoryEntry } from '../engine/reading/history.js';
import { select } from '../engine/reading/selection.js';
import { pin } from '../engine/storage/pin.js';
import { tableWithId, type Definitions, type TableDefinition } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { NotFoundError, UserError } from '../platform/user-error.js';
import { ChangesService } from './changes.service.js';

export const VERSIONS_SHOWN = 20;

/** One record, through all its versions. */
export interface OpenRecord {
  readonly model: Definitions;
  readonly table: TableDefinition;
  readonly uid: number;
  readonly attributes: readonly Attribute[];
  /** The version that stands, or else the last that did. */
  readonly current: HistoryEntry;
  readonly seen: Seen;
  /** Where `current` is active. Null if it is not. */
  readonly range: DataRange | null;
  /** Newest first: a page, and the version before it if there is one. */
  readonly versions: readonly HistoryEntry[];
}

@Injectable()
export class RecordService {
  constructor(
    private readonly model: ModelService,
    private readonly changes: ChangesService,
  ) {}

  /** `before` is the version number that the page of history lies before. */
  async open(context: Context, tableId: number, uid: number, before?: number): Promise<OpenRecord> {
    const { db } = context;
    const model = await this.model.current(context);
    const table = tableWithId(model, tableId);
    const { pinned: all, attributes } = await select(context, table, { range: 'all' });
    const pinned = await withAllVersions(db, all);
    const size = VERSIONS_SHOWN + 1;
    const newest = await readHistory(db, pinned, attributes, uid, { size });
    if (!newest[0])
      throw new NotFoundError(`${table.name} has no such record. It may have been rolled back or deleted.`);
    const latestId = table.defaultDataRange === 'latest' ? (await pin(db, tableId, 'latest')).recordsetId : null;
    const isShown = ({ parentId, isReplaced }: HistoryEntry): boolean =>
      !isReplaced && (table.defaultDataRange === 'all' || parentId < 0 || parentId === latestId);
    const current = newest.find(isShown) ?? newest[0];
    const isActive = !current.isSuperseded && !current.isReplaced;
    return {
      ...{ model, table, uid, attributes, current },
      seen: { version: current.version, stamp: isAudited(table) ? undefined : stampOf(current.values) },
      range: isActive ? (isShown(current) ? table.defaultDataRange : 'all') : null,
      versions: before === undefined ? newest : await readHistory(db, pinned, attributes, uid, { size, before }),
    };
  }

  /** Gives the record the values of an earlier version, as a new change. A deleted record comes back with its UID. */
  async restore(context: Context, tableId: number, uid: number, version: number, seen: Seen): Promise<Saved> {
    const { model, table, attributes, current, range, versions } = await this.open(context, tableId, uid, version + 1);
    const [wanted] = versions;
    if (wanted?.version !== version) throw new NotFoundError('That version has been rolled back or deleted.');
    const describesFile = table.holdsFiles && !range;
    const fixed = describesFile ? new Set([UID.id]) : fixedAttributes(model, table);
    const values = new Map(
      attributes.flatMap(({ id }, at) => {
        const value = wanted.values[at] ?? null;
        return fixed.has(id) || (range && value === current.values[at]) ? [] : [[id, value] as const];
      }),
    );
    const note = `Restored the version of recordset ${wanted.recordsetId}`;
    if (range)
      return this.changes.saveTable(
        context,
        { tableId, range, changes: [{ action: 'update', values, ...seen }] },
        note,
      );
    const revive = async (db: Context['db']): Promise<Change[]> => {
      const now = await this.open({ ...context, db }, tableId, uid);
      if (now.range || now.current.version !== seen.version)
        throw new UserError('This record has been changed meanwhile. Look at it again.');
      return [{ action: 'insert', values, uid: String(uid), describesFile }];
    };
    return this.changes.saveTable(context, { tableId, changes: revive }, note);
  }
}
