import { pipeline } from 'node:stream/promises';
import { Controller, Get, HttpCode, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import type { Context } from '../platform/context.js';
import { receiveFile, sizeInWords } from '../platform/files/receive-file.js';
import { queryField } from '../platform/web/fields.js';
import { goTo } from '../platform/web/go-to.js';
import { trigger } from '../platform/web/htmx.js';
import { ID, numberParameter } from '../platform/web/parameters.js';
import { Views } from '../platform/web/views.js';
import { sendDownload } from '../records/send-download.js';
import { ManagedFilesService } from './managed-files.service.js';

const PAGE_SIZE = 100;

@Controller('managed-files')
@Requires('edit')
export class ManagedFilesController {
  constructor(
    private readonly views: Views,
    private readonly managed: ManagedFilesService,
  ) {}

  @Get()
  async show(@Req() request: Request, @Acting() context: Context): Promise<string> {
    const tags = await this.managed.tags(context);
    const chosen = tags.find(({ tag }) => tag.toLowerCase() === queryField(request, 'tag').toLowerCase()) ?? tags[0];
    const beforeId = numberParameter(request.query, 'before');
    const found = chosen ? await this.managed.list(context, chosen.tag, { beforeId, limit: PAGE_SIZE + 1 }) : [];
    const files = found.slice(0, PAGE_SIZE).map((file) => ({ ...file, size: sizeInWords(file.size) }));
    const address = addressOf(chosen?.tag ?? '');
    return this.views.page(request, 'collector/managed-files', {
      ...{ title: 'Managed Files', chosen, files, address },
      tags: tags.map((each) => ({ ...each, selected: each === chosen })),
      older: found.length > PAGE_SIZE && `${address}&before=${files.at(-1)?.id}`,
      newest: beforeId && address,
    });
  }

  @Post()
  @HttpCode(200)
  async upload(
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
  ): Promise<string> {
    await this.managed.receive(context, queryField(request, 'tag'), (...where) =>
      receiveFile(request, response, ...where),
    );
    return 'Uploaded. The next run reads it.';
  }

  /** As bytes of no type, so that nothing a user uploaded can run in the portal's origin. */
  @Get(':id')
  async download(@Res() response: Response, @Acting() context: Context, @Param('id', ID) id: number): Promise<void> {
    const { file, content } = await this.managed.open(context, id);
    response.set('Content-Length', String(file.size));
    await sendDownload(response, file.name, 'application/octet-stream', () => pipeline(content, response));
  }

  @Post(':id/remove')
  async remove(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<void> {
    const { name, tag } = await this.managed.remove(context, id);
    trigger(response, { toast: `Removed ${name}.` });
    goTo(request, response, addressOf(tag ?? ''));
  }
}

function addressOf(tag: string): string {
  return `/managed-files?tag=${encodeURIComponent(tag)}`;
}
