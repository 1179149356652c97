import { Controller, Get, Param, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { ProblemsError } from '../engine/problem.js';
import { fileCells } from '../files/file-cells.js';
import type { Context } from '../platform/context.js';
import { NotFoundError } from '../platform/user-error.js';
import { Views } from '../platform/web/views.js';
import { gridAddress, readGridState } from './grid-state.js';
import { gridView } from './grid-view.js';
import { ID } from '../platform/web/parameters.js';
import { problemLinks } from './problem-links.js';
import { RecordsService } from './records.service.js';
import { summaryOf } from './table-summary.js';

@Controller('tables/:id')
export class GridController {
  constructor(
    private readonly views: Views,
    private readonly records: RecordsService,
  ) {}

  /** What is missing is shown as a screen, not a toast: a grid that refreshes must not keep records that have gone. */
  @Get()
  @Requires('view')
  async show(
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<string> {
    const state = readGridState(request.query);
    const grid = await this.records.grid(context, id, state);
    if (!grid || grid.page instanceof NotFoundError) response.status(404);
    if (!grid) return this.views.page(request, 'records/gone', { title: 'Not found' });
    const { model, table, errors, publishing, rolledBack, failedRunId, outOfDate, page } = grid;
    return this.views.page(request, 'records/table', {
      title: table.name,
      table: summaryOf(table),
      address: gridAddress(`/tables/${id}`, state),
      hasAttributes: table.attributes.length > 0,
      errors,
      publishing,
      rolledBack,
      failedRunId,
      outOfDate,
      failure: page instanceof ProblemsError && { message: page.message, problems: problemLinks(page) },
      missing: page instanceof NotFoundError && page.message,
      grid:
        !(page instanceof Error) &&
        gridView({ model, table, actor: context.actor }, state, page, await fileCells(context, model, table, page)),
    });
  }
}
