import { Injectable } from '@nestjs/common';
import { queueActivity } from '../engine/activity/perform.js';
import type { Confirmed } from '../engine/publishing/consent.js';
import { restoreMissingViews } from '../engine/publishing/missing-views.js';
import type { OldValues } from '../engine/publishing/old-values.js';
import { forgetPublishFailure, publishTable } from '../engine/publishing/publish.js';
import { tempTablesWhere, type TempTable } from '../engine/publishing/temp-tables.js';
import { storedTable } from '../engine/storage/stored-table.js';
import { lockShape } from '../engine/storage/table-locks.js';
import { auditLosses, DataLossError, reviewChange } from '../model/data-loss.js';
import { tableWithId, type Definitions, type TableDefinition } from '../model/definitions.js';
import { withPlaces } from '../model/diagram-places.js';
import { partsOf } from '../model/locate.js';
import { ModelService } from '../model/model.service.js';
import { typeOfTable } from '../model/object-types.js';
import { restrictedAgain } from '../permissions/stored.js';
import { audit } from '../platform/audit/audit.js';
import { inTransaction, requirePrivilege, type Context } from '../platform/context.js';
import { Database } from '../platform/database/database.js';
import { may, requirePermission } from '../platform/permissions.js';
import { sql } from '../platform/sql.js';
import { NotFoundError, UserError } from '../platform/user-error.js';
import { counted } from '../platform/wording.js';
import { Work } from '../worker/work.js';
import { listOldValues, type ListedValues } from './listed-values.js';
import { withOldAttribute, withOldTable, type PutBack } from './put-back.js';

const VIEW_CHECK_SECONDS = 60;

export interface Restored {
  readonly tableId: number;
  /** What was done, and how it differs from what was lost. */
  readonly message: string;
}

/** Brings back what a confirmed change took away, and publishes again after a failure. */
@Injectable()
export class PublishingService {
  constructor(
    private readonly model: ModelService,
    db: Database,
    work: Work,
  ) {
    work.repeats(VIEW_CHECK_SECONDS, async () => restoreMissingViews(db, await model.source(db)));
  }

  async oldValues(context: Context, tableId: number): Promise<ListedValues[]> {
    requirePrivilege(context, 'design');
    return listOldValues(context.db, await this.model.table(context, tableId));
  }

  /** Newest first. */
  async deletedTables(context: Context): Promise<TempTable<TableDefinition>[]> {
    requirePrivilege(context, 'design');
    return (await deletedTables(context.db)).filter(({ tableId }) => may(context.actor, 'view', tableId));
  }

  /** Where newer values do not fit the old type, that loss must be `confirmed` in its turn. */
  restore(context: Context, tempTableId: number, confirmed: Confirmed = []): Promise<Restored> {
    requirePrivilege(context, 'design');
    return inTransaction(context, async (locked) => {
      const { db } = locked;
      const [temp] = await tempTablesWhere(db, sql`id = ${tempTableId}`);
      if (!temp) throw gone();
      requirePermission(context, 'change', temp.tableId);
      let notes: PutBack['notes'] = [];
      await this.model.change(locked, {
        publish: 'later',
        confirmed,
        edit: async (current) => {
          const putBack = await this.putBack(db, current, temp);
          const places = temp.places?.filter(({ diagramId }) => may(context.actor, 'change', diagramId)) ?? [];
          notes = putBack.notes;
          const table = tableWithId(putBack.model, temp.tableId);
          const whole = temp.kind === 'table' ? partsOf(typeOfTable(table), table) : [];
          const verbatim = new Set(whole.map(({ object }) => object.id));
          return { model: withPlaces(putBack.model, temp.tableId, places), verbatim };
        },
      });
      const table = await this.model.table(locked, temp.tableId);
      if (temp.kind !== 'table') await publishTable(db, table, temp as OldValues);
      const attribute = table.attributes.find(({ id }) => id === temp.objectId);
      const summary = attribute
        ? `Restored ${counted(temp.lost, 'value')} of ${attribute.name}`
        : `Restored ${table.name}, with ${counted(temp.lost, 'record')}`;
      await audit(locked, {
        kind: 'configuration',
        objectType: table.kind,
        objectId: table.id,
        objectName: table.name,
        summary,
      });
      return { tableId: table.id, message: [`${summary}.`, ...notes].join(' ') };
    });
  }

  /** For a failure whose cause lay outside the definition, or whose loss has grown and is now `confirmed`. */
  publishAgain(context: Context, tableId: number, confirmed: Confirmed = []): Promise<void> {
    requirePrivilege(context, 'design');
    return inTransaction(context, async (locked) => {
      const table = await this.model.table(locked, tableId);
      requirePermission(context, 'change', table);
      const losses = await reviewChange(locked, await this.model.current(locked), table, confirmed);
      if (losses.some((loss) => !loss.confirmed)) throw new DataLossError(losses);
      await auditLosses(locked, [table], losses);
      await forgetPublishFailure(locked.db, table.id);
      await queueActivity(locked, { kind: 'publish', title: table.name, tableId, request: {} });
    });
  }

  /** It looks again under the table's lock, since a publish or the system task may have come first. */
  private async putBack(db: Database, model: Definitions, temp: TempTable): Promise<PutBack> {
    const table = temp.kind === 'table' ? (temp.definition as TableDefinition) : tableWithId(model, temp.tableId);
    await lockShape(db, table);
    const locked = await db.rows(sql`select from millrace.temp_table where id = ${temp.id} for update`);
    if (locked.length === 0) throw gone();
    const restorable = new Map((await deletedTables(db)).map(({ tableId, definition }) => [tableId, definition.name]));
    if (temp.kind === 'table') {
      const back = withOldTable(model, table, restorable);
      const closed = await restrictedAgain(db, back.model, table.id);
      const note = 'What restricted it no longer does, so it now has the same groups under Access Permissions.';
      return closed ? { model: closed, notes: [...back.notes, note] } : back;
    }
    const listed = (await listOldValues(db, table)).find(({ id }) => id === temp.id);
    if (listed?.isCovered) throw new UserError(`${listed.name} has lost more values since. Restore those first.`);
    const grown = (await storedTable(db, table.id)).lastVersion > temp.lastVersion;
    return withOldAttribute(model, temp as OldValues, grown, restorable);
  }
}

function deletedTables(db: Database): Promise<TempTable<TableDefinition>[]> {
  return tempTablesWhere(db, sql`kind = 'table'`);
}

function gone(): NotFoundError {
  return new NotFoundError('Those old values are no longer kept. They have been restored, or have expired.');
}
