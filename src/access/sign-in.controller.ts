import { Controller, Get, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { UserError } from '../platform/user-error.js';
import { faultLog } from '../platform/web/fault-log.js';
import { formField, queryField } from '../platform/web/fields.js';
import { Views } from '../platform/web/views.js';
import { Authentication } from './authentication.js';
import { Public } from './guard.js';
import { OpenIdProvider } from './open-id.js';
import { safeReturnTo } from './return-to.js';
import { SetupService } from './setup.service.js';
import { ThrottledError } from './throttle.js';

declare module 'express-session' {
  interface SessionData {
    returnTo: string;
  }
}

@Controller()
export class SignInController {
  constructor(
    private readonly authentication: Authentication,
    private readonly provider: OpenIdProvider,
    private readonly setup: SetupService,
    private readonly views: Views,
  ) {}

  @Get('sign-in')
  @Public()
  async show(@Req() request: Request, @Res() response: Response): Promise<void> {
    const returnTo = safeReturnTo(queryField(request, 'returnTo'));
    if (request.user) response.redirect(303, returnTo);
    else response.send(await this.form(request, { returnTo }));
  }

  @Post('sign-in')
  @Public()
  async signIn(@Req() request: Request, @Res() response: Response): Promise<void> {
    const returnTo = safeReturnTo(formField(request, 'returnTo'));
    const refuse = async (status: number, error: string): Promise<void> => {
      response.status(status).send(await this.form(request, { returnTo, error, email: formField(request, 'email') }));
    };
    try {
      const actor = await this.authentication.verify(request, response);
      if (!actor) return await refuse(422, 'The email address or the password is wrong.');
      await this.authentication.signIn(request, actor);
      response.redirect(303, returnTo);
    } catch (error) {
      if (!(error instanceof ThrottledError)) throw error;
      response.set('Retry-After', String(error.seconds));
      await refuse(429, error.message);
    }
  }

  /** The first sends the browser to the provider, which sends it back to the second. */
  @Get(['sign-in/provider', 'sign-in/provider/back'])
  @Public()
  async throughProvider(@Req() request: Request, @Res() response: Response): Promise<void> {
    if (!request.path.endsWith('/back')) request.session.returnTo = safeReturnTo(queryField(request, 'returnTo'));
    const returnTo = request.session.returnTo ?? '/';
    try {
      const actor = await this.authentication.verify(request, response, await this.provider.strategy(request));
      if (response.headersSent) return;
      if (!actor) throw new UserError('The sign-in was refused or has lapsed. Try again.');
      await this.authentication.signIn(request, actor);
      response.redirect(303, returnTo);
    } catch (error) {
      if (!(error instanceof UserError)) faultLog.error({ cause: String(error) }, 'Single sign-on failed');
      const message = error instanceof UserError ? error.message : "Single sign-on failed. The server's log says why.";
      response.status(422).send(await this.form(request, { returnTo, error: message }));
    }
  }

  /** Public, so that a user who holds no privilege can still leave. */
  @Post('sign-out')
  @Public()
  async signOut(@Req() request: Request, @Res() response: Response): Promise<void> {
    await this.authentication.signOut(request);
    response.redirect(303, '/sign-in');
  }

  private async form(request: Request, data: object): Promise<string> {
    const needsSetup = !(await this.setup.hasAdministrator());
    return this.views.card(request, 'access/sign-in', {
      title: 'Sign in',
      needsSetup,
      hasProvider: this.provider.isSetUp,
      ...data,
    });
  }
}
