import { Controller, Get, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { walkOf } from '../engine/runs/request.js';
import type { Model, Table } from '../engine/model.js';
import { ProblemsError } from '../engine/problem.js';
import { tableWithId } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { Views } from '../platform/web/views.js';
import { goTo } from '../platform/web/go-to.js';
import { ID } from '../platform/web/parameters.js';
import { problemLinks, type ProblemLink } from '../records/problem-links.js';
import { summaryOf } from '../records/table-summary.js';
import { RunsService } from './runs.service.js';

@Controller('tables/:id')
@Requires('design')
export class RunController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
    private readonly runs: RunsService,
  ) {}

  @Post('run')
  async run(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<void> {
    try {
      const activity = await this.runs.queue(context, { tableId: id, force: false });
      goTo(request, response, `/console/${activity.id}`);
    } catch (error) {
      if (!(error instanceof ProblemsError)) throw error;
      goTo(request, response, `/tables/${id}/errors`);
    }
  }

  /** What stops a run. It is a screen of its own, so that it stays beside the tabs and shortens as they are saved. */
  @Get('errors')
  async errors(@Req() request: Request, @Acting() context: Context, @Param('id', ID) id: number): Promise<string> {
    const model = await this.model.current(context);
    const table = tableWithId(model, id);
    return this.views.page(request, 'console/errors', {
      title: `Run ${table.name}`,
      table: summaryOf(table),
      problems: obstacles(model, table),
    });
  }
}

function obstacles(model: Model, table: Table): ProblemLink[] {
  try {
    walkOf(model, { tableId: table.id, force: false });
    return [];
  } catch (error) {
    if (error instanceof ProblemsError) return problemLinks(error);
    throw error;
  }
}
