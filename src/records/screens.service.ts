import { parse } from 'node:querystring';
import { Injectable } from '@nestjs/common';
import { readScreen, type Given } from '../engine/reading/read-screen.js';
import type { Reading } from '../engine/reading/reading.js';
import type { Choices, Screen } from '../engine/reading/screen.js';
import { tableWithId, type Definitions } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { ID } from '../platform/web/parameters.js';
import { defaultScreen, viewScreen } from '../view/resolve.js';
import { readGridState, type GridState } from './grid-state.js';

/** A table's own screen, or a view. */
export type ScreenPlace = { readonly tableId: number } | { readonly viewId: number };

export function screenAt(model: Definitions, place: ScreenPlace): Screen {
  return 'viewId' in place ? viewScreen(model, place.viewId) : defaultScreen(model, tableWithId(model, place.tableId));
}

/** Of a screen's address, or of one below it. */
export function readAddress(address: string): { place: ScreenPlace; state: GridState } {
  const [, kind, digits = '', query = ''] = /^\/(tables|views)\/([^/?]+)[^?]*(?:\?(.*))?$/is.exec(address) ?? [];
  const id = ID.transform(digits, { type: 'param' });
  // Left to itself, the parser would drop what follows the first thousand parameters.
  const state = readGridState(parse(query, undefined, undefined, { maxKeys: 0 }));
  return { place: kind?.toLowerCase() === 'views' ? { viewId: id } : { tableId: id }, state };
}

/** The one way to the records that a screen shows. */
@Injectable()
export class ScreensService {
  constructor(private readonly model: ModelService) {}

  async screen(context: Context, place: ScreenPlace): Promise<Screen> {
    return screenAt(await this.model.current(context), place);
  }

  async open(context: Context, place: ScreenPlace, choices: Choices = {}, given?: Given): Promise<Reading> {
    const model = await this.model.current(context);
    return readScreen(context, model, screenAt(model, place), choices, given);
  }

  async openAddress(context: Context, address: string, given?: Given): Promise<Reading> {
    const { place, state } = readAddress(address);
    return this.open(context, place, state, given);
  }
}
