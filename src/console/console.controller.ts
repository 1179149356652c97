import { Controller, Get, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { cancelActivity } from '../engine/activity/cancel.js';
import { UploadsService } from '../import/uploads.service.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { isHtmx, trigger } from '../platform/web/htmx.js';
import { Views } from '../platform/web/views.js';
import { newestFirst } from '../records/newest-first.js';
import { choiceParameter, ID, numberParameter } from '../platform/web/parameters.js';
import { ActivitiesService } from './activities.service.js';
import { activityView } from './activity-heading.js';
import { reportView } from './activity-view.js';
import { addressOf, searchOf, searchView } from './search.js';

@Controller('console')
export class ConsoleController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
    private readonly activities: ActivitiesService,
    private readonly uploads: UploadsService,
  ) {}

  @Get()
  @Requires('design')
  async list(@Req() request: Request, @Acting() context: Context): Promise<string> {
    const beforeId = numberParameter(request.query, 'before');
    const search = searchOf(request);
    const page = await newestFirst(addressOf(search), beforeId, (range) =>
      this.activities.list(context, range, search),
    );
    return this.views.page(request, 'console/list', {
      title: 'Console',
      ...page,
      ...searchView(search),
      address: addressOf(search, beforeId),
      activities: page.items.map(activityView),
      unfinished: page.items.some(({ finishedAt }) => finishedAt === null),
    });
  }

  /** The service admits Designers, who need not be able to edit, and the Editor whose import it is. */
  @Get(':id')
  @Requires('view')
  async show(
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<string> {
    const level = choiceParameter(request.query, 'level', ['error', 'warning']);
    const report = await this.activities.report(context, id, level);
    const { activity } = report;
    // A plan's open tab shows its runs, and whether it is suspended.
    const planEnded = activity.kind === 'taskPlan' && activity.finishedAt !== null;
    if (planEnded || (activity.kind === 'import' && activity.status === 'complete'))
      trigger(response, { 'model-changed': true });
    const model = await this.model.current(context);
    return this.views.page(request, 'console/activity', {
      title: activity.title,
      ...reportView(report, model, context.actor),
      exports: await this.activities.exports(context, model, activity),
      level,
      address: `/console/${id}${level ? `?level=${level}` : ''}`,
      readings: await this.uploads.openReadings(activity),
    });
  }

  @Get(':id/log')
  @Requires('view')
  async log(@Res() response: Response, @Acting() context: Context, @Param('id', ID) id: number): Promise<void> {
    const text = await this.activities.logText(context, id);
    response.attachment(`log-${id}.txt`).send(text);
  }

  /** Whatever shows the activity is polling, and so shows the outcome. */
  @Post(':id/cancel')
  @Requires('view')
  async cancel(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<void> {
    await cancelActivity(context, await this.activities.find(context, id));
    if (isHtmx(request)) response.status(204).end();
    else response.redirect(303, `/console/${id}`);
  }
}
