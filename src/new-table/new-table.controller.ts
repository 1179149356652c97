import { Controller, Get, HttpCode, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { NotFoundError, UserError } from '../platform/user-error.js';
import { formField } from '../platform/web/fields.js';
import { goTo } from '../platform/web/go-to.js';
import { trigger } from '../platform/web/htmx.js';
import { Views } from '../platform/web/views.js';
import { formView } from './form-view.js';
import type { Given } from './interview.js';
import { NewTableService, UnansweredError } from './new-table.service.js';
import type { Scenario } from './scenario.js';
import { COMPUTING, scenarioNamed, STARTING } from './scenarios.js';

@Controller('new-table')
@Requires('design')
export class NewTableController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
    private readonly tables: NewTableService,
  ) {}

  @Get()
  async choose(@Req() request: Request, @Acting() context: Context): Promise<string> {
    return this.views.page(request, 'new-table/choose', {
      title: 'New table',
      starting: STARTING,
      computing: COMPUTING,
      hasTables: (await this.model.current(context)).tables.size > 0,
    });
  }

  @Get(':scenario')
  async ask(@Req() request: Request, @Acting() context: Context, @Param('scenario') name: string): Promise<string> {
    const scenario = required(name);
    const form = formView(scenario, await this.model.current(context), {});
    return this.views.page(request, 'new-table/ask', { title: scenario.label, ...form });
  }

  /** Draws the form again around the answers so far, saving nothing. */
  @Post(':scenario/draft')
  @HttpCode(200)
  async draft(@Req() request: Request, @Acting() context: Context, @Param('scenario') name: string): Promise<string> {
    const form = formView(required(name), await this.model.current(context), posted(request));
    return this.views.fragment('new-table/form', form);
  }

  @Post(':scenario')
  async create(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('scenario') name: string,
  ): Promise<void> {
    const [scenario, given] = [required(name), posted(request)];
    try {
      const { id } = await this.tables.create(context, scenario, formField(request, 'name'), given);
      trigger(response, { 'model-changed': true, 'open-tab': { url: `/tabs/table/${id}` } });
      goTo(request, response, `/tables/${id}`);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const form = formView(scenario, await this.model.current(context), { ...given, tried: [] });
      const refusal = error instanceof UnansweredError ? undefined : { message: error.message, details: error.details };
      response.status(422).send(this.views.fragment('new-table/form', { ...form, refusal, refused: true }));
    }
  }
}

function required(name: string): Scenario {
  const scenario = scenarioNamed(name);
  if (!scenario) throw new NotFoundError('There is no such kind of table.');
  return scenario;
}

function posted(request: Request): Given {
  const fields = Object.entries((request.body as Record<string, unknown> | undefined) ?? {});
  return Object.fromEntries(
    fields.map(([key, value]) => [key, [value].flat().filter((each) => typeof each === 'string')]),
  );
}
