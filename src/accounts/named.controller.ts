import { Get, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { stampOf } from '../access/account-change.js';
import type { GroupsService } from '../access/groups.service.js';
import { Acting } from '../access/guard.js';
import { isReadyMade } from '../access/roles.js';
import type { Context } from '../platform/context.js';
import { NotFoundError } from '../platform/user-error.js';
import { formField } from '../platform/web/fields.js';
import { goTo } from '../platform/web/go-to.js';
import type { Views } from '../platform/web/views.js';
import { idIn, orShowProblems } from './forms.js';

/** The form of a group or of a role: a name, and some lists of boxes. */
export abstract class NamedController<Fields extends { readonly name: string }> {
  constructor(
    private readonly subject: 'group' | 'role',
    protected readonly views: Views,
    protected readonly groups: GroupsService,
  ) {}

  protected abstract all(context: Context): Promise<(Fields & { readonly id: number })[]>;
  protected abstract posted(request: Request): Fields;
  protected abstract store(context: Context, id: number | null, fields: Fields, stamp: string): Promise<number>;
  /** With no `fields`, as a new one has them. */
  protected abstract boxes(context: Context, fields: Fields | undefined): Promise<object> | object;

  @Get(':id')
  show(@Req() request: Request, @Acting() context: Context): Promise<string> {
    return this.form(request, context);
  }

  @Post(':id')
  save(@Req() request: Request, @Res() response: Response, @Acting() context: Context): Promise<void> {
    const [typed, stamp] = [this.posted(request), formField(request, 'stamp')];
    return orShowProblems(
      response,
      async () => {
        await this.store(context, idIn(request), typed, stamp);
        goTo(request, response, `/accounts/${this.subject}s`);
      },
      (problems) => this.form(request, context, { problems, stamp }, typed),
    );
  }

  @Post(':id/delete')
  async remove(@Req() request: Request, @Res() response: Response, @Acting() context: Context): Promise<void> {
    await this.groups.remove(context, this.subject, idIn(request) ?? 0);
    goTo(request, response, `/accounts/${this.subject}s`);
  }

  private async form(request: Request, context: Context, more = {}, typed?: Fields): Promise<string> {
    const [{ subject }, id] = [this, idIn(request)];
    const saved = (await this.all(context)).find((each) => each.id === id);
    if (id !== null && !saved) throw new NotFoundError(`There is no such ${subject}. It may have been deleted.`);
    return this.views.page(request, `accounts/${subject}`, {
      title: saved?.name ?? `New ${subject}`,
      saved,
      name: (typed ?? saved)?.name,
      isFixed: saved && isReadyMade(subject, saved.name),
      stamp: saved && (await stampOf(context.db, subject, saved.id)),
      ...(await this.boxes(context, typed ?? saved)),
      ...more,
    });
  }
}
