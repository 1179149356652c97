import { Controller, HttpCode, Post, Req } from '@nestjs/common';
import type { Request } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { locate } from '../model/locate.js';
import { ModelService } from '../model/model.service.js';
import { privilegeFor } from '../model/object-type.js';
import { requirePrivilege, type Context } from '../platform/context.js';
import { requirePermission } from '../platform/permissions.js';
import { Views } from '../platform/web/views.js';
import type { Form } from '../property-tab/declaration.js';
import { addressOf } from '../tabs/address.js';
import { draftOf, type Draft } from './draft.js';
import { fieldDraftOf, type FieldDraft } from './field-draft.js';
import { fieldMistakes } from './field-mistakes.js';
import { mistakesIn } from './mistakes.js';
import { namesIn, namesOf } from './names.js';
import { fieldPreviewView, previewView } from './preview-view.js';
import type { Mistake, Names } from './protocol.js';

/** Answers the editor about one expression of a tab's unsaved form. Nothing is stored. */
@Controller('tabs/:type/:id/expression')
@Requires('design')
export class EditorController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
  ) {}

  @Post('names')
  @HttpCode(200)
  async names(@Req() request: Request, @Acting() context: Context): Promise<Names> {
    const draft = await this.draft(request, context);
    return 'scope' in draft ? namesOf(draft.model, draft.scope) : namesIn(draft);
  }

  @Post('check')
  @HttpCode(200)
  async check(@Req() request: Request, @Acting() context: Context): Promise<{ mistakes: Mistake[] }> {
    const draft = await this.draft(request, context);
    return { mistakes: 'scope' in draft ? fieldMistakes(draft) : mistakesIn(draft) };
  }

  @Post('preview')
  @HttpCode(200)
  async preview(@Req() request: Request, @Acting() context: Context): Promise<{ html: string }> {
    const draft = await this.draft(request, context);
    const view = await ('scope' in draft ? fieldPreviewView(context, draft) : previewView(context, draft));
    return { html: this.views.fragment('editor/preview', view) };
  }

  private async draft(request: Request, context: Context): Promise<Draft | FieldDraft> {
    const model = await this.model.current(context);
    const [address, form] = [addressOf(request, model), (request.body ?? {}) as Form];
    requirePrivilege(context, privilegeFor(address.type));
    const ids = address.id === null ? [address.tableId ?? 0] : [locate(model, address.id).root.id, address.id];
    for (const id of ids) requirePermission(context, 'view', id);
    return fieldDraftOf(model, address, form) ?? draftOf(model, address, form);
  }
}
