import { Controller, Get, Req } from '@nestjs/common';
import type { Request } from 'express';
import { Requires } from '../access/guard.js';
import { functionReference, type ReferenceGroup } from '../expression/reference.js';
import { queryField } from '../platform/web/fields.js';
import { Views } from '../platform/web/views.js';

@Controller('functions')
export class ReferenceController {
  constructor(private readonly views: Views) {}

  @Get()
  @Requires('view')
  show(@Req() request: Request): string {
    const search = queryField(request, 'q');
    return this.views.page(request, 'reference/functions', { title: 'Functions', search, groups: matching(search) });
  }
}

/** The help is searched too, since it holds the names that Excel uses. */
function matching(search: string): ReferenceGroup[] {
  const words = search.toLowerCase().split(/\s+/);
  const hasWords = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word));
  return functionReference()
    .map((group) => ({
      ...group,
      functions: group.functions.filter(({ signature, help }) => hasWords(`${group.name} ${signature} ${help}`)),
    }))
    .filter(({ functions }) => functions.length > 0);
}
