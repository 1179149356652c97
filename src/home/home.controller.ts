import { Controller, Get, Req } from '@nestjs/common';
import type { Request } from 'express';
import { Acting, Requires } from '../access/guard.js';
import type { Context } from '../platform/context.js';
import { Views } from '../platform/web/views.js';
import { HomeService } from './home.service.js';

@Controller()
export class HomeController {
  constructor(
    private readonly views: Views,
    private readonly home: HomeService,
  ) {}

  @Get()
  @Requires('view')
  async show(@Req() request: Request, @Acting() context: Context): Promise<string> {
    return this.views.page(request, 'home/page', {
      title: 'Home',
      folders: await this.home.folders(context),
      tables: await this.home.tables(context),
    });
  }
}
