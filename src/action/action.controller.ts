import { randomUUID } from 'node:crypto';
import { Controller, Get, HttpCode, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import type { Arrival } from '../files/uploading.service.js';
import type { Definitions } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { NotFoundError, UserError } from '../platform/user-error.js';
import { formField, queryField } from '../platform/web/fields.js';
import { trigger } from '../platform/web/htmx.js';
import { ID } from '../platform/web/parameters.js';
import { Views } from '../platform/web/views.js';
import { postedList } from '../property-tab/kinds/posted.js';
import type { Form } from '../property-tab/declaration.js';
import { readChosen, type Chosen } from '../records/chosen.js';
import { readAddress } from '../records/screens.service.js';
import { ActionsService } from './actions.service.js';
import { RecordsChangedError } from './choose.js';
import { asTyped, controlName, formView, type FormState } from './form-view.js';
import { InputsRefusedError } from './inputs.js';
import { withPostedFiles } from './posted-files.js';
import { DeletionsUnconfirmedError, type Choosing } from './request.js';
import { actionWithId, type ActionDefinition } from './resolve.js';
import type { ActionResult } from './result.js';

/** The dialog in which an action is asked about, run, and reported on. */
@Controller('actions/:id')
@Requires('edit')
export class ActionController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
    private readonly actions: ActionsService,
  ) {}

  @Post('form')
  @HttpCode(200)
  async form(
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<string> {
    const model = await this.model.current(context);
    const [action, chosen] = [actionWithId(model, id), readChosen(request.body)];
    const { count, stamp, deletions, defaults } = await this.actions
      .form(context, choosingOf(id, chosen))
      .catch((error: unknown) => {
        if (error instanceof RecordsChangedError) trigger(response, { 'records-changed': true });
        throw error;
      });
    const texts = Object.fromEntries([...defaults].map(([field, value]) => [field.name, asTyped(model, field, value)]));
    return this.views.fragment(
      'action/dialog',
      formView(model, action, { chosen, count, stamp, deletions, texts, key: randomUUID() }),
    );
  }

  @Post('run')
  @HttpCode(200)
  async run(
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<string> {
    const model = await this.model.current(context);
    const action = actionWithId(model, id);
    const answer = (files: Arrival[]): Promise<string> =>
      this.answer({ request, response, context, model, action }, files);
    if (action.fileTableId === null || !request.is('multipart')) return answer([]);
    return withPostedFiles(request, response, model.system.maxUploadMegabytes * 1024 ** 2, answer);
  }

  @Get('result')
  async result(
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<string> {
    const result = await this.actions.result(context, { actionId: id, key: queryField(request, 'key') });
    if (result.status !== 'running') trigger(response, { 'records-changed': true });
    return this.resultPage(context, actionWithId(await this.model.current(context), id), result);
  }

  private async answer({ request, response, context, model, action }: Posting, files: Arrival[]): Promise<string> {
    const chosen = readChosen(request.body);
    const choosing = choosingOf(action.id, chosen);
    const [key, stamp] = [formField(request, 'key'), formField(request, 'stamp') || undefined];
    const deletions = formField(request, 'deletions').match(/\d+/g)?.map(Number) ?? [];
    // A check box posts "false", and "true" after it if it is ticked.
    const inputs = Object.fromEntries(
      action.inputForm.map((field) => [field.name, postedList(request.body as Form, controlName(field)).at(-1) ?? '']),
    );
    try {
      const result = await this.actions.run(context, {
        ...choosing,
        key,
        stamp,
        deletions,
        inputs,
        files,
        inLocale: true,
      });
      trigger(response, { 'records-changed': true });
      response.set('HX-Reswap', 'innerHTML');
      return this.resultPage(context, action, result);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      response.status(422);
      if (error instanceof RecordsChangedError) {
        trigger(response, { 'records-changed': true });
        response.set('HX-Reswap', 'innerHTML');
        return this.views.fragment('action/result', { action, message: error.message, tone: 'error' });
      }
      const count = Number.parseInt(stamp ?? '') || null;
      return this.views.fragment(
        'action/form',
        formView(model, action, { chosen, count, stamp, key, deletions, texts: inputs, ...stateAfter(error) }),
      );
    }
  }

  private resultPage({ actor }: Context, action: ActionDefinition, result: ActionResult): string {
    const tone = { running: 'info', complete: 'success', failed: 'warning' }[result.status];
    return this.views.fragment('action/result', { ...result, action, actor, tone });
  }
}

interface Posting {
  readonly request: Request;
  readonly response: Response;
  readonly context: Context;
  readonly model: Definitions;
  readonly action: ActionDefinition;
}

function stateAfter(error: UserError): Partial<FormState> {
  if (error instanceof InputsRefusedError) return { problems: error.problems };
  if (error instanceof DeletionsUnconfirmedError) return { deletions: error.deletions, asksToDelete: true };
  return { refusal: { message: error.message, details: error.details } };
}

/** In the portal an action is run only from a view, so that the view's Background Filter cannot be got round. */
function choosingOf(actionId: number, { address, all, seen }: Chosen): Choosing {
  const { place, state } = readAddress(address);
  if (!('viewId' in place)) throw new NotFoundError('An action is run from a view that offers it.');
  return { actionId, viewId: place.viewId, choices: state, all, seen };
}
