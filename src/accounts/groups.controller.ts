import { Controller, Get, Req } from '@nestjs/common';
import type { Request } from 'express';
import { GroupsService, type Group } from '../access/groups.service.js';
import { Acting, Requires } from '../access/guard.js';
import { UsersService } from '../access/users.service.js';
import type { Context } from '../platform/context.js';
import { formField } from '../platform/web/fields.js';
import { Views } from '../platform/web/views.js';
import { boxes, tickedIds } from './forms.js';
import { NamedController } from './named.controller.js';

type Fields = Omit<Group, 'id'>;

@Controller('accounts/groups')
@Requires('administer')
export class GroupsController extends NamedController<Fields> {
  constructor(
    views: Views,
    groups: GroupsService,
    private readonly users: UsersService,
  ) {
    super('group', views, groups);
  }

  @Get()
  async list(@Req() request: Request, @Acting() context: Context): Promise<string> {
    const roles = await this.groups.roles(context);
    const groups = (await this.all(context)).map((group) => ({
      ...group,
      roles: roles.flatMap(({ id, name }) => (group.roleIds.includes(id) ? [name] : [])).join(', '),
    }));
    return this.views.page(request, 'accounts/groups', { title: 'Groups', groups });
  }

  protected all(context: Context): Promise<Group[]> {
    return this.groups.groups(context);
  }

  protected posted(request: Request): Fields {
    const name = formField(request, 'name');
    return { name, roleIds: tickedIds(request, 'roles'), userIds: tickedIds(request, 'members') };
  }

  protected store(context: Context, id: number | null, group: Fields, stamp: string): Promise<number> {
    return this.groups.saveGroup(context, id, group, stamp);
  }

  protected async boxes(context: Context, group: Fields | undefined): Promise<object> {
    const people = (await this.users.list(context)).map((user) => ({
      id: user.id,
      name: `${`${user.firstName} ${user.familyName}`.trim()} (${user.email})`,
    }));
    return {
      roles: boxes(await this.groups.roles(context), group?.roleIds ?? []),
      members: boxes(people, group?.userIds ?? []),
    };
  }
}
