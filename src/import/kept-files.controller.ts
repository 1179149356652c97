import { pipeline } from 'node:stream/promises';
import { Controller, Get, Param, Res } from '@nestjs/common';
import type { Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import type { Context } from '../platform/context.js';
import { ID } from '../platform/web/parameters.js';
import { sendDownload } from '../records/send-download.js';
import { ImportsService, type KeptFile } from './imports.service.js';

@Controller('tables/:id/recordsets/:recordsetId')
@Requires('view')
export class KeptFilesController {
  constructor(private readonly imports: ImportsService) {}

  @Get('original')
  async original(
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) tableId: number,
    @Param('recordsetId', ID) recordsetId: number,
  ): Promise<void> {
    await send(response, await this.imports.keptFile(context, { tableId, recordsetId }, 'original'));
  }

  @Get('rejected')
  async rejected(
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) tableId: number,
    @Param('recordsetId', ID) recordsetId: number,
  ): Promise<void> {
    await send(response, await this.imports.keptFile(context, { tableId, recordsetId }, 'rejected'));
  }
}

/** As bytes of no type, so that nothing a user uploaded can run in the portal's origin. */
function send(response: Response, { fileName, size, content }: KeptFile): Promise<void> {
  if (size !== undefined) response.set('Content-Length', String(size));
  return sendDownload(response, fileName, 'application/octet-stream', () => pipeline(content, response));
}
