import { Controller, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import type { Context } from '../platform/context.js';
import { goTo } from '../platform/web/go-to.js';
import { trigger } from '../platform/web/htmx.js';
import { ID } from '../platform/web/parameters.js';
import { TaskPlansService } from './task-plans.service.js';

@Controller('task-plans/:id')
@Requires('design')
export class TaskPlanController {
  constructor(private readonly plans: TaskPlansService) {}

  @Post('run')
  async run(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<void> {
    goTo(request, response, `/console/${(await this.plans.queue(context, id)).id}`);
  }

  @Post('clear')
  async clear(@Res() response: Response, @Acting() context: Context, @Param('id', ID) id: number): Promise<void> {
    await this.plans.clearSuspension(context, id);
    trigger(response, { toast: 'The plan is no longer suspended.', 'model-changed': true });
    response.status(204).end();
  }
}
