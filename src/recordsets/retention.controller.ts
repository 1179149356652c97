import { Controller, Get, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { conditionsOf } from '../engine/filter/filter.js';
import { recordsetsWithIds } from '../engine/recordsets/list.js';
import { describePruning, previewPrune, prune } from '../engine/retention/prune.js';
import { idsOf } from '../engine/rollback/member.js';
import { tableWithId } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { goTo } from '../platform/web/go-to.js';
import { trigger } from '../platform/web/htmx.js';
import { ID } from '../platform/web/parameters.js';
import { Views } from '../platform/web/views.js';
import { orRefusal, previewedIn } from './confirmation.js';
import { MOST_LISTED, recordsetViews } from './listing.js';

@Controller('tables/:id/retention')
export class RetentionController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
  ) {}

  @Get()
  @Requires('design')
  async preview(@Req() request: Request, @Acting() context: Context, @Param('id', ID) id: number): Promise<string> {
    const model = await this.model.current(context);
    const table = tableWithId(model, id);
    const { preview, refusal } = await orRefusal(previewPrune(context, model, table));
    const listed = preview?.losses.slice(0, MOST_LISTED) ?? [];
    const recordsets = await recordsetViews(context, model, await recordsetsWithIds(context, idsOf(listed)));
    return this.views.page(request, 'recordsets/retention', {
      title: `Retention of ${table.name}`,
      ...preview,
      refusal,
      table,
      settings: [
        ['Keep for N Days', table.keepDays],
        ['Keep for X Recordsets', table.keepRecordsets],
        ['Keep Superseded for N Days', table.keepSupersededDays],
        ['Keep Superseded for X Recordsets', table.keepSupersededRecordsets],
        ['Apply Delete Filter', conditionsOf(table.deleteFilter).length > 0 ? 'Yes' : null],
      ].flatMap(([label, value]) => (value === null ? [] : { label, value })),
      total: preview && preview.active + preview.superseded,
      recordsets: recordsets.map((recordset, position) => ({ ...recordset, ...listed[position] })),
      unlisted: (preview?.losses.length ?? 0) - listed.length,
      address: request.path,
      back: `/tables/${id}/recordsets`,
    });
  }

  @Post()
  @Requires('design')
  async confirm(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<void> {
    const model = await this.model.current(context);
    const table = tableWithId(model, id);
    const pruning = await prune(context, model, table, previewedIn(request));
    trigger(response, { toast: `Deleted ${describePruning(table, pruning)}.` });
    goTo(request, response, `/tables/${id}/recordsets`);
  }
}
