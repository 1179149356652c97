import { Controller, Get, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import type { Context } from '../platform/context.js';
import { UserError } from '../platform/user-error.js';
import { formField, queryField } from '../platform/web/fields.js';
import { goTo } from '../platform/web/go-to.js';
import { trigger } from '../platform/web/htmx.js';
import { Views } from '../platform/web/views.js';
import { SaveViewService } from './save-view.service.js';

@Controller('save-view')
export class SaveViewController {
  constructor(
    private readonly views: Views,
    private readonly saves: SaveViewService,
  ) {}

  @Get()
  @Requires('design')
  ask(@Req() request: Request): string {
    return this.views.fragment('view/save', { screen: queryField(request, 'screen') });
  }

  @Post()
  @Requires('design')
  async save(@Req() request: Request, @Res() response: Response, @Acting() context: Context): Promise<void> {
    const [screen, name] = [formField(request, 'screen'), formField(request, 'name')];
    try {
      const id = await this.saves.save(context, screen, name);
      trigger(response, { toast: `Saved the view ${name.trim()}.`, 'model-changed': true });
      goTo(request, response, `/views/${id}`);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      response.status(422).send(this.views.fragment('view/save-form', { screen, name, problem: error.message }));
    }
  }
}
