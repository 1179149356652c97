import { Controller, Get, Req } from '@nestjs/common';
import type { Request } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { queryField } from '../platform/web/fields.js';
import { Views } from '../platform/web/views.js';
import { search } from './search.js';

@Controller('palette')
export class PaletteController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
  ) {}

  @Get()
  @Requires('view')
  async results(@Req() request: Request, @Acting() context: Context): Promise<string> {
    const text = queryField(request, 'q');
    const found = search(await this.model.current(context), context.actor, text, Number(queryField(request, 'table')));
    return this.views.fragment('palette/results', { ...found, text });
  }
}
