import { Controller, Get, Param, Req } from '@nestjs/common';
import type { Request } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { addressOf, STEP_KEY } from '../engine/trace/step.js';
import { Tracer } from '../engine/trace/trace.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { NotFoundError } from '../platform/user-error.js';
import { ID, numberParameter, textParameter } from '../platform/web/parameters.js';
import { Views } from '../platform/web/views.js';
import { PAGE_SIZE, stepView } from './step-view.js';
import { readTrail } from './trail.js';

const MOST_PAGES = 20_000_000;

/** One step of a trace. */
@Controller('tables/:id/trace/:version')
export class TraceController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
  ) {}

  @Get()
  @Requires('view')
  async show(
    @Req() request: Request,
    @Acting() context: Context,
    @Param('id', ID) tableId: number,
    @Param('version') key: string,
  ): Promise<string> {
    if (!STEP_KEY.test(key)) throw new NotFoundError('There is nothing at this address.');
    const { query } = request;
    const [attributeId, pipeId] = [numberParameter(query, 'attribute', 0), numberParameter(query, 'pipe')];
    const offset = ((numberParameter(query, 'page', 1, MOST_PAGES) ?? 1) - 1) * PAGE_SIZE;
    const model = await this.model.current(context);
    const tracer = new Tracer(context, model);
    const address = addressOf(tableId, key);
    const asking = { attributeId, size: PAGE_SIZE, page: pipeId === undefined ? undefined : { pipeId, offset } };
    const followed = await tracer.follow(await tracer.open(address), asking);
    const trail = readTrail(textParameter(query, 'from'));
    const view = stepView({ ...followed, model, actor: context.actor, here: { ...address, attributeId }, trail });
    return this.views.page(request, 'trace/step', view);
  }
}
