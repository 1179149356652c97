import type { Request, Response } from 'express';

/** htmx leaves `HX-Request` off the request that it makes for Back and Forward. */
export function isHtmx(request: Request): boolean {
  return request.get('HX-Request') === 'true' || isHistoryRestore(request);
}

export function isHistoryRestore(request: Request): boolean {
  return request.get('HX-History-Restore-Request') === 'true';
}

/** Fires events in the browser, such as `{ toast: 'Saved.', 'model-changed': true }`. Calls add up. */
export function trigger(response: Response, events: Record<string, unknown>): void {
  const earlier = JSON.parse(response.get('HX-Trigger') ?? '{}') as Record<string, unknown>;
  // A header holds ASCII only.
  const ascii = JSON.stringify({ ...earlier, ...events }).replace(
    /[\u007f-\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  response.set('HX-Trigger', ascii);
}
