import { Controller, Get, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { stampOf } from '../access/account-change.js';
import { GroupsService, type Role } from '../access/groups.service.js';
import { Acting, Requires } from '../access/guard.js';
import { isReadyMade } from '../access/roles.js';
import { PRIVILEGES, type Context, type Privilege } from '../platform/context.js';
import { NotFoundError } from '../platform/user-error.js';
import { formField } from '../platform/web/fields.js';
import { goTo } from '../platform/web/go-to.js';
import { Views } from '../platform/web/views.js';
import { boxes, idIn, orShowProblems, ticked } from './forms.js';

const LIST = '/accounts/roles';

const CHOICES = Object.entries(PRIVILEGES).map(([id, words]) => ({
  id: id as Privilege,
  name: words.charAt(0).toUpperCase() + words.slice(1),
}));

@Controller(LIST)
@Requires('administer')
export class RolesController {
  constructor(
    private readonly views: Views,
    private readonly groups: GroupsService,
  ) {}

  @Get()
  async list(@Req() request: Request, @Acting() context: Context): Promise<string> {
    const roles = (await this.groups.roles(context)).map((role) => ({ ...role, may: boxes(CHOICES, role.privileges) }));
    return this.views.page(request, 'accounts/roles', { title: 'Roles', roles, privileges: CHOICES });
  }

  @Get(':id')
  show(@Req() request: Request, @Acting() context: Context): Promise<string> {
    return this.form(request, context);
  }

  @Post(':id')
  save(@Req() request: Request, @Res() response: Response, @Acting() context: Context): Promise<void> {
    const stamp = formField(request, 'stamp');
    const typed = { name: formField(request, 'name'), privileges: ticked(request, 'privileges') as Privilege[] };
    return orShowProblems(
      response,
      async () => {
        await this.groups.saveRole(context, idIn(request), typed, stamp);
        goTo(request, response, LIST);
      },
      (problems) => this.form(request, context, { problems, stamp }, typed),
    );
  }

  @Post(':id/delete')
  async remove(@Req() request: Request, @Res() response: Response, @Acting() context: Context): Promise<void> {
    await this.groups.remove(context, 'role', idIn(request) ?? 0);
    goTo(request, response, LIST);
  }

  private async form(request: Request, context: Context, more = {}, typed?: Omit<Role, 'id'>): Promise<string> {
    const id = idIn(request);
    const saved = (await this.groups.roles(context)).find((role) => role.id === id);
    if (id !== null && !saved) throw new NotFoundError('There is no such role. It may have been deleted.');
    const { name, privileges } = typed ?? saved ?? { name: '', privileges: ['view'] };
    return this.views.page(request, 'accounts/role', {
      title: saved?.name ?? 'New role',
      saved,
      name,
      isFixed: saved && isReadyMade('role', saved.name),
      privileges: boxes(CHOICES, privileges),
      stamp: saved && (await stampOf(context.db, 'role', saved.id)),
      ...more,
    });
  }
}
