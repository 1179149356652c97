import { Controller, Get, Req } from '@nestjs/common';
import type { Request } from 'express';
import { Acting, Requires } from '../access/guard.js';
import type { Context } from '../platform/context.js';
import { queryField } from '../platform/web/fields.js';
import { Views } from '../platform/web/views.js';
import { RepositoryService } from './repository.service.js';

@Controller('repository')
export class RepositoryController {
  constructor(
    private readonly views: Views,
    private readonly repository: RepositoryService,
  ) {}

  @Get()
  @Requires('view')
  async tree(@Req() request: Request, @Acting() context: Context): Promise<string> {
    const search = queryField(request, 'q').trim();
    const tables = await this.repository.tables(context, search);
    return this.views.fragment('repository/tree', {
      actor: context.actor,
      search,
      tables: tables.filter(({ holdsFiles }) => !holdsFiles),
      fileTables: tables.filter(({ holdsFiles }) => holdsFiles),
      sequences: await this.repository.sequences(context, search),
    });
  }
}
