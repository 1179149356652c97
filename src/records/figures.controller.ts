import { Controller, Get, Req } from '@nestjs/common';
import type { Request } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { countRows } from '../engine/reading/count.js';
import { fieldWithKey } from '../engine/reading/narrowing.js';
import { readProfile } from '../engine/reading/profile.js';
import { showing } from '../engine/reading/shown.js';
import { readTotals } from '../engine/reading/totals.js';
import { listRecordsets } from '../engine/recordsets/list.js';
import type { Context } from '../platform/context.js';
import { queryField } from '../platform/web/fields.js';
import { numberParameter } from '../platform/web/parameters.js';
import { Views } from '../platform/web/views.js';
import { formatCount } from '../platform/wording.js';
import { isFigure } from './cells.js';
import { gridAddress, screenPath } from './grid-state.js';
import { profileView } from './profile-view.js';
import { recordsetView } from './recordset-view.js';
import { readAddress, ScreensService } from './screens.service.js';

const RECORDSETS_OFFERED = 30;

/** What a screen fetches after its rows, so that nothing slow holds them back. */
@Controller(['tables/:id', 'views/:id'])
@Requires('view')
export class FiguresController {
  constructor(
    private readonly views: Views,
    private readonly screens: ScreensService,
  ) {}

  @Get('count')
  async count(@Req() request: Request, @Acting() context: Context): Promise<string> {
    return formatCount(await countRows(await this.screens.openAddress(context, request.originalUrl)));
  }

  @Get('totals')
  async totals(@Req() request: Request, @Acting() context: Context): Promise<string> {
    const reading = await this.screens.openAddress(context, request.originalUrl);
    const totals = await readTotals(reading);
    const cells = reading.shown.map((field, at) => {
      const total = totals[at];
      return {
        text: total == null ? '' : showing(field.type, reading.model.system, field.format)(total),
        number: isFigure(field),
      };
    });
    return this.views.fragment('records/totals', { cells });
  }

  @Get('profile')
  async profile(@Req() request: Request, @Acting() context: Context): Promise<string> {
    const { place, state } = readAddress(request.originalUrl);
    const reading = await this.screens.open(context, place, state);
    const field = fieldWithKey(reading.fields, queryField(request, 'column'), 'profile');
    return this.views.fragment(
      'records/profile',
      profileView(reading, state, field, await readProfile(reading, field)),
    );
  }

  @Get('picker')
  async picker(@Req() request: Request, @Acting() context: Context): Promise<string> {
    const { place, state } = readAddress(request.originalUrl);
    const screen = await this.screens.screen(context, place);
    const found = await listRecordsets(context, screen.tableId, {
      limit: RECORDSETS_OFFERED,
      beforeId: numberParameter(request.query, 'older'),
    });
    const path = screenPath(screen);
    return this.views.fragment('records/picker', {
      recordsets: found
        .map(recordsetView)
        .filter(({ address }) => address)
        .map((recordset) => ({
          ...recordset,
          address: gridAddress(path, { ...state, asOf: undefined, range: { recordsetId: recordset.id } }),
          current: typeof state.range === 'object' && state.range.recordsetId === recordset.id,
        })),
      older:
        found.length === RECORDSETS_OFFERED &&
        gridAddress(`${path}/picker`, state, { older: String(found.at(-1)?.id) }),
    });
  }
}
