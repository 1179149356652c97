import { Controller, Get, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { describeSaved } from '../engine/changes/audit-entry.js';
import { ChangesRefusedError } from '../engine/changes/change.js';
import { checkRules } from '../engine/changes/check-rules.js';
import { requireEditable, whyNoInserts } from '../engine/changes/editable.js';
import { generatedKey } from '../engine/changes/generate-keys.js';
import { storedAttributes, type Attribute } from '../engine/model.js';
import { tableWithId } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { NotFoundError, UserError } from '../platform/user-error.js';
import { formField } from '../platform/web/fields.js';
import { goTo } from '../platform/web/go-to.js';
import { trigger } from '../platform/web/htmx.js';
import { ID } from '../platform/web/parameters.js';
import { Views } from '../platform/web/views.js';
import { summaryOf } from '../records/table-summary.js';
import type { ViewDefinition } from '../view/resolve.js';
import { ChangesService } from './changes.service.js';
import { editingView } from './editing-view.js';
import { fieldViews, refusalOf, type Attempt } from './field-view.js';
import { inPlainSpelling } from './plain-spelling.js';
import { typedValues } from './posted-save.js';
import { listOf, viewIn } from './record-form.js';

/** An empty form, which inserts a record and is then empty again for the next. */
@Controller('tables/:id/new-record')
export class NewRecordController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
    private readonly changes: ChangesService,
  ) {}

  @Get()
  @Requires('edit')
  show(@Req() request: Request, @Acting() context: Context, @Param('id', ID) tableId: number): Promise<string> {
    return this.page(request, context, tableId);
  }

  @Post()
  @Requires('edit')
  async insert(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) tableId: number,
  ): Promise<void> {
    const [note, values] = [formField(request, 'note'), typedValues(request)];
    if (values.size === 0) throw new UserError('The form is empty. Type at least one value.');
    const address = addressOf(tableId, viewIn(request, context, await this.model.table(context, tableId)));
    try {
      const changes = await inPlainSpelling(context, this.model, tableId, [{ action: 'insert', values }]);
      const saved = await this.changes.saveTable(context, { tableId, changes }, note);
      trigger(response, { toast: `${describeSaved(saved)}.` });
      goTo(request, response, address);
    } catch (error) {
      if (!(error instanceof ChangesRefusedError)) throw error;
      const attempt = { values, note, objections: error.objections };
      response.status(422).send(await this.page(request, context, tableId, attempt));
    }
  }

  private async page(request: Request, context: Context, tableId: number, attempt?: Attempt): Promise<string> {
    const { actor } = context;
    const model = await this.model.current(context);
    const table = tableWithId(model, tableId);
    requireEditable(table);
    const reason = whyNoInserts(table);
    if (reason) throw new UserError(reason);
    const [attributes, rules] = [storedAttributes(table), checkRules(model, table)];
    const columns = editingView(model, table, actor, attributes)?.columns ?? [];
    const hintFor = (attribute: Attribute | undefined): string | false =>
      attribute !== undefined &&
      (attribute === generatedKey(table, rules)
        ? 'The next number, if left empty'
        : rules.defaults.has(attribute) && 'Its default, if left empty');
    const view = viewIn(request, context, table);
    if (view && view.displayType !== 'form') throw new NotFoundError(`${view.name} is not a Form.`);
    const list = listOf(table, view);
    const fields = (await fieldViews(context, { model, table, attributes, values: new Map(), columns, view, attempt }))
      .filter((field) => field.isEditable || field.problem)
      .map((field) => ({ ...field, hint: hintFor(attributes.find(({ id }) => id === field.id)) }));
    return this.views.page(request, 'changes/new-record', {
      title: `A new record of ${list.name}`,
      table: summaryOf(table),
      list,
      address: addressOf(tableId, view),
      fields: fields.map((field, at) => ({ ...field, autofocus: at === 0 && !attempt })),
      ...{ isNew: true, isEditable: true, canSave: true, note: attempt?.note, refusal: refusalOf(attempt, fields) },
    });
  }
}

function addressOf(tableId: number, view: ViewDefinition | undefined): string {
  return `/tables/${tableId}/new-record${view ? `?view=${view.id}` : ''}`;
}
