import { Controller, Get, HttpCode, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../../access/guard.js';
import type { FileState } from '../../engine/collecting/ledger-state.js';
import { ModelService } from '../../model/model.service.js';
import type { Context } from '../../platform/context.js';
import { receiveFile, sizeInWords } from '../../platform/files/receive-file.js';
import { formField, queryField } from '../../platform/web/fields.js';
import { goTo } from '../../platform/web/go-to.js';
import { trigger } from '../../platform/web/htmx.js';
import { ID, numberParameter } from '../../platform/web/parameters.js';
import { Views } from '../../platform/web/views.js';
import { counted } from '../../platform/wording.js';
import { postedList } from '../../property-tab/kinds/posted.js';
import { collectorWithId } from '../find.js';
import { headingOf } from '../heading.js';
import { LedgerService, OPEN_STATES, STATE_LABELS } from './ledger.service.js';

const PAGE_SIZE = 100;
const HASH_SHOWN = 10;

const TONES: Partial<Record<FileState, string>> = {
  read: 'success',
  held: 'warning',
  failed: 'error',
  again: 'info',
  replace: 'info',
};

@Controller('collectors/:id/ledger')
@Requires('design')
export class LedgerController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
    private readonly ledger: LedgerService,
  ) {}

  @Get()
  async show(@Req() request: Request, @Acting() context: Context, @Param('id', ID) id: number): Promise<string> {
    const state = (Object.keys(STATE_LABELS) as FileState[]).find((each) => each === queryField(request, 'state'));
    const [text, beforeId] = [queryField(request, 'q').trim(), numberParameter(request.query, 'before')];
    const found = await this.ledger.entries(context, id, { state, text, beforeId, limit: PAGE_SIZE + 1 });
    const model = await this.model.current(context);
    const entries = found.slice(0, PAGE_SIZE).map((entry) => ({
      ...entry,
      label: STATE_LABELS[entry.state],
      tone: TONES[entry.state],
      isOpen: OPEN_STATES.includes(entry.state),
      size: sizeInWords(entry.size),
      shortHash: entry.hash.slice(0, HASH_SHOWN),
    }));
    const address = `/collectors/${id}/ledger?${new URLSearchParams({ q: text, state: state ?? '' }).toString()}`;
    return this.views.page(request, 'collector/ledger', {
      ...headingOf(model, collectorWithId(model, id)),
      ...{ entries, text, isFiltered: Boolean(state ?? text), address: request.originalUrl },
      states: Object.entries(STATE_LABELS).map(([value, label]) => ({ value, label, selected: value === state })),
      hasOpen: entries.some(({ isOpen }) => isOpen),
      held: await this.ledger.countHeld(context, id),
      older: found.length > PAGE_SIZE && `${address}&before=${entries.at(-1)?.id}`,
      newest: beforeId && address,
    });
  }

  @Post()
  async decide(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<void> {
    const decision = formField(request, 'decision') === 'reject' ? 'reject' : 'again';
    const chosen = postedList((request.body ?? {}) as Record<string, unknown>, 'entry').map((text) =>
      ID.transform(text, { type: 'body' }),
    );
    const files = counted(
      await this.ledger.decide(context, id, formField(request, 'all') ? 'held' : chosen, decision),
      'file',
    );
    trigger(response, { toast: decision === 'again' ? `The next run reads ${files} again.` : `Rejected ${files}.` });
    goTo(request, response, `/collectors/${id}/ledger`);
  }

  @Post(':entryId/replacement')
  @HttpCode(200)
  async replace(
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
    @Param('entryId', ID) entryId: number,
  ): Promise<string> {
    await this.ledger.replace(context, id, entryId, (...where) => receiveFile(request, response, ...where));
    return 'The next run reads the replacement.';
  }
}
