import { Controller, Get, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import type { Model } from '../engine/model.js';
import { ProblemsError } from '../engine/problem.js';
import { changesAtRisk, type ChangesAtRisk } from '../engine/runs/foresee.js';
import { walkOf, type RunRequest } from '../engine/runs/request.js';
import { tableWithId } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { formField, queryField } from '../platform/web/fields.js';
import { goTo } from '../platform/web/go-to.js';
import { ID } from '../platform/web/parameters.js';
import { Views } from '../platform/web/views.js';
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

  /** A run that would replace manual changes goes ahead only if the form says that the user has seen how many. */
  @Post('run')
  async run(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<void> {
    const model = await this.model.current(context);
    const asked = requestFor(tableWithId(model, id).id, (name) => formField(request, name));
    if (obstacles(model, asked).length > 0) return goTo(request, response, `/tables/${id}/errors`);
    const atRisk = await changesAtRisk(context.db, model, asked);
    if (atRisk.length > 0 && formField(request, 'seen') !== stampOf(atRisk)) {
      const query = new URLSearchParams({ force: asked.force ? 'on' : '', from: asked.from ?? '' });
      return goTo(request, response, `/tables/${id}/run?${query.toString()}`);
    }
    goTo(request, response, `/console/${(await this.runs.queue(context, asked)).id}`);
  }

  /** Force and Re-run From, with the manual changes that the run would replace. */
  @Get('run')
  async options(@Req() request: Request, @Acting() context: Context, @Param('id', ID) id: number): Promise<string> {
    const model = await this.model.current(context);
    const table = tableWithId(model, id);
    const asked = requestFor(id, (name) => queryField(request, name));
    if (obstacles(model, asked).length > 0) return this.errors(request, context, id);
    const atRisk = await changesAtRisk(context.db, model, asked);
    return this.views.page(request, 'run/options', {
      ...asked,
      title: `Run ${table.name}`,
      table: summaryOf(table),
      hasFeeders: walkOf(model, asked).tables.length > 1,
      hasPeriods: table.period !== 'transactional',
      atRisk,
      seen: stampOf(atRisk),
    });
  }

  /** What stops a run. It is a screen of its own, so that it stays beside the tabs and shortens as they are saved. */
  @Get('errors')
  async errors(@Req() request: Request, @Acting() context: Context, @Param('id', ID) id: number): Promise<string> {
    const model = await this.model.current(context);
    const table = tableWithId(model, id);
    return this.views.page(request, 'console/errors', {
      title: `Run ${table.name}`,
      table: summaryOf(table),
      problems: obstacles(model, { tableId: id, force: false }),
    });
  }
}

function requestFor(tableId: number, field: (name: string) => string): RunRequest {
  return { tableId, force: field('force') !== '', from: field('from') || undefined };
}

function stampOf(atRisk: readonly ChangesAtRisk[]): string {
  return atRisk.map(({ table, changes }) => `${table.id}:${changes}`).join();
}

function obstacles(model: Model, request: RunRequest): ProblemLink[] {
  try {
    walkOf(model, request);
    return [];
  } catch (error) {
    if (error instanceof ProblemsError) return problemLinks(error);
    throw error;
  }
}
