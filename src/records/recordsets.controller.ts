import { Controller, Get, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { listRecordsets } from '../engine/recordsets/list.js';
import { planRollback, rollBack } from '../engine/rollback/rollback.js';
import { stillCounting } from '../engine/rollback/still-counting.js';
import { tablesByName, tableWithId } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { UserError } from '../platform/user-error.js';
import { formField } from '../platform/web/fields.js';
import { trigger } from '../platform/web/htmx.js';
import { Views } from '../platform/web/views.js';
import { counted } from '../platform/wording.js';
import { goTo } from '../platform/web/go-to.js';
import { newestFirst } from './newest-first.js';
import { ID, numberParameter } from '../platform/web/parameters.js';
import { recordsetView } from './recordset-view.js';
import { summaryOf } from './table-summary.js';

/** The confirmation carries every previewed id, and must fit in a form. */
const MOST_AT_ONCE = 100_000;
const MOST_LISTED = 50;

@Controller('tables/:id')
export class RecordsetsController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
  ) {}

  @Get('recordsets')
  @Requires('view')
  async list(@Req() request: Request, @Acting() context: Context, @Param('id', ID) id: number): Promise<string> {
    const table = await this.model.table(context, id);
    const beforeId = numberParameter(request.query, 'before');
    const page = await newestFirst(`/tables/${id}/recordsets`, beforeId, (range) => listRecordsets(context, id, range));
    const data = { ...page, table: summaryOf(table), recordsets: page.items.map(recordsetView), most: MOST_AT_ONCE };
    return this.views.page(request, 'records/recordsets', { title: `Recordsets of ${table.name}`, ...data });
  }

  @Get('rollback')
  @Requires('design')
  async preview(@Req() request: Request, @Acting() context: Context, @Param('id', ID) id: number): Promise<string> {
    const model = await this.model.current(context);
    const table = tableWithId(model, id);
    const count = numberParameter(request.query, 'last', 1, MOST_AT_ONCE) ?? 1;
    const { removed, ...outcome } = await planRollback(context, table, count);
    return this.views.page(request, 'records/rollback', {
      title: `Roll back ${table.name}`,
      table: summaryOf(table),
      ...outcome,
      last: count,
      showsLatest: table.defaultDataRange === 'latest',
      recordsets: removed.slice(0, MOST_LISTED).map(recordsetView),
      unlisted: Math.max(0, count - MOST_LISTED),
      previewed: removed.map((recordset) => recordset.id).join(' '),
      stillCounting: await stillCounting(context.db, model, table, removed),
      readers: tablesByName(model).filter(
        (other) => other !== table && other.pipes.some(({ sourceId }) => sourceId === id),
      ),
    });
  }

  @Post('rollback')
  @Requires('design')
  async confirm(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<void> {
    const table = await this.model.table(context, id);
    const previewedIds = formField(request, 'previewed').split(' ').map(Number);
    if (!previewedIds.every((each) => each > 0))
      throw new UserError('Nothing was rolled back: preview the rollback first.');
    const { removed, recordsAfter } = await rollBack(context, table, previewedIds.length, previewedIds);
    trigger(response, {
      toast: `Rolled back ${counted(removed.length, 'recordset')}. ${table.name} now shows ${counted(recordsAfter, 'record')}.`,
    });
    goTo(request, response, `/tables/${id}/recordsets`);
  }
}
