import { createHash } from 'node:crypto';
import type { Edge, PageChoice } from '../engine/reading/page.js';
import type { Reading } from '../engine/reading/reading.js';
import { NOTHING } from '../platform/sql.js';
import { ApiError } from './errors.js';

const CURSOR = /^(after|before)\.(\d{1,15})\.(\d{1,15})\.([\w-]{11})$/;

export function outdatedPage(): ApiError {
  return ApiError.at(
    'conflict',
    'page',
    'That page belongs to another query, or the records have changed so that some could be missed. Begin again.',
  );
}

/**
 * What must stay the same from page to page. In the order that records were made, a change moves none of the others,
 * so a script can edit as it goes. In any other order a change could carry a record past the page.
 */
export function basisOf(reading: Reading, choices: object): string {
  const { pinned, keys, grouped } = reading;
  const state = keys.length > 0 || grouped ? reading.keyOf(NOTHING) : null;
  const text = JSON.stringify([pinned.tableId, pinned.recordsetId, state, choices]);
  return createHash('sha256').update(text).digest('base64url').slice(0, 11);
}

export function writeCursor(edge: Edge | undefined, basis: string): string | null {
  return edge ? [edge.side, edge.place, edge.row, basis].join('.') : null;
}

export function readCursor({ pinned }: Reading, text: string | undefined, basis: string): PageChoice {
  if (text === undefined || text === 'last') return text;
  const [, side, place, row, given] = CURSOR.exec(text) ?? [];
  if (!side) throw ApiError.at('refused', 'page', '"page" must be "last", or the "next" or "previous" of a page.');
  if (given !== basis) throw outdatedPage();
  return { side: side as Edge['side'], place: Number(place), row: Number(row), of: pinned.records };
}
