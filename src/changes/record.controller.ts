import { Controller, Get, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { describeSaved } from '../engine/changes/audit-entry.js';
import { ChangesRefusedError, type Saved } from '../engine/changes/change.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { formField } from '../platform/web/fields.js';
import { goTo } from '../platform/web/go-to.js';
import { trigger } from '../platform/web/htmx.js';
import { choiceParameter, ID, numberParameter } from '../platform/web/parameters.js';
import { Views } from '../platform/web/views.js';
import { recordAddress } from './addresses.js';
import { ChangesService } from './changes.service.js';
import type { Attempt } from './field-view.js';
import { inPlainSpelling } from './plain-spelling.js';
import { readSeen, typedValues } from './posted-save.js';
import { backOf, listOf, recordForm, viewIn } from './record-form.js';
import { recordView } from './record-view.js';
import { RecordService } from './record.service.js';

const MOST_VERSION = Number.MAX_SAFE_INTEGER - 1;

/** A record's form and its History. */
@Controller('tables/:id/records/:uid')
export class RecordController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
    private readonly records: RecordService,
    private readonly changes: ChangesService,
  ) {}

  @Get()
  @Requires('view')
  show(@Req() request: Request, @Acting() context: Context, @Param('id', ID) id: number): Promise<string> {
    return this.page(request, context, id);
  }

  @Post()
  @Requires('edit')
  async save(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) tableId: number,
  ): Promise<void> {
    const body = request.body as Record<string, unknown> | undefined;
    const [seen, note, values] = [
      readSeen(formField(request, 'seen')),
      formField(request, 'note'),
      typedValues(request),
    ];
    const action = choiceParameter(body, 'action', ['update', 'delete']) ?? 'update';
    const range = choiceParameter(body, 'range', ['latest', 'all']);
    try {
      const changes = await inPlainSpelling(context, this.model, tableId, [{ action, values, ...seen }]);
      done(request, response, await this.changes.saveTable(context, { tableId, range, changes }, note));
    } catch (error) {
      if (!(error instanceof ChangesRefusedError)) throw error;
      response
        .status(422)
        .send(await this.page(request, context, tableId, { values, note, objections: error.objections }));
    }
  }

  @Post('restore')
  @Requires('edit')
  async restore(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) tableId: number,
  ): Promise<void> {
    const version = numberParameter({ version: formField(request, 'version') }, 'version', 1, MOST_VERSION) ?? 0;
    const seen = readSeen(formField(request, 'seen'));
    done(request, response, await this.records.restore(context, tableId, uidOf(request), version, seen));
  }

  private async page(request: Request, context: Context, tableId: number, attempt?: Attempt): Promise<string> {
    const before = numberParameter(request.query, 'before', 1, MOST_VERSION);
    const record = await this.records.open(context, tableId, uidOf(request), before);
    const back = attempt && backOf(request);
    const via = viewIn(request, context, record.table);
    const form = await recordForm(context, record, { attempt, back, via, view: back ? via : undefined });
    if (back) return this.views.fragment('changes/form', form);
    const [list, view] = [listOf(record.table, via), recordView(record, form, before !== undefined, via)];
    return this.views.page(request, 'changes/record', { title: `A record of ${list.name}`, list, ...view });
  }
}

function uidOf(request: Request): number {
  return numberParameter(request.params, 'uid', 1, MOST_VERSION) ?? 0;
}

/** A record that was deleted in place has no page left. */
function done(request: Request, response: Response, saved: Saved): void {
  const viewId = numberParameter(request.query, 'view');
  const list = viewId ? `/views/${viewId}` : `/tables/${saved.tableId}`;
  const isGone = saved.deleted > 0 && saved.recordsetId === null;
  trigger(response, { toast: `${describeSaved(saved)}.` });
  goTo(request, response, backOf(request) ?? (isGone ? list : recordAddress(saved.tableId, uidOf(request), viewId)));
}
