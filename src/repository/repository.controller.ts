import { Controller, Get, Req } from '@nestjs/common';
import type { Request } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { ModelService } from '../model/model.service.js';
import { privilegeFor } from '../model/object-type.js';
import { FILE_TYPES } from '../model/registry.js';
import type { Context } from '../platform/context.js';
import { queryField } from '../platform/web/fields.js';
import { Views } from '../platform/web/views.js';
import { nounOf } from '../property-tab/declaration.js';
import { foldersFor } from '../view/listed-views.js';
import { matching, RepositoryService } from './repository.service.js';
import { treeOf } from './tree.js';

@Controller('repository')
export class RepositoryController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
    private readonly repository: RepositoryService,
  ) {}

  @Get()
  @Requires('view')
  async tree(@Req() request: Request, @Acting() context: Context): Promise<string> {
    const search = queryField(request, 'q').trim();
    const { actor } = context;
    const model = await this.model.current(context);
    const folders = actor.privileges.includes('design')
      ? []
      : foldersFor(model, actor).map((folder) => ({ ...folder, views: folder.views.filter(matching(search)) }));
    return this.views.fragment('repository/tree', {
      actor,
      search,
      isEmpty: model.tables.size === 0,
      ...treeOf(model, await this.repository.objects(context, search), folders),
      creatable: FILE_TYPES.filter((type) => actor.privileges.includes(privilegeFor(type))).map(({ declaration }) => ({
        ...declaration,
        noun: nounOf(declaration),
      })),
    });
  }
}
