import { Controller, Get, Param, Req } from '@nestjs/common';
import type { Request } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { listRecordsets, recordsetsWithIds } from '../engine/recordsets/list.js';
import { findRollback, latestRollback } from '../engine/rollback/ledger.js';
import { importFilesOf } from '../import/import-files.js';
import { tableWithId } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { NotFoundError } from '../platform/user-error.js';
import { ID, numberParameter } from '../platform/web/parameters.js';
import { Views } from '../platform/web/views.js';
import { newestFirst } from '../records/newest-first.js';
import { summaryOf } from '../records/table-summary.js';
import { readViews } from './reads.js';
import { recordsetViews } from './listing.js';

@Controller('tables/:id/recordsets')
export class RecordsetsController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
  ) {}

  @Get()
  @Requires('view')
  async list(@Req() request: Request, @Acting() context: Context, @Param('id', ID) id: number): Promise<string> {
    const model = await this.model.current(context);
    const table = tableWithId(model, id);
    const page = await newestFirst(`/tables/${id}/recordsets`, numberParameter(request.query, 'before'), (range) =>
      listRecordsets(context, id, { ...range, deleted: true }),
    );
    return this.views.page(request, 'recordsets/list', {
      title: `Recordsets of ${table.name}`,
      ...page,
      table: summaryOf(table),
      recordsets: await recordsetViews(context, model, page.items),
      canRestore: (await latestRollback(context.db, id))?.lostTo === null,
      deletes: !table.retainAll,
    });
  }

  @Get(':recordsetId')
  @Requires('view')
  async show(
    @Req() request: Request,
    @Acting() context: Context,
    @Param('id', ID) id: number,
    @Param('recordsetId', ID) recordsetId: number,
  ): Promise<string> {
    const model = await this.model.current(context);
    const table = tableWithId(model, id);
    const [recordset] = await recordsetsWithIds(context, [recordsetId]);
    if (recordset?.tableId !== id) throw new NotFoundError(`${table.name} has no recordset ${recordsetId}.`);
    return this.views.page(request, 'recordsets/recordset', {
      title: `Recordset ${recordsetId} of ${table.name}`,
      table: summaryOf(table),
      recordset: (await recordsetViews(context, model, [recordset]))[0],
      rollback: recordset.rollbackId !== null && (await findRollback(context.db, recordset.rollbackId)),
      files: (await importFilesOf(context.db, [recordsetId]))[0],
      reads: await readViews(context, model, recordset),
    });
  }
}
