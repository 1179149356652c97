import { Controller, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import type { Context } from '../platform/context.js';
import { goTo } from '../platform/web/go-to.js';
import { trigger } from '../platform/web/htmx.js';
import { ID } from '../platform/web/parameters.js';
import { InboxService } from './inbox.service.js';
import { MailService } from './mail.service.js';

@Controller('mail-accounts/:id')
@Requires('administer')
export class MailAccountController {
  constructor(
    private readonly mail: MailService,
    private readonly inbox: InboxService,
  ) {}

  @Post('test')
  async test(@Res() response: Response, @Acting() context: Context, @Param('id', ID) id: number): Promise<void> {
    trigger(response, { toast: (await this.mail.testConnection(context, id)).join(' ') });
    response.status(204).end();
  }

  @Post('collect')
  async collect(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<void> {
    goTo(request, response, `/console/${(await this.inbox.queue(context, id)).id}`);
  }
}
