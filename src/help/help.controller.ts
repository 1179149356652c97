import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Controller, Get, Param, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Requires } from '../access/guard.js';
import { NotFoundError } from '../platform/user-error.js';
import { queryField } from '../platform/web/fields.js';
import { DOCS_FOLDER } from '../platform/web/folders.js';
import { Views } from '../platform/web/views.js';
import { INDEX_PAGE } from './addresses.js';
import type { ManualPage } from './manual.js';
import { searchManual } from './search.js';

const FILE_FOLDERS = ['images', 'samples'];
const NO_SUCH_PAGE = 'The manual has no such page.';

@Controller('help')
@Requires('view')
export class HelpController {
  private pages?: Map<string, ManualPage>;

  constructor(private readonly views: Views) {}

  @Get()
  async index(@Req() request: Request): Promise<string> {
    const search = queryField(request, 'q').trim();
    if (search === '') return this.page(request, INDEX_PAGE);
    const found = searchManual((await this.manual()).values(), search);
    return this.views.page(request, 'help/page', { title: 'Help', search, found });
  }

  @Get(':page')
  async page(@Req() request: Request, @Param('page') name: string): Promise<string> {
    const page = (await this.manual()).get(name);
    if (!page) throw new NotFoundError(NO_SUCH_PAGE);
    const contents = page.sections.filter(({ level }) => level === 2);
    return this.views.page(request, 'help/page', { ...page, contents, isIndex: name === INDEX_PAGE });
  }

  @Get(':folder/:file')
  async file(@Res() response: Response, @Param('folder') folder: string, @Param('file') file: string): Promise<void> {
    const root = join(DOCS_FOLDER, folder);
    if (!FILE_FOLDERS.includes(folder) || !(await readdir(root)).includes(file)) throw new NotFoundError(NO_SUCH_PAGE);
    response.sendFile(file, { root, cacheControl: false });
  }

  private async manual(): Promise<Map<string, ManualPage>> {
    return (this.pages ??= await (await import('./manual.js')).readManual());
  }
}
