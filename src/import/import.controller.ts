import { Controller, Get, HttpCode, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { ActivitiesService, type ActivityReport } from '../console/activities.service.js';
import { activityView, reportView } from '../console/activity-view.js';
import type { Activity } from '../engine/activity/activity.entity.js';
import { isComputed } from '../engine/model.js';
import { tablesByName } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { UserError } from '../platform/user-error.js';
import { formField } from '../platform/web/fields.js';
import { trigger } from '../platform/web/htmx.js';
import { Views } from '../platform/web/views.js';
import { goTo } from '../platform/web/go-to.js';
import { choiceParameter, ID, numberParameter, textParameter } from '../platform/web/parameters.js';
import { MAX_UPLOAD_BYTES, receiveFile, TOO_LARGE } from './receive-file.js';
import { UploadsService, type Destination } from './uploads.service.js';

const RECENT_IMPORTS = 10;

@Controller('import')
@Requires('edit')
export class ImportController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
    private readonly uploads: UploadsService,
    private readonly activities: ActivitiesService,
  ) {}

  @Get()
  async show(@Req() request: Request, @Acting() context: Context): Promise<string> {
    const designs = context.actor.privileges.includes('design');
    const all = tablesByName(await this.model.current(context));
    const tables = all.filter((table) => !isComputed(table) && (designs || table.attributes.length > 0));
    const chosenId = numberParameter(request.query, 'table');
    const recent = await this.activities.ownImports(context, { limit: RECENT_IMPORTS });
    return this.views.page(request, 'import/page', {
      title: 'Import',
      address: chosenId ? `/import?table=${chosenId}` : '/import',
      tables,
      chosen: tables.find(({ id }) => id === chosenId),
      activities: recent.map(activityView),
      limit: { bytes: MAX_UPLOAD_BYTES, message: TOO_LARGE },
    });
  }

  /** The destination is in the address and not the form, so that it is checked before any of the file is stored. */
  @Post()
  @HttpCode(200)
  async upload(
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
  ): Promise<string> {
    const activity = await this.uploads.upload(context, destinationOf(request), (folder) =>
      receiveFile(request, response, folder),
    );
    return this.card(context, queuedReport(activity));
  }

  @Get(':id')
  async progress(
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<string> {
    const report = await this.activities.report(context, id);
    if (report.activity.status === 'complete') trigger(response, { 'model-changed': true });
    return this.card(context, report);
  }

  @Post(':id/answer')
  async answer(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<void> {
    const activity = await this.uploads.answer(
      context,
      await this.activities.find(context, id),
      formField(request, 'reading'),
    );
    if (formField(request, 'show') === 'card')
      response.status(200).send(await this.card(context, queuedReport(activity)));
    else goTo(request, response, `/console/${activity.id}`);
  }

  private async card(context: Context, report: ActivityReport): Promise<string> {
    return this.views.fragment('import/progress', {
      actor: context.actor,
      ...reportView(report, await this.model.current(context)),
      readings: await this.uploads.openReadings(report.activity),
      // The log's last line gives the count, which the card has as its heading.
      notes: report.log.filter(({ level }) => level === 'info').slice(0, -1),
      warnings: report.log.filter(({ level }) => level === 'warning'),
      records: report.recordsets[0]?.records,
    });
  }
}

function queuedReport(activity: Activity): ActivityReport {
  return { activity, steps: [], log: [], recordsets: [], recordsetCount: 0 };
}

function destinationOf({ query }: Request): Destination {
  const tableId = numberParameter(query, 'table');
  const newName = textParameter(query, 'name');
  if (tableId !== undefined && newName === undefined) return { tableId };
  if (tableId !== undefined || newName === undefined)
    throw new UserError('Choose an existing table, or name a new one.');
  return { newName, append: choiceParameter(query, 'range', ['latest', 'all']) === 'all' };
}
