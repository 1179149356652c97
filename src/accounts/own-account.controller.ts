import { Controller, Get, HttpCode, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { addressOf, Authentication } from '../access/authentication.js';
import { Acting, Requires } from '../access/guard.js';
import { PasswordsService } from '../access/passwords.service.js';
import { TokensService } from '../access/tokens.service.js';
import { MIN_PASSWORD_LENGTH } from '../access/user-fields.js';
import { UsersService } from '../access/users.service.js';
import type { Context } from '../platform/context.js';
import { formField, queryField } from '../platform/web/fields.js';
import { ID } from '../platform/web/parameters.js';
import { Views } from '../platform/web/views.js';
import { orShowProblems, postedPassword } from './forms.js';

const DONE: Readonly<Record<string, string>> = {
  password: 'Your password is changed, and you are signed out everywhere else.',
  sessions: 'You are signed out everywhere else.',
};

/** Its password and session forms load the whole page again, since a new session has a new CSRF token. */
@Controller('account')
@Requires('view')
export class OwnAccountController {
  constructor(
    private readonly views: Views,
    private readonly authentication: Authentication,
    private readonly users: UsersService,
    private readonly passwords: PasswordsService,
    private readonly tokens: TokensService,
  ) {}

  @Get()
  show(@Req() request: Request, @Acting() context: Context): Promise<string> {
    const done = Object.entries(DONE).find(([key]) => key === queryField(request, 'done'))?.[1];
    return this.page(request, context, { done });
  }

  @Post('password')
  password(@Req() request: Request, @Res() response: Response, @Acting() context: Context): Promise<void> {
    const wanted = postedPassword(request);
    return orShowProblems(
      response,
      async () => {
        await this.passwords.change(context, formField(request, 'current'), wanted, addressOf(request));
        await this.authentication.renew(request, context.actor);
        response.redirect(303, '/account?done=password');
      },
      (problems) => this.page(request, context, { problems }),
    );
  }

  @Post('end-sessions')
  async endSessions(@Req() request: Request, @Res() response: Response, @Acting() context: Context): Promise<void> {
    await this.users.endSessions(context, context.actor.id ?? 0);
    await this.authentication.renew(request, context.actor);
    response.redirect(303, '/account?done=sessions');
  }

  @Post('tokens')
  @HttpCode(200)
  createToken(@Req() request: Request, @Res() response: Response, @Acting() context: Context): Promise<void> {
    const [name, days] = [formField(request, 'name'), formField(request, 'days').trim()];
    return orShowProblems(
      response,
      async () => {
        const token = await this.tokens.create(context, context.actor.id ?? 0, name, days ? Number(days) : null);
        response.send(await this.page(request, context, { token }));
      },
      (problems) => this.page(request, context, { problems, name, days }),
    );
  }

  /** An administrator may revoke anyone's. */
  @Post(':userId/tokens/:id/revoke')
  @HttpCode(200)
  async revokeToken(
    @Param('userId', ID) userId: number,
    @Param('id', ID) id: number,
    @Acting() context: Context,
  ): Promise<string> {
    await this.tokens.revoke(context, userId, id);
    return this.views.fragment('accounts/tokens', { userId, tokens: await this.tokens.list(context, userId) });
  }

  private async page(request: Request, context: Context, more: object): Promise<string> {
    const user = await this.users.one(context, context.actor.id ?? 0);
    return this.views.page(request, 'accounts/own', {
      title: 'Your account',
      user: { ...user, groups: user.groups.join(', ') },
      tokens: await this.tokens.list(context, user.id),
      minimum: MIN_PASSWORD_LENGTH,
      days: 365,
      ...more,
    });
  }
}
