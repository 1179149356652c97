import { Controller, Get, HttpCode, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Public, Requires } from '../access/guard.js';
import type { Context } from '../platform/context.js';
import { UserError } from '../platform/user-error.js';
import { formField } from '../platform/web/fields.js';
import { trigger } from '../platform/web/htmx.js';
import { Views } from '../platform/web/views.js';
import { ModelFileService } from './model-file.service.js';
import { PlanChangedError, PlansService, type ModelFile } from './plans.service.js';
import { receiveModelFile } from './receive.js';
import { modelFileSchemaText } from './schema.js';

/** The browser holds the file between the plan and its confirmation, and sends it twice. */
@Controller('model-file')
@Requires('design')
export class ModelFileController {
  private readonly schemaText = modelFileSchemaText();

  constructor(
    private readonly views: Views,
    private readonly files: ModelFileService,
    private readonly plans: PlansService,
  ) {}

  @Get()
  page(@Req() request: Request): string {
    return this.views.page(request, 'model-file/page', { title: 'Model file' });
  }

  @Get('download')
  async download(@Res() response: Response, @Acting() context: Context): Promise<void> {
    const text = await this.files.dump(context);
    response.attachment('model.yaml').send(text);
  }

  /** An editor fetches it without signing in. It is the same for every installation, and tells nothing of this one. */
  @Get('schema.json')
  @Public()
  schema(@Res() response: Response): void {
    response.type('json').send(this.schemaText);
  }

  @Post('plan')
  @HttpCode(200)
  plan(
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
  ): Promise<string> {
    return this.outcome(request, response, async (file) => ({ plan: await this.plans.plan(context, file) }));
  }

  @Post('apply')
  @HttpCode(200)
  apply(
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
  ): Promise<string> {
    return this.outcome(request, response, async (file) => {
      const plan = await this.plans.apply(context, file, formField(request, 'previewed'));
      trigger(response, { 'model-changed': true });
      return { plan, applied: true };
    });
  }

  private async outcome(
    request: Request,
    response: Response,
    work: (file: ModelFile) => Promise<object>,
  ): Promise<string> {
    let file: ModelFile | undefined;
    const draw = (data: object): string => this.views.fragment('model-file/outcome', { name: file?.name, ...data });
    try {
      file = await receiveModelFile(request, response);
      return draw(await work(file));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      response.status(422);
      const { message, details } = error;
      return draw(
        error instanceof PlanChangedError ? { plan: error.plan, warning: message } : { refusal: { message, details } },
      );
    }
  }
}
