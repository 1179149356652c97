import { Controller, Get, Param, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { select } from '../engine/reading/selection.js';
import { EXPORT_FORMATS } from '../formats/write-table.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { exportRecords } from './export.js';
import { readGridState } from './grid-state.js';
import { ID } from '../platform/web/parameters.js';

/** A download holds a database connection, which a client that has stopped reading must give back. */
const STALLED_MS = 5 * 60_000;
const NOT_IN_FILE_NAMES = /[\\/:*?"<>|\p{Cc}]/gu;
const CLIENT_LEFT: unknown[] = ['ERR_STREAM_PREMATURE_CLOSE', 'ERR_STREAM_UNABLE_TO_PIPE'];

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
    const { extension, mediaType } = EXPORT_FORMATS.csv;
    response.attachment(`${table.name.replace(NOT_IN_FILE_NAMES, '_')}.${extension}`).type(mediaType);
    response.setTimeout(STALLED_MS, () => response.destroy());
    try {
      await exportRecords(context, selection, 'csv', response);
    } catch (error) {
      if (!CLIENT_LEFT.includes((error as NodeJS.ErrnoException).code)) throw error;
    }
  }
}
