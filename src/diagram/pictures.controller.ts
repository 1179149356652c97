import { Controller, Get, Req } from '@nestjs/common';
import type { Request } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { tablesByName } from '../model/definitions.js';
import { privilegeFor } from '../model/object-type.js';
import { childTypesOf, isKindOfTable } from '../model/object-types.js';
import { FILE_TYPES } from '../model/registry.js';
import { PIPE_TYPE } from '../pipe/pipe.type.js';
import type { Context } from '../platform/context.js';
import { nameKey } from '../platform/names.js';
import { viewable } from '../platform/permissions.js';
import { queryField } from '../platform/web/fields.js';
import { ID, numberParameter } from '../platform/web/parameters.js';
import { Views } from '../platform/web/views.js';
import { RELATIONSHIP_TYPE } from '../relationship/relationship.type.js';
import { TABLE_TYPE } from '../table/table.type.js';
import { DiagramsService } from './diagrams.service.js';
import { identityOf } from './graph.js';
import { ANALYSIS, ERD } from './kinds.js';
import type { Choice } from './picture.js';

const MOST_FOUND = 50;

/** A diagram's screen and what its script reads. With no id, it is of the whole model or `?around=` one table. */
@Controller([ANALYSIS.base, ERD.base])
@Requires('design')
export class PicturesController {
  constructor(
    private readonly views: Views,
    private readonly diagrams: DiagramsService,
  ) {}

  @Get(['graph', ':id/graph'])
  graph(@Req() request: Request, @Acting() context: Context): Promise<object> {
    const watching = { runId: numberParameter(request.query, 'run'), quick: queryField(request, 'quick') !== '' };
    return this.diagrams.graph(context, choiceOf(request), watching, (name, data) => this.views.fragment(name, data));
  }

  /** A saved diagram offers the whole model, to add from. */
  @Get(['find', ':id/find'])
  async find(@Req() request: Request, @Acting() context: Context): Promise<string> {
    const { model, kind, saved, tables } = await this.diagrams.open(context, choiceOf(request));
    const text = nameKey(queryField(request, 'q').trim());
    const shown = new Set(tables);
    const rank = ({ name }: { name: string }): number =>
      nameKey(name) === text ? 0 : nameKey(name).startsWith(text) ? 1 : 2;
    const found = viewable(context.actor, tablesByName(model))
      .filter((table) => shown.has(table) || (saved && kind.suits(table)))
      .filter(({ name }) => text.split(/\s+/).every((word) => nameKey(name).includes(word)))
      .sort((a, b) => rank(a) - rank(b) || Number(shown.has(a)) - Number(shown.has(b)));
    return this.views.fragment('diagram/found', {
      rows: found
        .slice(0, MOST_FOUND)
        .map((table) => ({ ...identityOf(table), id: table.id, name: table.name, isShown: saved && shown.has(table) })),
      more: Math.max(0, found.length - MOST_FOUND),
    });
  }

  @Get(['', ':id'])
  async show(@Req() request: Request, @Acting() context: Context): Promise<string> {
    const choice = choiceOf(request);
    const { kind, title, saved, tables, omitted, others } = await this.diagrams.open(context, choice);
    const { aroundId } = choice;
    const isErd = kind === ERD;
    const kinds = FILE_TYPES.filter(
      (type) => isKindOfTable(type) && context.actor.privileges.includes(privilegeFor(type)),
    )
      .filter((type) => !isErd || childTypesOf(type).includes(RELATIONSHIP_TYPE))
      .sort((a, b) => Number(b === TABLE_TYPE) - Number(a === TABLE_TYPE))
      .map((type) => ({ ...type.declaration, takesPipes: childTypesOf(type).includes(PIPE_TYPE) }));
    return this.views.page(request, 'diagram/page', {
      ...{ title, saved, aroundId, isErd, omitted, others, shown: tables.length, base: kind.base },
      declaration: kind.type.declaration,
      graph: saved ? `${kind.base}/${saved.id}/graph` : `${kind.base}/graph${aroundId ? `?around=${aroundId}` : ''}`,
      kinds: aroundId === undefined && omitted === 0 ? kinds : [],
    });
  }
}

function choiceOf({ path, params: { id }, query }: Request): Choice {
  const kind = path.toLowerCase().startsWith(ERD.base) ? ERD : ANALYSIS;
  return typeof id === 'string'
    ? { kind, id: ID.transform(id, { type: 'param' }) }
    : { kind, aroundId: numberParameter(query, 'around') };
}
