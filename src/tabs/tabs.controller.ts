import { Controller, Get, HttpCode, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { guideAddress } from '../help/addresses.js';
import { ProblemsError } from '../engine/problem.js';
import { DataLossError, tokensOf } from '../model/data-loss.js';
import { ModelService } from '../model/model.service.js';
import {
  ConflictError,
  InvalidDocumentError,
  ObjectsService,
  UnconfirmedError,
  type Address,
} from '../model/objects.service.js';
import type { Context } from '../platform/context.js';
import { NotFoundError, UserError } from '../platform/user-error.js';
import { formField, queryField } from '../platform/web/fields.js';
import { isHtmx, trigger } from '../platform/web/htmx.js';
import { Views } from '../platform/web/views.js';
import { editRows } from '../property-tab/form.js';
import { addressOf } from './address.js';
import { postedTab, type PostedTab } from './posted-tab.js';
import { asFieldProblems, TabsService, type Draft } from './tabs.service.js';

/** Every object type's tab, drawn from its declaration. */
@Controller('tabs')
@Requires('design')
export class TabsController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
    private readonly objects: ObjectsService,
    private readonly tabs: TabsService,
  ) {}

  /** Opened as a page, as from a shared link, it shows the shell with the tab in it. */
  @Get(':type/:id')
  async open(@Req() request: Request, @Acting() context: Context): Promise<string> {
    const address = await this.address(request, context);
    if (!isHtmx(request))
      return this.views.page(request, 'property-tab/page', { title: 'Properties', url: request.originalUrl });
    return this.draw(context, address, undefined, /^tab-\w+$/.exec(queryField(request, 'tab'))?.[0]);
  }

  /** Draws the tab again around what has been typed, saving nothing. */
  @Post(':type/:id/draft')
  @HttpCode(200)
  async draft(@Req() request: Request, @Acting() context: Context): Promise<string> {
    const address = await this.address(request, context);
    const { posted, opened, domId, secrets = {} } = postedTab(request, address);
    return this.draw(
      context,
      address,
      {
        document: editRows(address.type.declaration, posted, formField(request, '_rows')),
        opened,
        hasSecret: Object.keys(secrets).length > 0,
      },
      domId,
    );
  }

  @Post(':type/:id')
  @HttpCode(200)
  async save(
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
  ): Promise<string> {
    const address = await this.address(request, context);
    const tab = postedTab(request, address);
    try {
      const id = await this.objects.save(context, address, tab);
      trigger(response, { 'model-changed': true });
      return await this.draw(context, { type: address.type, id }, undefined, tab.domId);
    } catch (error) {
      if (!(error instanceof UserError) || error instanceof NotFoundError) throw error;
      response.status(422);
      return this.draw(context, address, refused(error, address, tab), tab.domId);
    }
  }

  @Get('table/:id/publication')
  async publication(
    @Param('id') id: string,
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
  ): Promise<string> {
    const publication = await this.tabs.publication(context, Number(id));
    if (publication.status !== 'publishing') trigger(response, { 'model-changed': true });
    return this.views.fragment('property-tab/publication', { publication, table: { id: Number(id) } });
  }

  private async address(request: Request, context: Context): Promise<Address> {
    return addressOf(request, await this.model.current(context));
  }

  private async draw(
    context: Context,
    address: Address,
    draft: Draft | undefined,
    domId: string | undefined,
  ): Promise<string> {
    const view = await this.tabs.view(context, address, draft, domId);
    return this.views.fragment('property-tab/tab', { ...view, guide: guideAddress(address.type.declaration) });
  }
}

/** What the user typed, with each reason for the refusal beside its field, or above them all where it has none. */
function refused(
  error: UserError,
  { type, id }: Address,
  { posted: document, opened, confirmed = [] }: PostedTab,
): Draft {
  if (error instanceof DataLossError) {
    const { losses } = error;
    const risks = confirmed.filter((key) => /^\w+$/.test(key));
    return { document, opened, confirmation: { keys: [...risks, tokensOf(losses)].join(' '), risks: [], losses } };
  }
  if (error instanceof InvalidDocumentError) {
    const problems = error.problems.map(({ path, message }) => ({ key: String(path[0]), message }));
    if (error instanceof UnconfirmedError) {
      return {
        document,
        opened,
        confirmation: { keys: problems.map(({ key }) => key).join(' '), risks: error.details },
      };
    }
    return error instanceof ConflictError ? { document: error.merged, problems } : { document, opened, problems };
  }
  const own =
    error instanceof ProblemsError ? error.problems.filter(({ objectId }) => id === null || objectId === id) : [];
  const problems = asFieldProblems(type.declaration, own);
  const allPlaced = problems.length > 0 && problems.length === error.details.length;
  return {
    document,
    opened,
    problems,
    refusal: allPlaced ? undefined : { message: error.message, details: error.details },
  };
}
