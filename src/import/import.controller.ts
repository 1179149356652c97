import { Controller, Get, HttpCode, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { ActivitiesService } from '../console/activities.service.js';
import { activityView } from '../console/activity-heading.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { formField } from '../platform/web/fields.js';
import { goTo } from '../platform/web/go-to.js';
import { trigger } from '../platform/web/htmx.js';
import { ID, numberParameter } from '../platform/web/parameters.js';
import { Views } from '../platform/web/views.js';
import { cardHeading, ImportCardsService } from './import-cards.service.js';
import { newFileKey } from '../platform/files/file-store.js';
import { IMPORTS_DIRECTORY } from './import-files.js';
import { receiveFile, sizeInWords, tooLarge } from '../platform/files/receive-file.js';
import { mostUploadBytes, offeredTables, UploadsService } from './uploads.service.js';

const RECENT_IMPORTS = 10;

@Controller('import')
@Requires('edit')
export class ImportController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
    private readonly uploads: UploadsService,
    private readonly cards: ImportCardsService,
    private readonly activities: ActivitiesService,
  ) {}

  @Get()
  async show(@Req() request: Request, @Acting() context: Context): Promise<string> {
    const model = await this.model.current(context);
    const tables = offeredTables(context, model);
    const chosenId = numberParameter(request.query, 'table');
    const recent = await this.activities.ownImports(context, { limit: RECENT_IMPORTS });
    const bytes = mostUploadBytes(model);
    return this.views.page(request, 'import/page', {
      title: 'Import',
      address: chosenId ? `/import?table=${chosenId}` : '/import',
      tables,
      chosen: tables.find(({ id }) => id === chosenId),
      uploads: (await this.uploads.own(context)).map(cardHeading),
      activities: recent.map(activityView),
      limit: { bytes, size: sizeInWords(bytes), message: tooLarge(bytes) },
    });
  }

  /** Answers as soon as the file is stored, with a card that asks for its preview. */
  @Post()
  @HttpCode(200)
  async upload(
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
  ): Promise<string> {
    const upload = await this.uploads.upload(context, numberParameter(request.query, 'table'), (store, mostBytes) =>
      receiveFile(request, response, store, newFileKey(IMPORTS_DIRECTORY), mostBytes),
    );
    return this.views.fragment('import/waiting', cardHeading(upload));
  }

  @Get(':id')
  async progress(
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<string> {
    const report = await this.activities.report(context, id);
    if (report.activity.status === 'complete') trigger(response, { 'model-changed': true });
    return this.cards.ofActivity(context, report);
  }

  /** From the console. On the Import screen an answer is one of the preview's choices. */
  @Post(':id/answer')
  async answer(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<void> {
    const asked = await this.activities.find(context, id);
    const activity = await this.uploads.answer(context, asked, formField(request, 'reading'));
    goTo(request, response, `/console/${activity.id}`);
  }
}
