import { Controller, Get, HttpCode, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { EXPORT_FORMATS } from '../formats/write-table.js';
import type { Definitions } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { NotFoundError } from '../platform/user-error.js';
import { trigger } from '../platform/web/htmx.js';
import { ID } from '../platform/web/parameters.js';
import { Views } from '../platform/web/views.js';
import { exportAudit } from './export.js';
import { restoreField } from './restore.js';
import { addressOf, isEntryId, searchOf } from './search-parameters.js';
import { AUDIT_KINDS, kindsFor, searchAudit, type FoundEntry } from './search.js';

const PAGE_ENTRIES = 50;
const CHANGES_SHOWN = 6;
const CLIENT_LEFT: unknown[] = ['ERR_STREAM_PREMATURE_CLOSE', 'ERR_STREAM_UNABLE_TO_PIPE'];

@Controller('audit')
@Requires('design')
export class AuditController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
  ) {}

  @Get()
  async list(@Req() request: Request, @Acting() context: Context): Promise<string> {
    const search = searchOf(request, context.actor);
    const found = await searchAudit(context, search, { entries: PAGE_ENTRIES + 1, changes: CHANGES_SHOWN });
    const entries = found.slice(0, PAGE_ENTRIES);
    const model = await this.model.current(context);
    const whole = { ...search, before: undefined };
    return this.views.page(request, 'audit/list', {
      title: 'Audit',
      search,
      isFiltered: Object.values(search).some(Boolean),
      kinds: kindsFor(context.actor).map((value) => ({
        value,
        label: AUDIT_KINDS[value].label,
        selected: value === search.kind,
      })),
      entries: entries.map((entry) => ({
        ...entry,
        sort: AUDIT_KINDS[entry.kind],
        tableId: liveTableOf(model, entry),
      })),
      download: addressOf('/audit/download', whole),
      newest: search.before && addressOf('/audit', whole),
      older: found.length > PAGE_ENTRIES && addressOf('/audit', { ...search, before: entries.at(-1)?.id }),
    });
  }

  @Get('download')
  async download(@Req() request: Request, @Res() response: Response, @Acting() context: Context): Promise<void> {
    const search = searchOf(request, context.actor);
    const { system } = await this.model.current(context);
    response.attachment('audit.csv').type(EXPORT_FORMATS.csv.mediaType);
    try {
      await exportAudit(context, search, system.timeZone, response);
    } catch (error) {
      if (!CLIENT_LEFT.includes((error as NodeJS.ErrnoException).code)) throw error;
    }
  }

  @Post(':entry/restore/:position')
  @HttpCode(204)
  async restore(
    @Param('entry') entry: string,
    @Param('position', ID) position: number,
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
  ): Promise<void> {
    if (!isEntryId(entry)) throw new NotFoundError('There is no such change to restore.');
    const { label } = await restoreField(context, this.model, entry, position);
    trigger(response, { 'model-changed': true, toast: `Restored ${label}.` });
  }
}

function liveTableOf(model: Definitions, { objectType, objectId }: FoundEntry): number | undefined {
  return ['table', 'file-table'].includes(objectType ?? '') && objectId !== null
    ? model.tables.get(objectId)?.id
    : undefined;
}
