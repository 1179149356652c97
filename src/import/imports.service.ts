import { Injectable } from '@nestjs/common';
import { Activity } from '../engine/activity/activity.entity.js';
import { createActivity, perform, queueActivity, type Asked } from '../engine/activity/perform.js';
import type { Tracker, Watcher } from '../engine/activity/tracker.js';
import { copyRows } from '../engine/importing/copy-rows.js';
import { readableAttributes, UID } from '../engine/model.js';
import { withPublished } from '../engine/publishing/with-published.js';
import { beginRecordset } from '../engine/recordsets/begin.js';
import { completeRecordset } from '../engine/recordsets/complete.js';
import { definitionId } from '../engine/recordsets/definition.js';
import { readTable } from '../formats/read-table.js';
import type { FileAttribute, ReadOptions } from '../formats/table-reader.js';
import {
  tablesByName,
  tableWithId,
  withTable,
  type AttributeDefinition,
  type Definitions,
  type TableDefinition,
} from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import { ATTRIBUTE_TYPE, newObject, TABLE_TYPE, withList } from '../model/object-types.js';
import { newObjectId, newObjectIds } from '../model/store.js';
import { audit } from '../platform/audit/audit.js';
import { requirePrivilege, type Context } from '../platform/context.js';
import type { Database } from '../platform/database/database.js';
import { LOCK_SPACE } from '../platform/database/locks.js';
import { findNamed, nameKey } from '../platform/names.js';
import { sql } from '../platform/sql.js';
import { UserError } from '../platform/user-error.js';
import { counted } from '../platform/wording.js';
import { NAME } from '../property-tab/kinds/simple.js';

export interface ImportRequest {
  readonly path: string;
  readonly fileName: string;
  /** A table of this name is made if there is none. */
  readonly tableName: string;
  /** The table that had this name when the user chose it, or null for a new one. Names can change while a job waits. */
  readonly chosenId?: number | null;
  /** The file must add to the table's records and not replace them. A new table gets the Default Data Range All. */
  readonly append: boolean;
  readonly options: ReadOptions;
}

@Injectable()
export class ImportsService {
  constructor(private readonly model: ModelService) {}

  /** Leaves the import to a worker. What is wrong with the request itself is refused at once. */
  async queue(context: Context, request: ImportRequest): Promise<Activity> {
    return queueActivity(context, await this.ask(context, request));
  }

  /** Imports in this process. */
  async import(context: Context, request: ImportRequest, watcher?: Watcher): Promise<void> {
    await this.perform(context, await createActivity(context, await this.ask(context, request)), watcher);
  }

  /** One transaction holds the new table, its records and the audit entry, so a failure leaves none of them. */
  perform(context: Context, activity: Activity, watcher?: Watcher): Promise<void> {
    const request = activity.request as ImportRequest;
    const choose = (model: Definitions): TableDefinition[] => [destination(context, model, request) ?? []].flat();
    const work = async (tracker: Tracker): Promise<void> => {
      const { table, records } = await this.inTurn(context, tracker, request, () =>
        withPublished(context.db, this.model.source, choose, (model, _tables, db) =>
          this.load({ ...context, db }, tracker, destination(context, model, request), request),
        ),
      );
      await context.db.manager.update(Activity, activity.id, { tableId: table.id });
      await tracker.log('info', `Loaded ${counted(records, 'record')} into ${table.name}.`);
    };
    return perform(context.db, activity.id, work, watcher);
  }

  /** Of several files for a table that has no attributes yet, the first gives it them and the others wait. */
  private async inTurn<T>(
    context: Context,
    tracker: Tracker,
    request: ImportRequest,
    work: () => Promise<T>,
  ): Promise<T> {
    if (destination(context, await this.model.source(context.db), request)?.attributes.length) return work();
    return context.db.transaction(async (turn) => {
      await tracker.attach(turn);
      await turn.execute(
        sql`select pg_advisory_xact_lock(${LOCK_SPACE.firstImport}, hashtext(${nameKey(request.tableName.trim())}))`,
      );
      return work();
    });
  }

