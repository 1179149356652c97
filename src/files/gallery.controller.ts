import { Controller, Get, HttpCode, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { parseValue } from '../formats/parse-value.js';
import { FILE } from '../engine/files/file-attributes.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { receiveFile } from '../platform/files/receive-file.js';
import { UserError } from '../platform/user-error.js';
import { trigger } from '../platform/web/htmx.js';
import { ID, numberParameter, textParameter } from '../platform/web/parameters.js';
import { Views } from '../platform/web/views.js';
import { quoted } from '../platform/wording.js';
import { summaryOf } from '../records/table-summary.js';
import { uidOf } from './content.controller.js';
import { fileRecords, fileTableIn } from './file-records.js';
import { dropZone, tileView } from './file-views.js';
import { FilesService } from './files.service.js';
import { UploadingService, type Arrival, type Uploaded } from './uploading.service.js';

const TILES_SHOWN = 60;

/** A file table's files, or one folder's: as a screen, and as the tiles that any File Gallery loads. */
@Controller('tables/:id/files')
export class GalleryController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
    private readonly files: FilesService,
    private readonly uploading: UploadingService,
  ) {}

  @Get()
  @Requires('view')
  async show(@Req() request: Request, @Acting() context: Context, @Param('id', ID) id: number): Promise<string> {
    const model = await this.model.current(context);
    const [table, folderId] = [fileTableIn(model, id), folderOf(request)];
    return this.views.page(request, 'files/page', {
      title: table.name,
      table: summaryOf(table),
      folderId,
      zone: dropZone(model, table, context.actor),
    });
  }

  @Get('tiles')
  @Requires('view')
  async tiles(@Req() request: Request, @Acting() context: Context, @Param('id', ID) id: number): Promise<string> {
    fileTableIn(await this.model.current(context), id);
    const [folderId, before] = [
      folderOf(request),
      numberParameter(request.query, 'before', 1, Number.MAX_SAFE_INTEGER),
    ];
    const found = await fileRecords(context, id, { folderId, before }, TILES_SHOWN + 1);
    const last = found.length > TILES_SHOWN && found[TILES_SHOWN - 1];
    return this.views.fragment('files/tiles', {
      actor: context.actor,
      tiles: found.slice(0, TILES_SHOWN).map(tileView),
      showsFolders: folderId === undefined,
      more: last && `/tables/${id}/files/tiles?before=${last.uid}${folderId ? `&folder=${folderId}` : ''}`,
    });
  }

  /** One file a request, so that each has its own progress and its own failure. The next names this one's folder. */
  @Post()
  @HttpCode(200)
  @Requires('edit')
  async upload(
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<Uploaded | undefined> {
    const arrival: Arrival = (store, key, mostBytes) => receiveFile(request, response, store, key, mostBytes);
    return (await this.uploading.upload(context, id, [arrival], { folderId: folderOf(request) }))[0];
  }

  @Post(':uid/delete')
  @HttpCode(204)
  @Requires('edit')
  async delete(
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<void> {
    const { name } = await this.files.delete(context, id, uidOf(request));
    trigger(response, { toast: `Deleted ${name}.`, 'file-deleted': true });
  }
}

function folderOf(request: Request): string | undefined {
  const text = textParameter(request.query, 'folder');
  if (!text) return undefined;
  const parsed = parseValue(text, FILE.folderId, 'UTC');
  if ('reason' in parsed) throw new UserError(`The Folder Id ${quoted(text)} ${parsed.reason}.`);
  return parsed.value ?? undefined;
}
