import { Controller, HttpCode, Param, Post, Req } from '@nestjs/common';
import type { Request } from 'express';
import { z } from 'zod';
import { Acting, Requires } from '../access/guard.js';
import { ProblemsError } from '../engine/problem.js';
import { isKindOfTable } from '../model/object-types.js';
import { InvalidDocumentError } from '../model/objects.service.js';
import { FILE_TYPES } from '../model/registry.js';
import type { Context } from '../platform/context.js';
import { NotFoundError } from '../platform/user-error.js';
import { ID } from '../platform/web/parameters.js';
import { DiagramsService } from './diagrams.service.js';
import { DrawingService } from './drawing.service.js';
import { DIAGRAM_KINDS } from './kinds.js';
import { POSTED_ID, POSTED_IDS, POSTED_POSITIONS, postedBy } from './posted.js';

/** A new object's id, or what is wrong with its name. */
type Made = { id: number } | { problem: string };

/** What the canvas's script posts. */
@Controller('diagrams')
@Requires('design')
export class CanvasController {
  constructor(
    private readonly diagrams: DiagramsService,
    private readonly drawing: DrawingService,
  ) {}

  @Post()
  save(@Req() request: Request, @Acting() context: Context): Promise<Made> {
    const shape = { kind: z.string(), name: z.string(), tables: POSTED_IDS, positions: POSTED_POSITIONS };
    const { name, tables: tableIds, positions, ...posted } = postedBy(request, shape);
    const kind = DIAGRAM_KINDS.find(({ type }) => type.declaration.name === posted.kind);
    if (!kind) throw new NotFoundError('There is no such sort of diagram.');
    return made(this.diagrams.create(context, kind, name, { tableIds, positions }));
  }

  @Post('tables')
  table(@Req() request: Request, @Acting() context: Context): Promise<Made> {
    const shape = { kind: z.string(), name: z.string(), diagram: POSTED_ID.optional(), from: POSTED_ID.optional() };
    const { kind, name, diagram: diagramId, from: sourceId } = postedBy(request, shape);
    const type = FILE_TYPES.filter(isKindOfTable).find(({ declaration }) => declaration.name === kind);
    if (!type) throw new NotFoundError('There is no such kind of table.');
    return made(this.drawing.table(context, type, name, { diagramId, sourceId }));
  }

  @Post('pipes')
  async pipe(@Req() request: Request, @Acting() context: Context): Promise<Made> {
    const { from, to, type } = postedBy(request, {
      from: POSTED_ID,
      to: POSTED_ID,
      type: z.enum(['pull', 'lookup', 'push']),
    });
    return { id: await this.drawing.pipe(context, from, to, type) };
  }

  @Post('relationships')
  async relationship(@Req() request: Request, @Acting() context: Context): Promise<Made> {
    const posted = postedBy(request, {
      from: POSTED_ID,
      fromAttribute: POSTED_ID,
      to: POSTED_ID,
      toAttribute: POSTED_ID,
    });
    const from = { tableId: posted.from, attributeId: posted.fromAttribute };
    return {
      id: await this.drawing.relationship(context, from, { tableId: posted.to, attributeId: posted.toAttribute }),
    };
  }

  @Post('static')
  @HttpCode(204)
  async setStatic(@Req() request: Request, @Acting() context: Context): Promise<void> {
    const posted = postedBy(request, { id: POSTED_ID, static: z.enum(['true', 'false']) });
    await this.drawing.setStatic(context, posted.id, posted.static === 'true');
  }

  @Post(':id/tables')
  @HttpCode(204)
  add(@Req() request: Request, @Acting() context: Context, @Param('id', ID) id: number): Promise<void> {
    const { table, neighbours } = postedBy(request, {
      table: POSTED_ID,
      neighbours: z.enum(['true', 'false']).optional(),
    });
    return this.diagrams.add(context, id, table, neighbours === 'true');
  }

  @Post(':id/remove')
  @HttpCode(204)
  remove(@Req() request: Request, @Acting() context: Context, @Param('id', ID) id: number): Promise<void> {
    return this.diagrams.remove(context, id, postedBy(request, { tables: POSTED_IDS }).tables);
  }

  @Post(':id/positions')
  @HttpCode(204)
  place(@Req() request: Request, @Acting() context: Context, @Param('id', ID) id: number): Promise<void> {
    const { moved, others } = postedBy(request, { moved: POSTED_POSITIONS, others: POSTED_POSITIONS });
    return this.diagrams.place(context, id, moved, others);
  }

  @Post(':id/arrange')
  @HttpCode(204)
  arrange(@Acting() context: Context, @Param('id', ID) id: number): Promise<void> {
    return this.diagrams.arrange(context, id);
  }
}

async function made(making: Promise<number>): Promise<Made> {
  try {
    return { id: await making };
  } catch (error) {
    const problem =
      error instanceof InvalidDocumentError
        ? error.problems.find(({ path }) => path[0] === 'name')
        : error instanceof ProblemsError && error.problems.find(({ property }) => property === 'name');
    if (problem) return { problem: problem.message };
    throw error;
  }
}
