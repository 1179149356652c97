import { Controller, Get, HttpCode, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { stampOf } from '../access/account-change.js';
import { GroupsService } from '../access/groups.service.js';
import { Acting, Requires } from '../access/guard.js';
import { LINK_HOURS, PasswordsService } from '../access/passwords.service.js';
import { TokensService } from '../access/tokens.service.js';
import { UsersService, type UserFields } from '../access/users.service.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { formField } from '../platform/web/fields.js';
import { goTo } from '../platform/web/go-to.js';
import { trigger } from '../platform/web/htmx.js';
import { ID } from '../platform/web/parameters.js';
import { Views } from '../platform/web/views.js';
import { baseUrlOf, boxes, idIn, orShowProblems, tickedIds } from './forms.js';

const BLANK: UserFields = { email: '', firstName: '', familyName: '', enabled: true, groupIds: [] };

@Controller('accounts/users')
@Requires('administer')
export class UsersController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
    private readonly users: UsersService,
    private readonly groups: GroupsService,
    private readonly passwords: PasswordsService,
    private readonly tokens: TokensService,
  ) {}

  @Get()
  async list(@Req() request: Request, @Acting() context: Context): Promise<string> {
    const users = (await this.users.list(context)).map((user) => ({ ...user, groups: user.groups.join(', ') }));
    return this.views.page(request, 'accounts/users', { title: 'Users', users });
  }

  @Get(':id')
  show(@Req() request: Request, @Acting() context: Context): Promise<string> {
    return this.form(request, context, idIn(request));
  }

  @Post(':id')
  @HttpCode(200)
  save(@Req() request: Request, @Res() response: Response, @Acting() context: Context): Promise<void> {
    const [id, stamp] = [idIn(request), formField(request, 'stamp')];
    const typed = {
      email: formField(request, 'email'),
      firstName: formField(request, 'firstName'),
      familyName: formField(request, 'familyName'),
      enabled: formField(request, 'enabled') === 'on',
      groupIds: tickedIds(request, 'groups'),
    };
    return orShowProblems(
      response,
      async () => {
        const saved = await this.users.save(context, id, typed, stamp);
        trigger(response, { toast: `Saved ${typed.email.trim()}.` });
        goTo(request, response, id === null ? `/accounts/users/${saved}` : '/accounts/users');
      },
      (problems) => this.form(request, context, id, { problems, stamp }, typed),
    );
  }

  @Post(':id/link')
  @HttpCode(200)
  async link(@Req() request: Request, @Param('id', ID) id: number, @Acting() context: Context): Promise<string> {
    const { system } = await this.model.current(context);
    return this.views.fragment('accounts/secret', {
      label: 'Link',
      value: baseUrlOf(request, system.systemUrl) + (await this.passwords.issueLink(context, id)),
      note: `Pass it on to them alone. It works once, for ${LINK_HOURS.passedOn} hours, and is not shown again. Any earlier link has stopped working.`,
    });
  }

  @Post(':id/end-sessions')
  @HttpCode(204)
  async endSessions(
    @Param('id', ID) id: number,
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
  ): Promise<void> {
    await this.users.endSessions(context, id);
    trigger(response, { toast: 'They are signed out everywhere.' });
  }

  @Post(':id/delete')
  async remove(@Req() request: Request, @Res() response: Response, @Acting() context: Context): Promise<void> {
    await this.users.remove(context, idIn(request) ?? 0);
    goTo(request, response, '/accounts/users');
  }

  private async form(
    request: Request,
    context: Context,
    id: number | null,
    more: object = {},
    typed?: UserFields,
  ): Promise<string> {
    const saved = id === null ? null : await this.users.one(context, id);
    const user = typed ?? saved ?? BLANK;
    return this.views.page(request, 'accounts/user', {
      title: saved?.email ?? 'New user',
      saved,
      user,
      groups: boxes(await this.groups.groups(context), user.groupIds),
      stamp: saved && (await stampOf(context.db, 'user', saved.id)),
      tokens: saved && (await this.tokens.list(context, saved.id)),
      ...more,
    });
  }
}
