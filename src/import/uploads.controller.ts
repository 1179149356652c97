import { Controller, Get, HttpCode, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { ActivitiesService } from '../console/activities.service.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { UserError } from '../platform/user-error.js';
import { formField } from '../platform/web/fields.js';
import { ID } from '../platform/web/parameters.js';
import { postedChoices } from './choices-form.js';
import { ImportCardsService } from './import-cards.service.js';
import type { ImportChoices } from './import-request.js';
import type { Upload } from './upload-rows.js';
import { UploadsService } from './uploads.service.js';

@Controller('import/uploads/:id')
@Requires('edit')
export class UploadsController {
  constructor(
    private readonly model: ModelService,
    private readonly uploads: UploadsService,
    private readonly cards: ImportCardsService,
    private readonly activities: ActivitiesService,
  ) {}

  @Get()
  async show(@Acting() context: Context, @Param('id', ID) id: number): Promise<string> {
    return this.cards.ofUpload(context, await this.uploads.find(context, id));
  }

  /** Keeps the form's choices and previews the file with them or, from the Import button, imports it. */
  @Post()
  @HttpCode(200)
  async choose(
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<string> {
    let upload = await this.uploads.find(context, id);
    try {
      const isSameTable = (choices: ImportChoices): boolean => choices.chosenId === upload.choices.chosenId;
      const posted = postedChoices(request, upload.choices);
      // What a file will do to a table is seen before it is done, so a change of table only previews.
      const imports = formField(request, 'action') === 'import' && isSameTable(posted);
      upload = await this.uploads.choose(context, id, isSameTable(posted) ? posted : await this.moved(context, posted));
      if (!imports) return await this.cards.ofUpload(context, upload);
      const report = await this.activities.report(context, await this.uploads.start(context, id));
      return await this.cards.ofActivity(context, report);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      response.status(422);
      return this.cards.ofUpload(context, upload, error.message);
    }
  }

  @Post('remove')
  @HttpCode(200)
  async remove(@Acting() context: Context, @Param('id', ID) id: number): Promise<string> {
    await this.uploads.remove(context, id);
    return '';
  }

  private async moved(context: Context, choices: ImportChoices): Promise<Upload['choices']> {
    const table = choices.chosenId ? await this.model.table(context, choices.chosenId) : undefined;
    return { ...choices, force: false, forget: false, ...(await this.uploads.proposed(context, table)) };
  }
}
