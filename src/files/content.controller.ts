import { Controller, Get, Param, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import type { Context } from '../platform/context.js';
import { ID, numberParameter } from '../platform/web/parameters.js';
import { Views } from '../platform/web/views.js';
import { displayView } from './file-views.js';
import { FilesService } from './files.service.js';
import { sendFile } from './send-file.js';

/** As many letters as fit on a placeholder. */
const EXTENSION_SHOWN = 4;

export function uidOf(request: Request): number {
  return numberParameter(request.params, 'uid', 0, Number.MAX_SAFE_INTEGER) ?? 0;
}

/** One file: its bytes, its thumbnail and its File Display. */
@Controller()
@Requires('view')
export class ContentController {
  constructor(
    private readonly views: Views,
    private readonly files: FilesService,
  ) {}

  @Get('files/:id/:uid/:name')
  async content(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) tableId: number,
  ): Promise<void> {
    await sendFile(
      request,
      response,
      await this.files.open(context, tableId, uidOf(request)),
      'download' in request.query,
    );
  }

  /** Always a picture, so that a grid can draw a UID without looking it up. */
  @Get('tables/:id/files/:uid/thumbnail')
  async thumbnail(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) tableId: number,
  ): Promise<void> {
    const file = await this.files.find(context, tableId, uidOf(request));
    if (file?.thumbnail) return void response.type('webp').send(file.thumbnail);
    const letters = Array.from(file?.extension?.toUpperCase() ?? '')
      .slice(0, EXTENSION_SHOWN)
      .join('');
    response.type('svg').send(this.views.fragment('files/placeholder', { letters, isGone: !file }));
  }

  @Get('tables/:id/files/:uid/display')
  async display(@Req() request: Request, @Acting() context: Context, @Param('id', ID) id: number): Promise<string> {
    const file = await this.files.find(context, id, uidOf(request));
    return this.views.fragment('files/display', { uid: uidOf(request), file: file && (await displayView(file)) });
  }
}
