import { Controller, Get, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import type { Model } from '../engine/model.js';
import type { Choice } from '../engine/rollback/choice.js';
import { inForce } from '../engine/rollback/member.js';
import { describeOutcome } from '../engine/rollback/outcome.js';
import type { Cause } from '../engine/rollback/reach.js';
import { previewRollback, rollBack } from '../engine/rollback/rollback.js';
import { tableWithId } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { goTo } from '../platform/web/go-to.js';
import { trigger } from '../platform/web/htmx.js';
import { ID } from '../platform/web/parameters.js';
import { Views } from '../platform/web/views.js';
import { counted } from '../platform/wording.js';
import { orRefusal, previewedIn } from './confirmation.js';
import { recordsetGroups } from './listing.js';
import { choiceRows, readChoice } from './rollback-choice.js';

/** The address says what is to go, and the confirmation is posted to the same address. */
@Controller()
export class RollbackController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
  ) {}

  @Get('tables/:id/rollback')
  @Requires('design')
  async previewTable(
    @Req() request: Request,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<string> {
    const model = await this.model.current(context);
    const { name } = tableWithId(model, id);
    return this.views.page(request, 'recordsets/rollback', {
      ...(await previewData(request, context, model, () => ({ ...readChoice(request.query), tableId: id }))),
      title: `Roll back ${name}`,
      choices: choiceRows(request.query),
      back: `/tables/${id}/recordsets`,
    });
  }

  @Post('tables/:id/rollback')
  @Requires('design')
  async confirmTable(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<void> {
    await this.confirm(request, response, context, { ...readChoice(request.query), tableId: id });
    goTo(request, response, `/tables/${id}/recordsets`);
  }

  @Get('runs/:activityId/rollback')
  @Requires('design')
  async previewRun(
    @Req() request: Request,
    @Acting() context: Context,
    @Param('activityId', ID) run: number,
  ): Promise<string> {
    return this.views.page(request, 'recordsets/rollback', {
      ...(await previewData(request, context, await this.model.current(context), () => ({ run }))),
      title: `Roll back run ${run}`,
      back: `/console/${run}`,
    });
  }

  @Post('runs/:activityId/rollback')
  @Requires('design')
  async confirmRun(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('activityId', ID) run: number,
  ): Promise<void> {
    await this.confirm(request, response, context, { run });
    goTo(request, response, '/console');
  }

  private async confirm(request: Request, response: Response, context: Context, choice: Choice): Promise<void> {
    const options = { downstream: 'downstream' in request.query, previewed: previewedIn(request) };
    const { removed, tables } = await rollBack(context, await this.model.current(context), choice, options);
    const outcome = tables.slice(0, 1).map((each) => describeOutcome(each, true));
    trigger(response, { toast: [`Rolled back ${counted(removed.length, 'recordset')}.`, ...outcome].join(' ') });
  }
}

async function previewData(request: Request, context: Context, model: Model, choose: () => Choice): Promise<object> {
  const downstream = 'downstream' in request.query;
  const { preview, refusal } = await orRefusal(
    Promise.resolve().then(() => previewRollback(context, model, choose(), { downstream })),
  );
  const form = { path: request.path, address: request.originalUrl, downstream, refusal };
  if (!preview) return form;
  const { removed, revived, outdated, tables, reactivated, warnings, digest } = preview;
  const because = (...causes: Cause[]): typeof removed => removed.filter(({ cause }) => causes.includes(cause));
  return {
    ...form,
    digest,
    warnings,
    count: removed.length,
    removes: revived.length === 0,
    tables: tables.map((outcome) => ({ ...outcome, reactivated: reactivated.get(outcome.table.id) })),
    leavesOutdated: inForce(outdated).length > 0,
    groups: await recordsetGroups(context, model, {
      'What goes': because('chosen'),
      'Manual changes that go with it': because('parent', 'save'),
      'What was built from it, and goes too': because('downstream'),
      'What comes back in place of a rebuilt recordset': revived,
      'What was built from it, and stays out of date': inForce(outdated),
    }),
  };
}
