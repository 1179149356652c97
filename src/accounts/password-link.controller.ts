import { Controller, Get, HttpCode, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { addressOf, Authentication } from '../access/authentication.js';
import { Public } from '../access/guard.js';
import { LINK_HOURS, PasswordsService } from '../access/passwords.service.js';
import { MIN_PASSWORD_LENGTH } from '../access/user-fields.js';
import { formField, queryField } from '../platform/web/fields.js';
import { Views } from '../platform/web/views.js';
import { orShowProblems, postedPassword } from './forms.js';
import { MailedLinksService } from './mailed-links.service.js';

@Controller('password')
@Public()
export class PasswordLinkController {
  constructor(
    private readonly views: Views,
    private readonly authentication: Authentication,
    private readonly passwords: PasswordsService,
    private readonly mailed: MailedLinksService,
  ) {}

  @Get()
  show(@Req() request: Request): Promise<string> {
    return this.form(request, queryField(request, 'token'));
  }

  @Post()
  set(@Req() request: Request, @Res() response: Response): Promise<void> {
    const token = formField(request, 'token');
    const wanted = postedPassword(request);
    return orShowProblems(
      response,
      async () => {
        await this.authentication.signIn(request, await this.passwords.reset(token, wanted));
        response.redirect(303, '/');
      },
      (problems) => this.form(request, token, problems),
    );
  }

  @Get('forgotten')
  async forgotten(@Req() request: Request): Promise<string> {
    return this.views.card(request, 'accounts/forgotten', { title: 'Reset', canMail: await this.mailed.isPossible() });
  }

  @Post('forgotten')
  @HttpCode(200)
  async mail(@Req() request: Request): Promise<string> {
    const canMail = await this.mailed.isPossible();
    if (canMail) await this.mailed.request(formField(request, 'email'), addressOf(request));
    return this.views.card(request, 'accounts/forgotten', { title: 'Reset', sent: canMail, hours: LINK_HOURS.mailed });
  }

  private async form(request: Request, token: string, problems?: object): Promise<string> {
    const { name } = await this.passwords.holderOf(token);
    const data = { title: 'Set a password', name, token, problems, minimum: MIN_PASSWORD_LENGTH };
    return this.views.card(request, 'accounts/password', data);
  }
}
