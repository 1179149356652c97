import { Controller, HttpCode, Post, Req } from '@nestjs/common';
import type { Request } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { Views } from '../platform/web/views.js';
import type { Form } from '../property-tab/declaration.js';
import { addressOf } from '../tabs/address.js';
import { draftOf, type Draft } from './draft.js';
import { mistakesIn } from './mistakes.js';
import { namesIn } from './names.js';
import { previewView } from './preview-view.js';
import type { Mistake, Names } from './protocol.js';

/** Answers the editor about one expression of a tab's unsaved form. Nothing is stored. */
@Controller('tabs/:type/:id/expression')
@Requires('design')
export class EditorController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
  ) {}

  @Post('names')
  @HttpCode(200)
  async names(@Req() request: Request, @Acting() context: Context): Promise<Names> {
    return namesIn(await this.draft(request, context));
  }

  @Post('check')
  @HttpCode(200)
  async check(@Req() request: Request, @Acting() context: Context): Promise<{ mistakes: Mistake[] }> {
    return { mistakes: mistakesIn(await this.draft(request, context)) };
  }

  @Post('preview')
  @HttpCode(200)
  async preview(@Req() request: Request, @Acting() context: Context): Promise<{ html: string }> {
    const view = await previewView(context, await this.draft(request, context));
    return { html: this.views.fragment('editor/preview', view) };
  }

  private async draft(request: Request, context: Context): Promise<Draft> {
    const model = await this.model.current(context);
    return draftOf(model, addressOf(request, model), (request.body ?? {}) as Form);
  }
}
