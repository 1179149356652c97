import { Controller, HttpCode, Param, Post, Res } from '@nestjs/common';
import type { Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import type { Context } from '../platform/context.js';
import { trigger } from '../platform/web/htmx.js';
import { DatasourcesService } from './datasources.service.js';

@Controller('datasources')
export class DatasourceController {
  constructor(private readonly datasources: DatasourcesService) {}

  @Post(':id/test')
  @Requires('administer')
  @HttpCode(204)
  async test(
    @Param('id') id: string,
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
  ): Promise<void> {
    trigger(response, { toast: await this.datasources.test(context, Number(id)) });
  }
}
