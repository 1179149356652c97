import { Controller, Get, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { stampOf } from '../access/account-change.js';
import { GroupsService, type Group } from '../access/groups.service.js';
import { Acting, Requires } from '../access/guard.js';
import { isReadyMade } from '../access/roles.js';
import { UsersService } from '../access/users.service.js';
import type { Context } from '../platform/context.js';
import { NotFoundError } from '../platform/user-error.js';
import { formField } from '../platform/web/fields.js';
import { goTo } from '../platform/web/go-to.js';
import { Views } from '../platform/web/views.js';
import { boxes, idIn, orShowProblems, tickedIds } from './forms.js';

const LIST = '/accounts/groups';

@Controller(LIST)
@Requires('administer')
export class GroupsController {
  constructor(
    private readonly views: Views,
    private readonly users: UsersService,
    private readonly groups: GroupsService,
  ) {}

  @Get()
  async list(@Req() request: Request, @Acting() context: Context): Promise<string> {
    const roles = await this.groups.roles(context);
    const groups = (await this.groups.groups(context)).map((group) => ({
      ...group,
      roles: roles.flatMap(({ id, name }) => (group.roleIds.includes(id) ? [name] : [])).join(', '),
    }));
    return this.views.page(request, 'accounts/groups', { title: 'Groups', groups });
  }

  @Get(':id')
  show(@Req() request: Request, @Acting() context: Context): Promise<string> {
    return this.form(request, context);
  }

  @Post(':id')
  save(@Req() request: Request, @Res() response: Response, @Acting() context: Context): Promise<void> {
    const stamp = formField(request, 'stamp');
    const typed = {
      name: formField(request, 'name'),
      roleIds: tickedIds(request, 'roles'),
      userIds: tickedIds(request, 'members'),
    };
    return orShowProblems(
      response,
      async () => {
        await this.groups.saveGroup(context, idIn(request), typed, stamp);
        goTo(request, response, LIST);
      },
      (problems) => this.form(request, context, { problems, stamp }, typed),
    );
  }

  @Post(':id/delete')
  async remove(@Req() request: Request, @Res() response: Response, @Acting() context: Context): Promise<void> {
    await this.groups.remove(context, 'group', idIn(request) ?? 0);
    goTo(request, response, LIST);
  }

  private async form(request: Request, context: Context, more = {}, typed?: Omit<Group, 'id'>): Promise<string> {
    const id = idIn(request);
    const saved = (await this.groups.groups(context)).find((group) => group.id === id);
    if (id !== null && !saved) throw new NotFoundError('There is no such group. It may have been deleted.');
    const { name, roleIds, userIds } = typed ?? saved ?? { name: '', roleIds: [], userIds: [] };
    const people = (await this.users.list(context)).map((user) => ({
      id: user.id,
      name: `${`${user.firstName} ${user.familyName}`.trim()} (${user.email})`,
    }));
    return this.views.page(request, 'accounts/group', {
      title: saved?.name ?? 'New group',
      saved,
      name,
      isFixed: saved && isReadyMade('group', saved.name),
      roles: boxes(await this.groups.roles(context), roleIds),
      members: boxes(people, userIds),
      stamp: saved && (await stampOf(context.db, 'group', saved.id)),
      ...more,
    });
  }
}
