import { Controller, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import type { Context } from '../platform/context.js';
import { UserError } from '../platform/user-error.js';
import { goTo } from '../platform/web/go-to.js';
import { trigger } from '../platform/web/htmx.js';
import { DemoService } from './demo.service.js';

@Controller('demo')
export class DemoController {
  constructor(private readonly demo: DemoService) {}

  @Post()
  @Requires('design')
  async open(@Req() request: Request, @Res() response: Response, @Acting() context: Context): Promise<void> {
    if (!(await this.demo.install(context)))
      throw new UserError('The demo is only for a Millrace that has no tables yet, and this one has some.');
    trigger(response, { 'model-changed': true });
    goTo(request, response, '/');
  }
}
