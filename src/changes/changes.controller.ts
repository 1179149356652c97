import { promisify } from 'node:util';
import { Controller, HttpCode, Param, Post, Req, Res } from '@nestjs/common';
import { json, type Request, type Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { describeSaved } from '../engine/changes/audit-entry.js';
import { ChangesRefusedError } from '../engine/changes/change.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { UserError } from '../platform/user-error.js';
import { trigger } from '../platform/web/htmx.js';
import { ID } from '../platform/web/parameters.js';
import { ChangesService } from './changes.service.js';
import { inPlainSpelling } from './plain-spelling.js';
import { readSave, writeSeen } from './posted-save.js';

/** A pasted block is larger than any form, so it is read here, once the user is known to be an Editor. */
const MOST_MEGABYTES = 32;
const readJson = promisify(json({ limit: `${MOST_MEGABYTES}mb` }));

@Controller('tables/:id')
export class ChangesController {
  constructor(
    private readonly changes: ChangesService,
    private readonly model: ModelService,
  ) {}

  /** The grid's save. A refusal names each cell at fault, and the grid shows it there. */
  @Post('changes')
  @Requires('edit')
  async save(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) tableId: number,
  ): Promise<void> {
    await readJson(request, response).catch(({ type }: { type?: string }) => {
      if (type === 'entity.too.large')
        throw new UserError(`One save can hold up to ${MOST_MEGABYTES} MB. For more, import a file.`);
    });
    const { note, range, changes: typed } = readSave(request.body);
    try {
      const changes = await inPlainSpelling(context, this.model, tableId, typed);
      const saved = await this.changes.saveTable(context, { tableId, range, changes }, note);
      response.status(200).json({ ...saved, message: `${describeSaved(saved)}.` });
    } catch (error) {
      if (!(error instanceof ChangesRefusedError)) throw error;
      const objections = error.objections.map(({ current, ...rest }) => ({
        ...rest,
        current: current && writeSeen(current),
      }));
      response.status(422).json({ message: error.message, objections });
    }
  }

  @Post('auditing')
  @HttpCode(204)
  @Requires('design')
  async turnOnAuditing(
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
    @Param('id', ID) tableId: number,
  ): Promise<void> {
    await this.changes.turnOnAuditing(context, tableId);
    trigger(response, {
      toast: 'Audit Manual Changes is on, so the records can now be changed.',
      'model-changed': true,
    });
  }
}
