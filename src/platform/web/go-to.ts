import type { Request, Response } from 'express';
import { isHtmx } from './htmx.js';

/** Answers a POST with another screen. A redirect would lose the response's events, and leave the address unpushed. */
export function goTo(request: Request, response: Response, path: string): void {
  if (!isHtmx(request)) return response.redirect(303, path);
  response
    .status(200)
    .set('HX-Location', JSON.stringify({ path, source: '#centre', target: '#centre' }))
    .end();
}
