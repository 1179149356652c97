import { Controller, Get, Req } from '@nestjs/common';
import type { Request } from 'express';
import { GroupsService, type Role } from '../access/groups.service.js';
import { Acting, Requires } from '../access/guard.js';
import { PRIVILEGES, type Context, type Privilege } from '../platform/context.js';
import { formField } from '../platform/web/fields.js';
import { Views } from '../platform/web/views.js';
import { capitalised } from '../platform/wording.js';
import { boxes, ticked } from './forms.js';
import { NamedController } from './named.controller.js';

type Fields = Omit<Role, 'id'>;

const CHOICES = Object.entries(PRIVILEGES).map(([id, words]) => ({
  id: id as Privilege,
  name: capitalised(words),
}));

@Controller('accounts/roles')
@Requires('administer')
export class RolesController extends NamedController<Fields> {
  constructor(views: Views, groups: GroupsService) {
    super('role', views, groups);
  }

  @Get()
  async list(@Req() request: Request, @Acting() context: Context): Promise<string> {
    const roles = (await this.all(context)).map((role) => ({ ...role, may: boxes(CHOICES, role.privileges) }));
    return this.views.page(request, 'accounts/roles', { title: 'Roles', roles, privileges: CHOICES });
  }

  protected all(context: Context): Promise<Role[]> {
    return this.groups.roles(context);
  }

  protected posted(request: Request): Fields {
    return { name: formField(request, 'name'), privileges: ticked(request, 'privileges') as Privilege[] };
  }

  protected store(context: Context, id: number | null, role: Fields, stamp: string): Promise<number> {
    return this.groups.saveRole(context, id, role, stamp);
  }

  protected boxes(_context: Context, role: Fields | undefined): object {
    return { privileges: boxes(CHOICES, role?.privileges ?? ['view']) };
  }
}
