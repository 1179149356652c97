import { randomBytes } from 'node:crypto';
import { Catch, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { Request, Response } from 'express';
import { CsrfError } from './csrf.js';
import { faultLog } from './fault-log.js';
import { isHtmx } from './htmx.js';
import { DATABASE_AWAY, refusalFor, SIGNED_OUT, STALE_PAGE, type Refusal } from './refusal.js';
import { Views } from './views.js';

const AS_TOAST = {
  'HX-Retarget': '#toasts',
  'HX-Reswap': 'beforeend',
  'HX-Reselect': '.toast',
  'HX-Push-Url': 'false',
};

/** Turns every error into a page or, for htmx, a toast. */
@Catch()
export class ErrorFilter implements ExceptionFilter {
  constructor(private readonly views: Views) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const request = host.switchToHttp().getRequest<Request>();
    const response = host.switchToHttp().getResponse<Response>();
    const refusal = error instanceof CsrfError ? csrfRefusal(request) : (refusalFor(error) ?? apology(error, request));
    // Ending normally would pass off half a download as the whole.
    if (response.headersSent) return void response.destroy();

    for (const header of ['Content-Disposition', 'HX-Trigger', 'HX-Location']) response.removeHeader(header);
    response.status(refusal.status).type('html');
    const signedOut = refusal === SIGNED_OUT;
    if (isHtmx(request)) {
      response.set(AS_TOAST).send(this.views.fragment('partials/toast', { ...refusal, kind: 'error', signedOut }));
    } else if (signedOut) {
      response.redirect(303, signInAddress(request));
    } else if (refusal === DATABASE_AWAY) {
      // An empty address is the page's own.
      const again = request.method === 'GET' ? '' : '/';
      response.set('Retry-After', '5').send(this.views.card(request, 'platform/away', { ...refusal, again }));
    } else if (request.user) {
      response.send(this.views.page(request, 'platform/error', { ...refusal }));
    } else {
      response.send(this.views.card(request, 'platform/error', { ...refusal }));
    }
  }
}

/** A lapsed session takes its token with it, and signing in is then the remedy. */
function csrfRefusal(request: Request): Refusal {
  return isHtmx(request) && !request.user ? SIGNED_OUT : STALE_PAGE;
}

function apology(error: unknown, { method, path }: Request): Refusal {
  const reference = randomBytes(4).toString('hex');
  faultLog.error({ err: error, reference, method, path }, 'A request failed');
  return {
    status: 500,
    title: 'Something went wrong',
    message: `Sorry, Millrace met a fault of its own. The server's log has the cause under reference ${reference}.`,
  };
}

function signInAddress({ method, originalUrl }: Request): string {
  return method === 'GET' && originalUrl !== '/' ? `/sign-in?returnTo=${encodeURIComponent(originalUrl)}` : '/sign-in';
}
