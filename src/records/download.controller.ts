import { Controller, Get, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { readScreen } from '../engine/reading/read-screen.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { choiceParameter } from '../platform/web/parameters.js';
import { EXPORT_FORMAT_NAMES, prepareExport, requireWithinLimit } from './export.js';
import { readAddress, screenAt } from './screens.service.js';
import { sendDownload } from './send-download.js';

@Controller(['tables/:id/download', 'views/:id/download'])
export class DownloadController {
  constructor(private readonly model: ModelService) {}

  /** With `check`, it only says whether the download would be refused: a browser shows no reason for a failed one. */
  @Get()
  @Requires('view')
  async download(@Req() request: Request, @Res() response: Response, @Acting() context: Context): Promise<void> {
    const { place, state } = readAddress(request.originalUrl);
    const format = choiceParameter(request.query, 'format', EXPORT_FORMAT_NAMES) ?? 'csv';
    const model = await this.model.current(context);
    const reading = await readScreen(context, model, screenAt(model, place), state);
    await requireWithinLimit(reading, model.system.tableDownloadLimit);
    const file = await prepareExport(reading, format);
    if (request.query.check !== undefined) return void response.status(204).end();
    await sendDownload(response, `${reading.screen.title}.${file.extension}`, file.mediaType, () =>
      file.writeTo(response),
    );
  }
}
