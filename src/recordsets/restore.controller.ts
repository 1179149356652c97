import { Controller, Get, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { describeOutcome } from '../engine/rollback/outcome.js';
import { previewRestore, restore } from '../engine/rollback/restore.js';
import { tableWithId } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { goTo } from '../platform/web/go-to.js';
import { trigger } from '../platform/web/htmx.js';
import { ID, numberParameter } from '../platform/web/parameters.js';
import { Views } from '../platform/web/views.js';
import { counted } from '../platform/wording.js';
import { orRefusal, previewedIn } from './confirmation.js';
import { recordsetGroups } from './listing.js';

@Controller('tables/:id/restore')
export class RestoreController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
  ) {}

  @Get()
  @Requires('design')
  async preview(@Req() request: Request, @Acting() context: Context, @Param('id', ID) id: number): Promise<string> {
    const model = await this.model.current(context);
    const table = tableWithId(model, id);
    const rollbackId = numberParameter(request.query, 'rollback');
    const { preview, refusal } = await orRefusal(previewRestore(context, model, table, rollbackId));
    return this.views.page(request, 'recordsets/restore', {
      title: `Restore ${table.name}`,
      ...preview,
      refusal,
      address: request.originalUrl,
      back: `/tables/${id}/recordsets`,
      groups: await recordsetGroups(context, model, {
        'What comes back': preview?.restored ?? [],
        'What gives way to a rebuilt recordset again': preview?.swappedOut ?? [],
      }),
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
    const options = { rollbackId: numberParameter(request.query, 'rollback'), previewed: previewedIn(request) };
    const { restored, tables } = await restore(context, model, tableWithId(model, id), options);
    const outcome = tables.filter(({ table }) => table.id === id).map((each) => describeOutcome(each, true));
    trigger(response, { toast: [`Restored ${counted(restored.length, 'recordset')}.`, ...outcome].join(' ') });
    goTo(request, response, `/tables/${id}/recordsets`);
  }
}
