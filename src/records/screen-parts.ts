import { Injectable } from '@nestjs/common';
import type { Page } from '../engine/reading/page.js';
import type { Reading } from '../engine/reading/reading.js';
import type { Definitions } from '../model/definitions.js';
import type { Context } from '../platform/context.js';
import type { GridState } from './grid-state.js';

/** A screen that is being drawn. */
export interface OpenScreen {
  readonly context: Context;
  readonly model: Definitions;
  readonly reading: Reading;
  readonly state: GridState;
  readonly address: string;
  /** For the grid, and for a display that is paged. */
  readonly page?: Page;
}

/** Gives HTML. */
export type ScreenPart = (open: OpenScreen) => Promise<string>;

export interface Display {
  readonly draw: ScreenPart;
  /** It shows a page of rows, `size` at a time, and has the pager. */
  readonly paged?: boolean;
  readonly size?: number;
}

/** What other modules draw within a screen's frame. They add theirs as they start. */
@Injectable()
export class ScreenParts {
  readonly displays = new Map<string, Display>();
  readonly buttons: ScreenPart[] = [];

  addDisplay(type: string, draw: ScreenPart, options: Omit<Display, 'draw'> = {}): void {
    this.displays.set(type, { draw, ...options });
  }

  /** Where any part gives a button, the grid's records can be ticked. */
  addButtons(part: ScreenPart): void {
    this.buttons.push(part);
  }
}
