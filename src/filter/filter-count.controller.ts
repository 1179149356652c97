import { Controller, HttpCode, Post, Req } from '@nestjs/common';
import type { Request } from 'express';
import { Acting, Requires } from '../access/guard.js';
import type { Context } from '../platform/context.js';
import { numberParameter } from '../platform/web/parameters.js';
import type { Form } from '../property-tab/declaration.js';
import { documentFromForm } from '../property-tab/form.js';
import { FilterCountService, type FilterCount } from './filter-count.service.js';
import { FILTER_TYPE } from './filter.type.js';
import { postedAnswers } from './posted-answers.js';

@Controller('filters/count')
export class FilterCountController {
  constructor(private readonly counts: FilterCountService) {}

  /** It is posted the Filter tab's form as it stands. */
  @Post()
  @HttpCode(200)
  @Requires('design')
  count(@Req() request: Request, @Acting() context: Context): Promise<FilterCount> {
    const form = (request.body as Form | undefined) ?? {};
    const document = documentFromForm(FILTER_TYPE.declaration, form);
    return this.counts.count(context, numberParameter(form, '_table') ?? 0, document, postedAnswers(form));
  }
}