  private async ask(context: Context, request: ImportRequest): Promise<Asked> {
    const table = destination(context, await this.model.current(context), request);
    return {
      kind: 'import',
      title: `${request.fileName} into ${table?.name ?? request.tableName.trim()}`,
      tableId: table?.id ?? null,
      request,
    };
  }

  private async load(
    context: Context,
    tracker: Tracker,
    existing: TableDefinition | undefined,
    request: ImportRequest,
  ): Promise<{ table: TableDefinition; records: number }> {
    const { db } = context;
    const { path, fileName, options } = request;
    const declared = existing?.attributes.length ? existing.attributes.filter(({ local }) => !local) : undefined;
    const generatedNames = existing && readableAttributes(existing).includes(UID) ? [UID.name] : [];
    await tracker.attach(db);
    const { loaded, records, firstLine, lastLine, notes, warnings } = await readTable(
      {
        path,
        fileName,
        options,
        attributes: declared,
        generatedNames,
        signal: tracker.signal,
        onProgress: (fraction) => tracker.progress(fraction),
      },
      async ({ attributes: found, rows }) => {
        const attributes = declared ?? (await newAttributes(db, found));
        return { attributes, segmentId: await copyRows(db, attributes, rows) };
      },
    );
    for (const note of notes) await tracker.log('info', note);
    for (const warning of warnings) await tracker.log('warning', warning);
    const table = existing && declared ? existing : await this.define(context, existing, loaded.attributes, request);
    const definition = await definitionId(db, await this.model.source(db), table);
    const recordset = await beginRecordset(context, tracker, {
      tableId: table.id,
      kind: 'import',
      definitionId: definition,
      fileName,
    });
    await completeRecordset(db, table, recordset, {
      segmentId: loaded.segmentId,
      records,
      firstPosition: firstLine,
      lastPosition: lastLine,
      hasSource: false,
    });
    const summary = `Imported ${counted(records, 'record')} from ${fileName}`;
    await audit(context, { kind: 'import', objectType: 'table', objectId: table.id, objectName: table.name, summary });
    tracker.signal.throwIfAborted();
    return { table, records };
  }

  /** Makes the table from the file's columns, or gives them to one that has no attributes yet. */
  private async define(
    context: Context,
    empty: TableDefinition | undefined,
    attributes: readonly AttributeDefinition[],
    request: ImportRequest,
  ): Promise<TableDefinition> {
    const id = empty?.id ?? (await newObjectId(context.db));
    const fresh = newObject<TableDefinition>(TABLE_TYPE, {
      id,
      name: request.tableName.trim(),
      defaultDataRange: request.append ? 'all' : 'latest',
    });
    await this.model.change(context, {
      publish: 'now',
      edit: (model) => {
        const table = empty ? tableWithId(model, id) : fresh;
        if (table.attributes.length > 0)
          throw new UserError(`${table.name} was changed during the import. Import the file again.`);
        return Promise.resolve({ model: withTable(model, withList(table, 'attributes', attributes)) });
      },
    });
    return this.model.table(context, id);
  }
}

/** The existing table that the file goes into, if there is one. */
function destination(
  context: Context,
  model: Definitions,
  { tableName, chosenId, append }: ImportRequest,
): TableDefinition | undefined {
  const name = NAME.safeParse(tableName);
  if (!name.success) throw new UserError(`The table's name ${name.error.issues[0]?.message}`);
  const table = findNamed(tablesByName(model), name.data);
  if (chosenId !== undefined && chosenId !== (table?.id ?? null)) {
    throw new UserError(
      `A table named ${name.data} has been made, renamed or deleted meanwhile. Nothing was imported.`,
    );
  }
  requirePrivilege(context, table?.attributes.length ? 'edit' : 'design');
  if (append && table?.defaultDataRange === 'latest') {
    throw new UserError(
      `The Default Data Range of ${table.name} is Latest, so each import replaces its records. Set it to All to append.`,
    );
  }
  return table;
}

async function newAttributes(db: Database, found: readonly FileAttribute[]): Promise<AttributeDefinition[]> {
  const ids = await newObjectIds(db, found.length);
  return found.map((attribute, position) =>
    newObject<AttributeDefinition>(ATTRIBUTE_TYPE, { ...attribute, id: ids[position] as number }),
  );
}
