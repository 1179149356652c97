import { Controller, Get, HttpCode, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { CopyService } from '../model-file/copy.service.js';
import { tableWithId } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { formField } from '../platform/web/fields.js';
import { trigger } from '../platform/web/htmx.js';
import { Views } from '../platform/web/views.js';
import type { Form } from '../property-tab/declaration.js';
import { postedList } from '../property-tab/kinds/posted.js';
import { typeName } from '../table/attribute-types.js';
import { offersTo } from '../table/from-inputs.js';
import { ArrangingService } from './arranging.service.js';

@Controller('tabs/object/:id')
@Requires('design')
export class ArrangingController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
    private readonly copies: CopyService,
    private readonly arranging: ArrangingService,
  ) {}

  @Post('copy')
  @HttpCode(204)
  async copy(
    @Param('id') id: string,
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
  ): Promise<void> {
    const copyId = await this.copies.copy(context, Number(id));
    trigger(response, { 'model-changed': true, 'open-tab': { url: `/tabs/object/${copyId}?field=name` } });
  }

  @Post('move')
  @HttpCode(204)
  async move(
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
  ): Promise<void> {
    await this.arranging.move(context, Number(request.params.id), Number(formField(request, 'to')));
    trigger(response, { 'model-changed': true });
  }

  @Get('from-inputs')
  async offers(@Param('id') id: string, @Acting() context: Context): Promise<string> {
    const model = await this.model.current(context);
    const table = tableWithId(model, Number(id));
    const offers = offersTo(model, table).map((offer) => ({ ...offer, type: typeName(offer.attribute) }));
    return this.views.fragment('table/from-inputs', { table, offers });
  }

  @Post('from-inputs')
  @HttpCode(204)
  async take(
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
  ): Promise<void> {
    const keys = postedList((request.body ?? {}) as Form, 'take');
    await this.arranging.takeFromInputs(context, Number(request.params.id), keys);
    trigger(response, { 'model-changed': true, 'dialog-done': true });
  }
}
