import { Controller, Get, HttpCode, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../../access/guard.js';
import { storedReaders } from '../../engine/runs/sources.js';
import { AmbiguousFileError } from '../../formats/ambiguous-file-error.js';
import { ModelService } from '../../model/model.service.js';
import type { Context } from '../../platform/context.js';
import { sizeInWords } from '../../platform/files/receive-file.js';
import { isNumber, SCALAR_TYPES } from '../../platform/value-type.js';
import { formField } from '../../platform/web/fields.js';
import { goTo } from '../../platform/web/go-to.js';
import { trigger } from '../../platform/web/htmx.js';
import { ID } from '../../platform/web/parameters.js';
import { Views } from '../../platform/web/views.js';
import { collectorWithId } from '../find.js';
import { headingOf } from '../heading.js';
import { CollectorPreviewsService, missingColumns, needsAttributes } from './collector-previews.service.js';
import { trialInputs, type Trial } from './trial.js';

@Controller('collectors/:id')
@Requires('design')
export class CollectorPreviewController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
    private readonly previews: CollectorPreviewsService,
  ) {}

  /** The page asks for the Preview itself, since a source may be slow. */
  @Get()
  async show(@Req() request: Request, @Acting() context: Context, @Param('id', ID) id: number): Promise<string> {
    const model = await this.model.current(context);
    const collector = collectorWithId(model, id);
    const inputs = trialInputs(model, collector);
    return this.views.page(request, 'collector/preview', { ...headingOf(model, collector), inputs, isPreview: true });
  }

  /** For the tab's button, which saves first. */
  @Post('show')
  open(@Req() request: Request, @Res() response: Response, @Param('id', ID) id: number): void {
    goTo(request, response, `/collectors/${id}`);
  }

  @Post('preview')
  @HttpCode(200)
  async preview(@Req() request: Request, @Acting() context: Context, @Param('id', ID) id: number): Promise<string> {
    const seen = await this.previews.preview(context, id, await this.trialOf(request, context, id));
    const model = await this.model.current(context);
    const collector = collectorWithId(model, id);
    const { columns, rows, problem, files } = seen;
    const missing = missingColumns(collector, columns);
    const doubt = problem instanceof AmbiguousFileError && problem.option in collector ? problem : undefined;
    return this.views.fragment('collector/seen', {
      ...seen,
      id,
      problem: problem && { message: problem.message, details: problem.details },
      readings: doubt?.readings.map(({ label, value }) => ({ label, values: { option: doubt.option, value } })),
      columns: columns.map((column) => ({
        name: column.name,
        typeLabel: SCALAR_TYPES[column.type].label,
        isNumber: isNumber(column.type),
        isNew: collector.attributes.length > 0 && missing.includes(column),
      })),
      rows: rows.map((row) =>
        row.map((text, at) => ({ text, isNull: text === null, isNumber: isNumber(columns[at]?.type ?? 'string') })),
      ),
      files: files?.first.map((file) => ({ ...file, size: sizeInWords(file.size) })),
      moreFiles: files && files.count - files.first.length,
      missing: missing.length,
      offersTable: storedReaders(model, collector).length === 0 && (columns.length > 0 || !needsAttributes(collector)),
    });
  }

  @Post('attributes')
  async attributes(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<void> {
    await this.previews.adopt(context, id, await this.trialOf(request, context, id));
    trigger(response, { toast: 'The attributes were added.', 'model-changed': true });
    response.status(204).end();
  }

  @Post('table')
  async table(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<void> {
    const table = await this.previews.adopt(
      context,
      id,
      await this.trialOf(request, context, id),
      formField(request, 'name'),
    );
    trigger(response, { toast: `${table.name} was made. Run Analysis fills it.`, 'model-changed': true });
    goTo(request, response, `/tables/${table.id}`);
  }

  @Post('answer')
  async answer(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<void> {
    await this.previews.answer(context, id, formField(request, 'option'), formField(request, 'value'));
    trigger(response, { toast: 'The choice was kept, for every later run.', 'model-changed': true });
    response.status(204).end();
  }

  private async trialOf(request: Request, context: Context, id: number): Promise<Trial> {
    const model = await this.model.current(context);
    const inputs = trialInputs(model, collectorWithId(model, id));
    return Object.fromEntries(inputs.map(({ name }, at) => [name, formField(request, `trial-${at}`)]));
  }
}
