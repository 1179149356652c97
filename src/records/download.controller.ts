import { Controller, Get, Param, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { select } from '../engine/reading/selection.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { UserError } from '../platform/user-error.js';
import { choiceParameter, ID } from '../platform/web/parameters.js';
import { formatCount } from '../platform/wording.js';
import { EXPORT_FORMAT_NAMES, prepareExport } from './export.js';
import { readGridState } from './grid-state.js';
import { sendDownload } from './send-download.js';

@Controller('tables/:id/download')
export class DownloadController {
  constructor(private readonly model: ModelService) {}

  @Get()
  @Requires('view')
  async download(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<void> {
    const table = await this.model.table(context, id);
    const selection = await select(context, table, readGridState(request.query));
    const format = choiceParameter(request.query, 'format', EXPORT_FORMAT_NAMES) ?? 'csv';
    const { timeZone, tableDownloadLimit } = (await this.model.current(context)).system;
    if (selection.pinned.records > tableDownloadLimit) {
      throw new UserError(
        `The download would have ${formatCount(selection.pinned.records)} records, and the Table Download Limit is ${formatCount(tableDownloadLimit)}. An administrator can raise it in the System Configuration.`,
      );
    }
    const file = await prepareExport(context, selection, format, { timeZone, title: table.name });
    await sendDownload(response, `${table.name}.${file.extension}`, file.mediaType, () => file.writeTo(response));
  }
}
