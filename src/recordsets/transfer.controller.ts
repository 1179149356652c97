import { Controller, Get, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { transfer, type TransferRequest } from '../engine/transfer/transfer.js';
import { tablesByName, tableWithId } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { UserError } from '../platform/user-error.js';
import { goTo } from '../platform/web/go-to.js';
import { trigger } from '../platform/web/htmx.js';
import { choiceParameter, ID, numberParameter } from '../platform/web/parameters.js';
import { Views } from '../platform/web/views.js';
import { counted } from '../platform/wording.js';
import { orRefusal, previewedIn } from './confirmation.js';
import { recordsetGroups } from './listing.js';

@Controller('tables/:id/recordsets/:recordsetId/copy')
export class TransferController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
  ) {}

  @Get()
  @Requires('design')
  async preview(
    @Req() request: Request,
    @Acting() context: Context,
    @Param('id', ID) id: number,
    @Param('recordsetId', ID) recordsetId: number,
  ): Promise<string> {
    const model = await this.model.current(context);
    const table = tableWithId(model, id);
    const asked = askedIn(request, id, recordsetId);
    const { preview, refusal } = asked
      ? await orRefusal(transfer(context, this.model.source, asked, { preview: true }))
      : {};
    return this.views.page(request, 'recordsets/transfer', {
      title: `Copy or move recordset ${recordsetId} of ${table.name}`,
      ...preview,
      ...asked,
      refusal,
      path: request.path,
      address: request.originalUrl,
      back: `/tables/${id}/recordsets`,
      targets: tablesByName(model).filter(
        (other) => other !== table && !other.holdsFiles && !other.collects && other.storageType !== 'inMemory',
      ),
      groups: await recordsetGroups(context, model, {
        'What was built from it, and stays out of date': preview?.outdated ?? [],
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
    @Param('recordsetId', ID) recordsetId: number,
  ): Promise<void> {
    const asked = askedIn(request, id, recordsetId);
    if (!asked) throw new UserError('Choose a table first.');
    const { records } = await transfer(context, this.model.source, asked, { previewed: previewedIn(request) });
    trigger(response, { toast: `${asked.move ? 'Moved' : 'Copied'} ${counted(records, 'record')}.` });
    goTo(request, response, `/tables/${asked.targetId}/recordsets`);
  }
}

function askedIn({ query }: Request, tableId: number, recordsetId: number): TransferRequest | undefined {
  const targetId = numberParameter(query, 'to');
  const move = choiceParameter(query, 'how', ['copy', 'move']) === 'move';
  return targetId === undefined ? undefined : { tableId, recordsetId, targetId, move };
}
