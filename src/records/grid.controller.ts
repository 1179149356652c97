import { Controller, Get, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { LostPastError } from '../engine/as-of/past-pin.js';
import { ProblemsError } from '../engine/problem.js';
import type { Screen } from '../engine/reading/screen.js';
import type { Definitions } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { may } from '../platform/permissions.js';
import { NotFoundError } from '../platform/user-error.js';
import { Views } from '../platform/web/views.js';
import { DISPLAY_TYPES } from '../view/display-types.js';
import { viewWithId } from '../view/resolve.js';
import { viewSwitcher } from '../view/switcher.js';
import { screenPath } from './grid-state.js';
import { problemLinks } from './problem-links.js';
import { RecordsService } from './records.service.js';
import { readAddress, screenAt } from './screens.service.js';
import { summaryOf } from './table-summary.js';

@Controller(['tables/:id', 'views/:id'])
export class GridController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
    private readonly records: RecordsService,
  ) {}

  /** What is missing is shown as a screen, not a toast: a grid that refreshes must not keep records that have gone. */
  @Get()
  @Requires('view')
  async show(@Req() request: Request, @Res() response: Response, @Acting() context: Context): Promise<void> {
    const model = await this.model.current(context);
    const { place, state } = withDefaultView(context, model, request.originalUrl);
    const { exports } = ('tableId' in place && model.tables.get(place.tableId)) || {};
    if ('tableId' in place && exports && exports !== 'http')
      return response.redirect(303, `/exporters/${place.tableId}`);
    let screen: Screen;
    try {
      screen = screenAt(model, place);
    } catch (error) {
      if (!(error instanceof NotFoundError)) throw error;
      const noun = 'viewId' in place ? 'view' : 'table';
      response.status(404).send(this.views.page(request, 'records/gone', { title: 'Not found', noun }));
      return;
    }
    const { table, contents, ...drawn } = await this.records.draw(context, model, screen, state);
    const html = this.views.page(request, 'records/table', {
      ...drawn,
      ...(contents instanceof Error ? { isEmpty: true } : contents),
      title: screen.title,
      path: screenPath(screen),
      viewId: screen.viewId,
      viewIcon: screen.viewId !== null && DISPLAY_TYPES[viewWithId(model, screen.viewId).view.displayType].icon,
      switcher: viewSwitcher(context.actor, table, screen.viewId),
      table: summaryOf(table),
      hasAttributes: table.attributes.length > 0,
      failure: contents instanceof ProblemsError && { message: contents.message, problems: problemLinks(contents) },
      missing: contents instanceof NotFoundError && contents.message,
      isLost: contents instanceof LostPastError,
    });
    response.status(contents instanceof NotFoundError ? 404 : 200).send(html);
  }
}

/** A table's bare address opens its Default View. Any other must not become bare as its state is cleared. */
function withDefaultView({ actor }: Context, model: Definitions, address: string): ReturnType<typeof readAddress> {
  const { place, state } = readAddress(address);
  const viewId = 'tableId' in place ? model.tables.get(place.tableId)?.defaultViewId : null;
  if (viewId == null || !may(actor, 'view', viewId)) return { place, state };
  return address.includes('?') ? { place, state: { ...state, all: true } } : { place: { viewId }, state };
}
