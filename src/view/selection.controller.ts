import { Controller, HttpCode, Param, Post, Req } from '@nestjs/common';
import type { Request } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { typedValues } from '../changes/posted-save.js';
import { showing } from '../engine/reading/shown.js';
import { postedAnswers } from '../filter/posted-answers.js';
import type { Context } from '../platform/context.js';
import { isNumber } from '../platform/value-type.js';
import { formField } from '../platform/web/fields.js';
import { ID, numberParameter } from '../platform/web/parameters.js';
import { Views } from '../platform/web/views.js';
import type { Form } from '../property-tab/declaration.js';
import { SelectionService, type Offer } from './selection.service.js';

@Controller('views/:id/selection/:attribute')
export class SelectionController {
  constructor(
    private readonly views: Views,
    private readonly selections: SelectionService,
  ) {}

  /** It is posted the record's form. The dialog posts that again with its own controls, and gets just the records. */
  @Post()
  @HttpCode(200)
  @Requires('edit')
  async show(
    @Req() request: Request,
    @Acting() context: Context,
    @Param('id', ID) viewId: number,
    @Param('attribute', ID) attributeId: number,
  ): Promise<string> {
    const body = (request.body as Form | undefined) ?? {};
    const isOpen = '_search' in body;
    const form = { viewId, uid: numberParameter(body, 'uid', 1, Number.MAX_SAFE_INTEGER), typed: typedValues(request) };
    const prompts = postedAnswers(body);
    const offer = await this.selections.offer(context, form, attributeId, {
      prompts,
      search: isOpen ? formField(request, '_search') : undefined,
      filterId: body._filter === 'none' ? 'none' : numberParameter(body, '_filter'),
    });
    return this.views.fragment(isOpen ? 'view/selection-body' : 'view/selection', {
      ...offerView(offer),
      attributeId,
      address: `/views/${viewId}/selection/${attributeId}`,
      prompts: offer.reading.prompts.map((label) => ({ label, answer: prompts[label] })),
    });
  }
}

function offerView({ model, label, reading, page }: Offer): object {
  const { shown, screen, choices, filter, marks } = reading;
  const showings = shown.map(({ type, format }) => showing(type, model.system, format));
  const asTyped = showing(shown[0]?.type ?? { type: 'string' }, model.system);
  const isFigure = shown.map(({ type, refersTo }) => isNumber(type.type) && !refersTo);
  return {
    label,
    search: choices.search,
    filters: screen.filters.map(({ id, name }) => ({ id, name, selected: id === filter?.id })),
    mistakes: marks.map(({ message }) => message),
    columns: shown.map((field, at) => ({ label: field.label, isFigure: isFigure[at] })),
    rows: page.rows.map(({ values, names }) => ({
      pick: values[0] ? asTyped(values[0]) : '',
      cells: values.map((value, at) => ({
        text: names[at]?.name ?? (value && showings[at]?.(value)),
        isFigure: isFigure[at],
      })),
    })),
    hasMore: page.next !== undefined,
  };
}
